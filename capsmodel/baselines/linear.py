"""A linear model on the edges of graphs that share named nodes: one coefficient for each connection."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines import machines, views
from capsmodel.baselines.counting import Counting, Fitted, Respond
from capsmodel.baselines.counts import Counts, hash_names, mix, shorten
from capsmodel.baselines.gram import Gram
from capsmodel.baselines.machines import Machine
from capsmodel.baselines.selection import Selection, candidates
from capsmodel.baselines.stored import Stored
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.training.method import Job
from capsmodel.training.task import Task

SHARES = (1.0, 0.1, 0.01)  # of the connections that are kept: those most correlated with the target
FEWEST = 5


class Linear(Counting):
    view = "Connections"

    def count(self, graphs: Sequence[Graph], settings: Any, task: Task) -> Counts:
        """A connection's weight, or 1 without weights. In a directed graph each way is a connection of its own."""
        found = []
        for graph in graphs:
            task.stop_if_asked()
            ends = hash_names(graph.node_ids)[graph.edges]
            weights = np.ones(ends.shape) if graph.weights is None else graph.weights
            if graph.arcs is None:
                found.append((shorten(mix(ends.min(axis=1), ends.max(axis=1))), weights[:, 0]))
            else:
                found.append((shorten(mix(ends, ends[:, ::-1]))[graph.arcs], weights[graph.arcs]))
        return Counts.join(found)

    def fit(self, job: Job[Any], graphs: Sequence[Graph], counts: Counts) -> Fitted:
        size, target, targets = len(job.fold.train), job.target, job.training_targets
        training = counts.rows(slice(size))
        features, validation = training.matrix, counts.over(training.keys)[size:]
        means = features.sum(axis=0) / size
        variances = np.maximum(features.power(2).sum(axis=0) / size - means**2, 0)
        # Halfway to standardising, which would blow up a connection that few graphs have.
        scales = np.sqrt(variances + (variances.sum() / max(len(means), 1) or 1))
        standard = np.ma.masked_invalid(target.measured(targets))
        standard = ((standard - standard.mean(axis=0)) / standard.std(axis=0)).filled(0)
        order = np.argsort(-np.abs(features.T @ standard).max(axis=1) / scales, kind="stable")

        numbers = dict.fromkeys(min(max(round(share * len(order)), FEWEST), len(order)) for share in SHARES)
        tried, penalties = candidates(job, tuple(numbers)), candidates(job, machines.penalties(target))
        selection = Selection[tuple[Array, Machine]](job, len(tried) * len(penalties))
        for number in tried:
            kept = np.sort(order[:number])
            scaled = Counts.of(features[:, kept] / scales[kept])
            kernel = views.centred(Gram.of(scaled, scaled).values)
            spread = kernel.trace() / size if kernel.trace() > 1e-9 else 1.0
            for penalty in penalties:
                dual = machines.fit(kernel / spread, np.arange(size), penalty, target, targets, job.task)
                slopes = scaled.matrix.T @ (dual.coefficients - dual.coefficients.mean(axis=0))
                slopes /= spread * scales[kept, None]
                machine = Machine(slopes, dual.intercepts - means[kept] @ slopes)
                scores = machine.scores(validation[:, kept], target)
                selection.offer((kept, machine), scores, connections=number, C=penalty)
        kept, machine = selection.best
        arrays = {"keys": training.keys[kept], "axes": views.feature_axes(features[:, kept]), **vars(machine)}
        return Fitted(arrays, selection)

    def restore(self, arrays: Arrays, notes: Mapping[str, Any], target: Target, settings: Any) -> Respond:
        stored, columns = Stored(arrays), len(target.names)
        keys = stored.keys("keys")
        machine = Machine(stored.numbers("coefficients", len(keys), columns), stored.numbers("intercepts", columns))
        axes = stored.numbers("axes", len(keys), views.WIDTH)

        def respond(_: Sequence[Graph], counts: Counts) -> tuple[Array, Array]:
            features = counts.over(keys)
            return machine.scores(features, target), features @ axes

        return respond


LINEAR = Linear()
