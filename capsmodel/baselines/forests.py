"""The random forest of the floors, and the floor that is blind to structure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines import trees, views
from capsmodel.baselines.counting import Counting, Fitted, Respond
from capsmodel.baselines.counts import Counts, mix
from capsmodel.baselines.selection import Selection, candidates
from capsmodel.baselines.settings import ForestSettings
from capsmodel.baselines.stored import Stored, nest, part
from capsmodel.baselines.union import Union
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.training.method import Job
from capsmodel.training.task import Task

LEAF_SIZES = (1, 5)


class ForestMethod(Counting):
    def fit(self, job: Job[ForestSettings], graphs: Sequence[Graph], counts: Counts) -> Fitted:
        size, leaf_sizes = len(job.fold.train), candidates(job, LEAF_SIZES)
        training = counts.rows(slice(size))
        validation = counts.over(training.keys)[size:]
        selection = Selection[trees.Forest](job, len(leaf_sizes))
        for leaf_size in leaf_sizes:
            shape = trees.Shape(job.settings.trees, leaf_size, job.seed)
            forest = trees.grow(training.matrix, job.target, job.training_targets, shape, job.task)
            selection.offer(forest, forest.scores(validation), leaf_size=leaf_size)
        arrays = {"keys": training.keys, "axes": views.feature_axes(training.matrix.log1p())}
        return Fitted(arrays | nest("forest", selection.best.to_arrays()), selection)

    def restore(self, arrays: Arrays, notes: Mapping[str, Any], target: Target, settings: Any) -> Respond:
        keys = Stored(arrays).keys("keys")
        axes = Stored(arrays).numbers("axes", len(keys), views.WIDTH)
        forest = trees.Forest.from_arrays(part("forest", arrays), len(keys), len(target.names))

        def respond(_: Sequence[Graph], counts: Counts) -> tuple[Array, Array]:
            features = counts.over(keys)
            return forest.scores(features), features.log1p() @ axes

        return respond


class Histogram(ForestMethod):
    view = "Histogram"

    def count(self, graphs: Sequence[Graph], settings: ForestSettings, task: Task) -> Counts:
        """How many nodes have each label and each degree, and how many there are."""
        union = Union.of(graphs)
        sizes = Counts.of(np.diff(union.starts)[:, None])
        return Counts.stack([union.count(union.labels), union.count(mix(union.degrees)), sizes])


HISTOGRAM = Histogram()
