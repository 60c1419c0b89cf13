"""Weisfeiler-Lehman kernels: subtrees (Shervashidze et al. 2011), optimal assignment (Kriege et al. 2016), MinMax."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.baselines import costs, views
from capsmodel.baselines.counts import Counts, mix
from capsmodel.baselines.kernels import KernelMethod, Variant, depths
from capsmodel.baselines.union import Union
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task


def refine(union: Union, depth: int, task: Task) -> Iterator[Array]:
    """The nodes' colours at depths 0 to `depth`. A colour stands for the last one and the neighbours' last ones.

    That multiset is hashed as a sum of 64-bit hashes, so a round is one sparse product.
    """
    adjacency = union.adjacency.astype(np.uint64)
    yield (colours := union.colours)
    for done in range(depth):
        task.stop_if_asked()
        task.progress(done / depth)
        yield (colours := mix(colours, adjacency @ colours))


class Subtree(KernelMethod):
    def count(self, graphs: Sequence[Graph], settings: Any, task: Task) -> Counts:
        union = Union.of(graphs)
        return Counts.stack([union.count(colours) for colours in refine(union, settings.depth, task)])

    def variants(self, settings: Any) -> tuple[Variant, ...]:
        return depths(settings.depth)


class Assignment(Subtree):
    def count(self, graphs: Sequence[Graph], settings: Any, task: Task) -> Counts:
        """The kernel is Σ min(a, b) over colour counts: a dot product, once a colour's nth use is its own feature."""
        union, levels = Union.of(graphs), []
        for colours in refine(union, settings.depth, task):
            counts = union.count(colours)
            uses = counts.matrix.data.astype(np.int64)
            nth = np.arange(uses.sum()) - np.repeat(uses.cumsum() - uses, uses)
            levels.append(union.count(mix(np.repeat(counts.keys[counts.matrix.indices], uses), nth)))
        return Counts.stack(levels)


class MinMax(Assignment):
    """Σ min(a, b) / Σ max(a, b) (Ralaivola et al. 2005): the Tanimoto coefficient of the assignment's features."""

    def variants(self, settings: Any) -> tuple[Variant, ...]:
        return (Variant({}, range(settings.depth + 1)),)

    def forms(self, settings: Any) -> tuple[str, ...]:
        return ("tanimoto",)

    def references(self, training: int) -> Array:
        return views.spread(training, costs.minmax_references(training))


SUBTREE, ASSIGNMENT, MINMAX = Subtree(), Assignment(), MinMax()
