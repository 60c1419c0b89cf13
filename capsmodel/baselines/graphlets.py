"""The graphlet kernel (Shervashidze et al. 2009): how often random sets of nodes induce each small graph."""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np
from numba import njit

from capsmodel.arrays import Array
from capsmodel.baselines import costs
from capsmodel.baselines.counts import Counts
from capsmodel.baselines.kernels import KernelMethod
from capsmodel.baselines.settings import GraphletSettings
from capsmodel.baselines.union import Union
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task


class Graphlets(KernelMethod):
    most_nodes = costs.PAIR_NODES

    def count(self, graphs: Sequence[Graph], settings: GraphletSettings, task: Task) -> Counts:
        """Each graph's shares of the graphlets. A graph with too few nodes is filled up with isolated ones."""
        union, kinds = Union.of(graphs), graphlet_kinds(settings.size)
        draws = np.random.default_rng(0).random((settings.samples, settings.size))  # the same for every graph
        shares = np.zeros((len(graphs), kinds.max() + 1))
        for row, (start, end) in zip(shares, union.spans(task), strict=True):
            joined = np.pad(union.adjacency[start:end, start:end].toarray(), (0, max(0, settings.size - end + start)))
            row[:] = np.bincount(kinds[_sample(joined, draws)], minlength=len(row)) / settings.samples
        return Counts.of(shares)


GRAPHLETS = Graphlets()


def graphlet_kinds(size: int) -> Array:
    """The isomorphism class of each graph on `size` nodes, written with a bit for each pair of nodes."""
    pairs = list(combinations(range(size), 2))
    bits = np.arange(2 ** len(pairs))[:, None] >> np.arange(len(pairs)) & 1
    worths = [
        [2 ** pairs.index((min(order[a], order[b]), max(order[a], order[b]))) for a, b in pairs]
        for order in permutations(range(size))
    ]
    return np.unique((bits @ np.transpose(worths)).min(axis=1), return_inverse=True)[1]


@njit(nogil=True, cache=True)
def _sample(joined: Array, draws: Array) -> Array:
    """For each row of uniform `draws`, the bits of a set of nodes picked by a partial shuffle."""
    samples, size = draws.shape
    nodes, masks = np.arange(len(joined)), np.zeros(samples, dtype=np.int64)
    for sample in range(samples):
        for a in range(size):
            pick = a + int(draws[sample, a] * (len(nodes) - a))
            nodes[a], nodes[pick] = nodes[pick], nodes[a]
        bit = 0
        for a in range(size):
            for b in range(a + 1, size):
                masks[sample] |= joined[nodes[a], nodes[b]] << bit
                bit += 1
    return masks
