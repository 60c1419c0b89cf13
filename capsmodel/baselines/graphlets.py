"""The graphlet kernel (Shervashidze et al. 2009): how often random sets of nodes induce each small graph."""

from itertools import combinations, permutations

import numpy as np
from numba import njit

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.features import Union, renumber, store
from capsmodel.baselines.settings import GraphletSettings
from capsmodel.baselines.svm import OnCounts
from capsmodel.data.dataset import Dataset
from capsmodel.training.task import Task

fit = OnCounts.fit


def prepare(dataset: Dataset, settings: GraphletSettings, task: Task) -> Arrays:
    """Each graph's shares of the graphlets. A graph with too few nodes is filled up with isolated ones."""
    union, kinds = Union.of(dataset.graphs), graphlet_kinds(settings.size)
    random = np.random.default_rng(0)
    shares = np.zeros((len(dataset), kinds.max() + 1))
    for row, (start, end) in zip(shares, union.spans(task), strict=True):
        joined = np.pad(union.adjacency[start:end, start:end].toarray(), (0, max(0, settings.size - end + start)))
        masks = _sample(joined, random.random((settings.samples, settings.size)))
        row[:] = np.bincount(kinds[masks], minlength=len(row)) / settings.samples
    return store([shares])


def graphlet_kinds(size: int) -> Array:
    """The isomorphism class of each graph on `size` nodes, written with a bit for each pair of nodes."""
    pairs = list(combinations(range(size), 2))
    bits = np.arange(2 ** len(pairs))[:, None] >> np.arange(len(pairs)) & 1
    worths = [
        [2 ** pairs.index((min(order[a], order[b]), max(order[a], order[b]))) for a, b in pairs]
        for order in permutations(range(size))
    ]
    return renumber((bits @ np.transpose(worths)).min(axis=1))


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
