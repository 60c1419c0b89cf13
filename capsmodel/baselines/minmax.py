"""The MinMax kernel, Σ min(a, b) / Σ max(a, b) (Ralaivola et al. 2005), on counts of subtrees and of node pairs.

Once a feature's nth use is a feature of its own, that is the Tanimoto coefficient.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.baselines import costs, views
from capsmodel.baselines.counts import Counts, mix, shorten
from capsmodel.baselines.gram import Form, Gram
from capsmodel.baselines.kernels import KernelMethod, Variant
from capsmodel.baselines.paths import search
from capsmodel.baselines.settings import MinMaxSettings
from capsmodel.baselines.union import Union
from capsmodel.baselines.wl import uses
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task

FARTHEST = 20  # hops between the nodes of a pair


@dataclass(frozen=True, eq=False)
class Features:
    """One level: every node's subtree of one radius, or every pair."""

    owners: Array  # the graphs, ascending
    colours: Array  # hashes
    ends: Array | None = None  # (pairs, 2) nodes


def features(union: Union, settings: MinMaxSettings, task: Task) -> Iterator[Features]:
    for colours in union.refine(settings.depth, task):
        yield Features(union.owners, colours)
    if settings.pairs:
        limits.check(int(np.diff(union.starts).max()), costs.ATOMS, "nodes in one graph for counting pairs")
        links, nodes = union.adjacency, mix(union.colours, union.degrees)
        pairs = np.concatenate([_pairs(links.indptr, links.indices, *span) for span in union.spans(task)])
        ends, hops = pairs[:, :2], pairs[:, 2]
        yield Features(union.owners[ends[:, 0]], mix(nodes[ends].sum(axis=1), hops), ends)


@njit(nogil=True, cache=True)
def _pairs(indptr: Array, indices: Array, start: int, end: int) -> Array:
    """Rows of two nodes and the hops between them."""
    hops, order = np.empty((2, end - start), dtype=np.int64)
    pairs, count = np.empty(((end - start) * (end - start - 1) // 2, 3), dtype=np.int64), 0
    for source in range(end - start):
        hops[:] = -1
        for node in order[: search(indptr, indices, source, start, hops, order)]:
            if node > source and hops[node] <= FARTHEST:
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = start + source, start + node, hops[node]
                count += 1
    return pairs[:count]


def kinds(settings: MinMaxSettings) -> list[tuple[range, float]]:
    """The levels of the subtrees and of the pairs, each with its share of the similarity."""
    subtrees = range(settings.depth + 1)
    pairs = [(range(subtrees.stop, subtrees.stop + 1), settings.pairs)] if settings.pairs else []
    return [(subtrees, 1 - settings.pairs), *pairs]


def similarity(points: Counts, references: Counts, settings: MinMaxSettings) -> Array:
    """(B, S), from 0 to 1."""
    total = np.zeros((len(points), len(references)))
    for levels, share in kinds(settings):
        own = Form("tanimoto")(Gram.of(points.levels(levels), references.levels(levels)))
        total += np.multiply(own, share, out=own)
    return total


class MinMax(KernelMethod):
    def count(self, graphs: Sequence[Graph], settings: MinMaxSettings, task: Task) -> Counts:
        def tally(level: Features) -> Counts:
            keys = shorten(uses(level.owners, level.colours))
            return Counts.tally(level.owners, keys, np.ones(len(keys)), len(graphs))

        return Counts.stack(list(map(tally, features(Union.of(graphs), settings, task))))

    def compare(self, points: Counts, references: Counts, settings: MinMaxSettings, task: Task) -> Gram:
        if not settings.pairs:
            return Gram.of(points, references)
        return Gram(similarity(points, references, settings), np.ones(len(points)), np.ones(len(references)))

    def variants(self, settings: MinMaxSettings) -> tuple[Variant, ...]:
        return (Variant({}, range(kinds(settings)[-1][0].stop)),)

    def forms(self, settings: MinMaxSettings) -> tuple[str, ...]:
        """A mean of two coefficients is a similarity already."""
        return ("plain",) if settings.pairs else ("tanimoto",)

    def references(self, training: int) -> Array:
        return views.spread(training, costs.minmax_references(training))


MINMAX = MinMax()
