"""A kernel method: its settings are chosen on validation graphs, and its model keeps the training graphs that count."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines import machines, views
from capsmodel.baselines.counting import Counting, Fitted, Respond
from capsmodel.baselines.counts import Counts
from capsmodel.baselines.gram import Form, Gram
from capsmodel.baselines.machines import Machine
from capsmodel.baselines.selection import Selection, candidates
from capsmodel.baselines.stored import Stored, nest, part, require
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.training.method import Job
from capsmodel.training.task import Task


@dataclass(frozen=True)
class Variant:
    """A kernel on some levels of the points."""

    settings: Mapping[str, Any]
    levels: range


@dataclass(frozen=True, eq=False)
class _Candidate:
    variant: Variant
    form: Form
    kernel: Array  # (training and then validation graphs, references)
    machine: Machine


class KernelMethod(Counting):
    """By default, the dot product of the counts. A method may first learn a map from graphs to other points."""

    view = "Kernel PCA"

    def learn(self, graphs: Sequence[Graph], counts: Counts, settings: Any, task: Task) -> Arrays:
        """From the training graphs, without their targets."""
        return {}

    def points(self, graphs: Sequence[Graph], counts: Counts, learned: Stored, settings: Any, task: Task) -> Counts:
        return counts

    def compare(self, points: Counts, references: Counts, settings: Any, task: Task) -> Gram:
        return Gram.of(points, references)

    def variants(self, settings: Any) -> tuple[Variant, ...]:
        """The default comes first."""
        return (Variant({}, range(1)),)

    def forms(self, settings: Any) -> tuple[str, ...]:
        return tuple(settings.forms)

    def references(self, training: int) -> Array:
        """The positions of the training graphs that all others are compared with."""
        return np.arange(training)

    def describe(self, kept: Array) -> Arrays:
        """What else is stored of the training graphs that the model keeps, from their positions in the dataset."""
        return {}

    def fit(self, job: Job[Any], graphs: Sequence[Graph], counts: Counts) -> Fitted:
        size, references = len(job.fold.train), self.references(len(job.fold.train))
        learned = self.learn(graphs[:size], counts.rows(slice(size)), job.settings, job.task)
        points = self.points(graphs, counts, Stored(learned), job.settings, job.task)
        selection = self._choose(job, points, references)
        best, landmarks = selection.best, views.spread(len(references))
        axes = views.kernel_axes(best.kernel[np.ix_(references[landmarks], landmarks)])
        kept = np.union1d(np.flatnonzero(best.machine.coefficients.any(axis=1)), landmarks)
        arrays = {
            "coefficients": best.machine.coefficients[kept],
            "intercepts": best.machine.intercepts,
            "landmarks": np.searchsorted(kept, landmarks),
            "axes": axes.astype(np.float32),
            **nest("support", points.levels(best.variant.levels).rows(references[kept]).to_arrays()),
            **nest("learned", learned),
            **self.describe(job.fold.train[references[kept]]),
        }
        levels = best.variant.levels
        return Fitted(arrays, selection, {"form": asdict(best.form), "levels": [levels.start, levels.stop]})

    def _choose(self, job: Job[Any], points: Counts, references: Array) -> Selection[_Candidate]:
        """Try each variant in each form, and then the other penalties on the best."""
        size, target = len(job.fold.train), job.target
        variants, forms = candidates(job, self.variants(job.settings)), candidates(job, self.forms(job.settings))
        first, *others = candidates(job, machines.penalties(target))
        selection = Selection[_Candidate](job, len(variants) * len(forms) + len(others))

        def offer(variant: Variant, form: Form, kernel: Array, penalty: float) -> None:
            machine = machines.fit(kernel[:size], references, penalty, target, job.training_targets, job.task)
            chosen = {**variant.settings, "form": form.name, "C": penalty}
            selection.offer(_Candidate(variant, form, kernel, machine), machine.scores(kernel[size:], target), **chosen)

        for variant, gram in self._grams(job, points, references, variants[::-1]):
            for name in forms:
                form = Form.fit(name, gram, size)
                offer(variant, form, form(gram), first)
        for penalty in others:
            offer(selection.best.variant, selection.best.form, selection.best.kernel, penalty)
        return selection

    def _grams(
        self, job: Job[Any], points: Counts, references: Array, variants: Sequence[Variant]
    ) -> Iterator[tuple[Variant, Gram]]:
        """A variant that only adds levels to the one before adds their products to that one's."""
        before, total = range(0), None
        for variant in variants:
            extends = total is not None and variant.levels.start == before.start
            own = points.levels(range(before.stop, variant.levels.stop) if extends else variant.levels)
            gram = self.compare(own, own.rows(references), job.settings, job.task)
            before, total = variant.levels, total + gram if total is not None and extends else gram
            del gram
            yield variant, total

    def restore(self, arrays: Arrays, notes: Mapping[str, Any], target: Target, settings: Any) -> Respond:
        stored, learned = Stored(arrays), Stored(part("learned", arrays))
        support, machine = expansion(arrays, target)
        landmarks = stored.indices("landmarks", len(support), None)
        axes = stored.numbers("axes", len(landmarks), views.WIDTH)
        form, levels = Form(**notes["form"]), range(*notes["levels"])
        require(form.name in self.forms(settings) and 0 < form.scale < np.inf, "form")
        require(levels in [variant.levels for variant in self.variants(settings)], "levels")

        def respond(graphs: Sequence[Graph], counts: Counts) -> tuple[Array, Array]:
            points = self.points(graphs, counts, learned, settings, Task()).levels(levels)
            kernel = form(self.compare(points, support, settings, Task()))
            return machine.scores(kernel, target), kernel[:, landmarks] @ axes

        return respond


def expansion(arrays: Arrays, target: Target) -> tuple[Counts, Machine]:
    """Of what `fit` gave: the points of the training graphs that were kept, and the machine on their kernel."""
    stored, support, columns = Stored(arrays), Counts.from_arrays(part("support", arrays)), len(target.names)
    return support, Machine(
        stored.numbers("coefficients", len(support), columns), stored.numbers("intercepts", columns)
    )


def depths(deepest: int) -> tuple[Variant, ...]:
    """For points with a level for each depth from 0: every other depth is tried, from the last."""
    return tuple(Variant({"depth": depth}, range(depth + 1)) for depth in range(deepest, 0, -2))
