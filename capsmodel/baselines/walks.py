"""Walks: the random-walk kernel (Gärtner et al. 2003) and anonymous walks (Ivanov and Burnaev 2018)."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from capsmodel.arrays import Array
from capsmodel.baselines.counts import Counts, mix, shorten
from capsmodel.baselines.kernels import KernelMethod, Variant, depths
from capsmodel.baselines.settings import AnonymousWalkSettings, RandomWalkSettings
from capsmodel.baselines.union import Union
from capsmodel.data.graph import Graph
from capsmodel.errors import InputError
from capsmodel.training.task import Task

MAX_SEQUENCES = 50_000_000


class Labelled(KernelMethod):
    def count(self, graphs: Sequence[Graph], settings: RandomWalkSettings, task: Task) -> Counts:
        """Walks counted by their sequence of labels. Level k's dot product is decay^k × the walks in common."""
        union = Union.of(graphs)
        nodes = len(union.labels)
        by_graph = csr_array((np.ones(nodes), np.arange(nodes), union.starts))
        walks = Counts.tally(np.arange(nodes), shorten(union.labels), np.ones(nodes), nodes)  # (first node, sequence)
        levels = [union.count(union.labels)]
        for step in range(1, settings.steps + 1):
            task.stop_if_asked()
            task.progress((step - 1) / settings.steps)
            most = np.minimum(union.adjacency @ np.diff(walks.matrix.indptr).astype(np.int64), len(walks.keys)).sum()
            if most > MAX_SEQUENCES:
                raise InputError(f"Walks of {step} steps spell too many label sequences here. Set steps={step - 1}.")
            longer = (union.adjacency @ walks.matrix).tocoo()
            sequences = shorten(mix(walks.keys)[longer.col] + union.labels[longer.row])
            walks = Counts.tally(longer.row, sequences, longer.data * settings.decay**0.5, nodes)
            levels.append(Counts.of(by_graph @ walks.matrix, walks.keys))
        return Counts.stack(levels)

    def variants(self, settings: RandomWalkSettings) -> tuple[Variant, ...]:
        return depths(settings.steps)


class Anonymous(KernelMethod):
    def count(self, graphs: Sequence[Graph], settings: AnonymousWalkSettings, task: Task) -> Counts:
        """The square roots of each graph's shares of anonymous walks, so that distances are Hellinger's."""
        draws = np.random.default_rng(0).random((settings.samples, settings.steps))  # the same for every graph

        def find(indptr: Array, indices: Array, start: int, end: int) -> tuple[Array, Array]:
            keys, counts = np.unique(_anonymous(indptr, indices, start, end, draws), return_counts=True)
            return keys, np.sqrt(counts / settings.samples)

        return Union.of(graphs).count_each(find, task)


LABELLED, ANONYMOUS = Labelled(), Anonymous()


@njit(nogil=True, cache=True)
def _anonymous(indptr: Array, indices: Array, start: int, end: int, draws: Array) -> Array:
    """A walk per row of uniform `draws`, starting from the nodes in turn. An isolated node's walk stays put.

    A walk is written in hexadecimal: each digit is the step at which that step's node was first visited.
    """
    samples, steps = draws.shape
    walks, visited = np.zeros(samples, dtype=np.int64), np.empty(steps + 1, dtype=np.int64)
    for sample in range(samples):
        node = visited[0] = start + sample * (end - start) // samples
        for step in range(1, steps + 1):
            degree = indptr[node + 1] - indptr[node]
            if degree > 0:
                node = indices[indptr[node] + int(draws[sample, step - 1] * degree)]
            visited[step], first = node, 0
            while visited[first] != node:
                first += 1
            walks[sample] = walks[sample] << 4 | first
    return walks
