"""The shortest-path kernel (Borgwardt and Kriegel 2005): pairs of nodes, counted by their labels and distance."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from capsmodel.arrays import Array
from capsmodel.baselines import costs
from capsmodel.baselines.counts import Counts, mix, shorten
from capsmodel.baselines.kernels import KernelMethod
from capsmodel.baselines.settings import SvmSettings
from capsmodel.baselines.union import Union
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task


class ShortestPaths(KernelMethod):
    most_nodes = costs.PAIR_NODES

    def count(self, graphs: Sequence[Graph], settings: SvmSettings, task: Task) -> Counts:
        union = Union.of(graphs)
        labels, codes = np.unique(union.labels, return_inverse=True)
        coded = union.count_each(lambda *graph: _pairs(codes, len(labels), *graph), task)
        rest, second = np.divmod(coded.keys, len(labels))
        hops, first = np.divmod(rest, len(labels))
        keys, pairs = shorten(mix(hops, labels[first], labels[second])), coded.matrix.tocoo()
        return Counts.tally(pairs.row, keys[pairs.col], pairs.data, len(graphs))


SHORTEST_PATHS = ShortestPaths()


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
    return np.array(list(counts.keys()))[1:], np.array(list(counts.values()))[1:]  # the first key is no pair
