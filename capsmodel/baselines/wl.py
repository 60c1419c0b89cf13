"""Weisfeiler-Lehman kernels: subtrees (Shervashidze et al. 2011) and optimal assignment (Kriege et al. 2016)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.baselines.counts import Counts, mix, shorten
from capsmodel.baselines.kernels import KernelMethod, Variant, depths
from capsmodel.baselines.union import Union
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task


def uses(owners: Array, colours: Array) -> Array:
    """For each item, a hash of its colour and of how many earlier items of its graph have that colour.

    `owners` are the items' graphs, in ascending order.
    """
    keys = shorten(colours)
    order = np.lexsort((keys, owners))
    is_first = (np.diff(keys[order], prepend=keys[:1]) != 0) | (np.diff(owners, prepend=-1) != 0)
    nth, places = np.empty_like(order), np.arange(len(order))
    nth[order] = places - np.maximum.accumulate(places * is_first)
    return mix(keys, nth)


class Subtree(KernelMethod):
    def count(self, graphs: Sequence[Graph], settings: Any, task: Task) -> Counts:
        union = Union.of(graphs)
        return Counts.stack([union.count(colours) for colours in union.refine(settings.depth, task)])

    def variants(self, settings: Any) -> tuple[Variant, ...]:
        return depths(settings.depth)


class Assignment(Subtree):
    def count(self, graphs: Sequence[Graph], settings: Any, task: Task) -> Counts:
        """The kernel is Σ min(a, b) over colour counts: a dot product, once a colour's nth use is its own feature."""
        union = Union.of(graphs)
        levels = union.refine(settings.depth, task)
        return Counts.stack([union.count(uses(union.owners, colours)) for colours in levels])


SUBTREE, ASSIGNMENT = Subtree(), Assignment()
