"""The shortest-path kernel (Borgwardt and Kriegel 2005): pairs of nodes, counted by their labels and distance."""

from functools import partial

import numpy as np
from numba import njit

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.features import Union, store
from capsmodel.baselines.settings import SvmSettings
from capsmodel.baselines.svm import OnCounts
from capsmodel.data.dataset import Dataset
from capsmodel.training.task import Task

fit = OnCounts.fit


def prepare(dataset: Dataset, settings: SvmSettings, task: Task) -> Arrays:
    union = Union.of(dataset.graphs)
    return store([union.count_each(partial(_pairs, union.labels, union.labels.max() + 1), task)])


@njit(nogil=True, cache=True)
def search(indptr: Array, indices: Array, source: int, start: int, hops: Array, order: Array) -> int:
    """Breadth-first search in the graph whose nodes begin at `start`, until `order` is full or no node is left.

    Nodes count from `start`. `hops` must be -1 throughout. Returns how many nodes were found and put in `order`.
    """
    order[0], hops[source], done, found = source, 0, 0, 1
    while done < found < len(order):
        node = order[done]
        for edge in range(indptr[start + node], indptr[start + node + 1]):
            other = indices[edge] - start
            if hops[other] < 0 and found < len(order):
                hops[other], order[found] = hops[node] + 1, other
                found += 1
        done += 1
    return found


@njit(nogil=True, cache=True)
def _pairs(labels: Array, kinds: int, indptr: Array, indices: Array, start: int, end: int) -> tuple[Array, Array]:
    """Each ordered pair of connected nodes, as a key for (distance, label, label)."""
    hops, order = np.empty((2, end - start), dtype=np.int64)
    counts, last, run = {0: 0}, 0, 0  # the search finds equal keys in runs, which spares many look-ups
    for source in range(end - start):
        hops[:] = -1
        for node in order[1 : search(indptr, indices, source, start, hops, order)]:
            key = (hops[node] * kinds + labels[start + source]) * kinds + labels[start + node]
            if key != last:
                counts[last] = counts.get(last, 0) + run
                last, run = key, 0
            run += 1
    counts[last] = counts.get(last, 0) + run
    return np.array(list(counts.keys())), np.array(list(counts.values()))
