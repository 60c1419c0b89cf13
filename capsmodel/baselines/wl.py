"""Weisfeiler-Lehman kernels: subtrees (Shervashidze et al. 2011) and optimal assignment (Kriege et al. 2016)."""

from collections.abc import Iterator

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.features import Union, renumber, store
from capsmodel.baselines.settings import SubtreeSettings
from capsmodel.baselines.svm import OnLevels
from capsmodel.data.dataset import Dataset
from capsmodel.training.task import Task


def refine(union: Union, depth: int, task: Task) -> Iterator[Array]:
    """The nodes' colours at depths 0 to `depth`. A colour stands for the last one and the neighbours' last ones.

    That multiset is hashed as a sum of random 64-bit codes, so a round is one sparse product.
    """
    random = np.random.default_rng(0)
    yield (colours := union.colours)
    for done in range(depth):
        task.stop_if_asked()
        task.progress(done / depth)
        own, as_neighbour = random.integers(2**64, size=(2, colours.max() + 1), dtype=np.uint64)
        yield (colours := renumber(own[colours] + union.adjacency.astype(np.uint64) @ as_neighbour[colours]))


class Subtree(OnLevels):
    @staticmethod
    def prepare(dataset: Dataset, settings: SubtreeSettings, task: Task) -> Arrays:
        union = Union.of(dataset.graphs)
        return store([union.count(colours) for colours in refine(union, settings.depth, task)])


class Assignment(OnLevels):
    @staticmethod
    def prepare(dataset: Dataset, settings: SubtreeSettings, task: Task) -> Arrays:
        """The kernel is Σ min(a, b) over colour counts: a dot product, once a colour's nth use is its own feature."""
        union, levels = Union.of(dataset.graphs), []
        for colours in refine(union, settings.depth, task):
            counts = union.count(colours)
            uses = counts.data.astype(np.int64)
            nth = np.arange(uses.sum()) - np.repeat(uses.cumsum() - uses, uses)
            levels.append(union.count(np.repeat(counts.indices, uses) + nth * counts.shape[1]))
        return store(levels)
