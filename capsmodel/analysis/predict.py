"""Classify new graphs with all finished folds of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.convert import to_graph
from capsmodel.data.elements import labels_of
from capsmodel.data.graph import Graph
from capsmodel.data.matching import Match, Matcher
from capsmodel.data.readers import Options
from capsmodel.errors import InputError
from capsmodel.explain.channels import held_out
from capsmodel.explain.tsne import nearest
from capsmodel.store.runs import Run, cached_model
from capsmodel.training.trace import CapsuleLayer

REFERENCE_GRAPHS = 2_000  # what a new graph is compared with, to tell whether it is an outlier
_OUTLIER = "The graph is unlike the training data in capsule space: it lies further from it than any held-out graph."


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a run makes of one graph. Capsule lengths are not probabilities."""

    graph: Graph  # as the models saw it
    class_names: tuple[str, ...]
    fold_lengths: Array  # (folds, K)
    warnings: tuple[str, ...]
    objection: str | None  # why the models cannot judge the graph; then the lengths mean nothing

    @property
    def lengths(self) -> Array:
        return self.fold_lengths.mean(axis=0)

    @property
    def scores(self) -> dict[str, float]:
        return dict(zip(self.class_names, self.lengths.tolist(), strict=True))

    @property
    def class_name(self) -> str | None:
        """The verdict; None for a graph that the models cannot judge."""
        return None if self.objection else self.class_names[self.lengths.argmax()]

    @property
    def agreeing(self) -> int:
        """How many folds give the verdict on their own."""
        return int((self.fold_lengths.argmax(axis=1) == self.lengths.argmax()).sum())


def usable_folds(run: Run) -> tuple[int, ...]:
    if not (folds := run.finished_folds()):
        raise InputError(f"Run {run.id} has no finished fold yet.")
    return folds


def options_for(run: Run, options: Options | None = None) -> Options:
    """The options under which a file is read as the run's dataset was."""
    dataset = run.dataset()
    expected = frozenset(labels_of(dataset.graphs))
    return replace(
        options or Options(), expected_labels=expected, attributes=dataset.attribute_names, cleaning=dataset.cleaning
    )


def match(run: Run, graphs: Sequence[Graph], folds: Sequence[int]) -> list[Match]:
    matcher = Matcher(run.dataset(), set().union(*(cached_model(run, fold).known_labels for fold in folds)))
    return [matcher.match(graph) for graph in graphs]


def predict(run: Run, graphs: Sequence[Graph]) -> list[Prediction]:
    """Read the graphs with `options_for(run)`, so that molecules are cleaned as the training ones were."""
    first, *others = folds = usable_folds(run)
    matches = match(run, graphs, folds)
    matched = [match.graph for match in matches]
    capsules = cached_model(run, first).capsules(matched)
    lengths = np.stack(
        [capsules.lengths, *(cached_model(run, fold).capsules(matched).lengths for fold in others)], axis=1
    )
    return [
        Prediction(
            match.graph,
            run.class_names,
            own,
            match.warnings + (_OUTLIER,) * (far and not match.objection),
            match.objection,
        )
        for match, own, far in zip(matches, lengths, _outliers(run, first, capsules.layers), strict=True)
    ]


def classify(run: Run, graph: Any, label: str | None = None) -> Prediction:
    """Classify a networkx graph or a SMILES string. `label` names the node attribute that holds the category."""
    return predict(run, [to_graph(graph, options_for(run, Options(label)))])[0]


def _positions(layers: Sequence[CapsuleLayer]) -> Array:
    """Each graph's voting capsules, joined into one vector."""
    values = next(layer.values for layer in layers if layer.role == "voting")
    return values.reshape(len(values), -1)


def _outliers(run: Run, fold: int, layers: Sequence[CapsuleLayer]) -> list[bool]:
    known, parts = _positions(run.layers(fold)), run.folds[fold]
    train, unseen = (known[part[:: 1 + len(part) // REFERENCE_GRAPHS]] for part in (parts.train, held_out(parts)))

    def gaps(points: Array) -> Array:
        """Each point's squared distance to the nearest training graph."""
        return nearest(train, points, 1)[1][:, 0]

    return (gaps(_positions(layers)) > gaps(unseen).max() + 1e-4).tolist()  # the margin covers rounding


def neighbours(run: Run, fold: int, graph: Graph, among: Array) -> tuple[Array, Array]:
    """The dataset's graphs `among`, from the nearest to a matched graph in the fold's capsule space, and how far."""
    new = _positions(cached_model(run, fold).capsules([graph]).layers)
    distances = np.linalg.norm(_positions(run.layers(fold))[among] - new, axis=1)
    order = np.argsort(distances, kind="stable")
    return among[order], distances[order]
