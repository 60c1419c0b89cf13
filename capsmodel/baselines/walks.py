"""Walks: the random-walk kernel (Gärtner et al. 2003) and anonymous walks (Ivanov and Burnaev 2018)."""

import numpy as np
from numba import njit

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.features import Union, store, tally
from capsmodel.baselines.settings import AnonymousWalkSettings, RandomWalkSettings
from capsmodel.baselines.svm import OnCounts, OnLevels
from capsmodel.data.dataset import Dataset
from capsmodel.errors import InputError
from capsmodel.training.task import Task

MAX_SEQUENCES = 50_000_000


class Labelled(OnLevels):
    @staticmethod
    def prepare(dataset: Dataset, settings: RandomWalkSettings, task: Task) -> Arrays:
        """Walks counted by their sequence of labels. Level k's dot product is decay^k × the walks in common."""
        union = Union.of(dataset.graphs)
        nodes, kinds = len(union.labels), union.labels.max() + 1
        by_graph = union.count(np.arange(nodes))
        walks = tally(np.arange(nodes), union.labels, np.ones(nodes), nodes)  # (first node, sequence)
        levels = [by_graph @ walks]
        for step in range(1, settings.steps + 1):
            task.stop_if_asked()
            task.progress((step - 1) / settings.steps)
            most = np.minimum(union.adjacency @ np.diff(walks.indptr).astype(np.int64), walks.shape[1]).sum()
            if most > MAX_SEQUENCES:
                raise InputError(f"Walks of {step} steps spell too many label sequences here. Set steps={step - 1}.")
            longer = (union.adjacency @ walks).tocoo()
            sequences = longer.col.astype(np.int64) * kinds + union.labels[longer.row]
            walks = tally(longer.row, sequences, longer.data * settings.decay**0.5, nodes)
            levels.append(by_graph @ walks)
        return store(levels)


class Anonymous(OnCounts):
    @staticmethod
    def prepare(dataset: Dataset, settings: AnonymousWalkSettings, task: Task) -> Arrays:
        """The square roots of each graph's shares of anonymous walks, so that distances are Hellinger's."""
        random = np.random.default_rng(0)

        def find(indptr: Array, indices: Array, start: int, end: int) -> tuple[Array, Array]:
            walks = _anonymous(indptr, indices, start, end, random.random((settings.samples, settings.steps)))
            keys, counts = np.unique(walks, return_counts=True)
            return keys, np.sqrt(counts / settings.samples)

        return store([Union.of(dataset.graphs).count_each(find, task)])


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
