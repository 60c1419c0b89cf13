"""Counting substructures: the whole dataset as one graph, and sparse count vectors with a row per graph."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task


@dataclass(frozen=True, eq=False)
class Union:
    """Many graphs side by side, as one graph of N nodes."""

    adjacency: csr_array  # (N, N), with sorted rows
    starts: Array  # (B + 1,): graph b has the nodes from starts[b] up to starts[b + 1]
    owners: Array  # (N,): each node's graph
    labels: Array  # (N,) codes from 0; an atom's code covers its aromaticity, charge and hydrogens

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "Union":
        sizes = [graph.num_nodes for graph in graphs]
        starts = np.cumsum([0, *sizes])
        low, high = np.concatenate([g.edges + int(start) for g, start in zip(graphs, starts, strict=False)]).T
        upper = csr_array((np.ones(len(low), dtype=np.int8), (low, high)), shape=(starts[-1], starts[-1]))
        names = [label for graph in graphs for label in graph.labels or ("",) * graph.num_nodes]
        codes = {name: code for code, name in enumerate(sorted(set(names)))}
        labels = np.array([codes[name] for name in names])
        if len(atoms := [graph.atoms for graph in graphs if graph.atoms is not None]) == len(graphs):
            labels = renumber(labels << 24 | np.concatenate(atoms).astype(np.uint8) @ [1, 2**8, 2**16])
        return cls(upper + upper.T, starts, np.repeat(np.arange(len(graphs)), sizes), labels)

    @property
    def degrees(self) -> Array:
        return np.diff(self.adjacency.indptr)

    @property
    def colours(self) -> Array:
        """The labels, or the degrees where labels tell no nodes apart."""
        return self.labels if self.labels.any() else renumber(self.degrees)

    def count(self, keys: Array) -> csr_array:
        """(B, distinct keys): how many nodes of each graph have each of the (N,) `keys`."""
        return tally(self.owners, keys, np.ones(len(keys)), len(self.starts) - 1)

    def spans(self, task: Task) -> Iterator[tuple[int, int]]:
        """Each graph's range of nodes, reporting progress and stopping when asked."""
        for start, end in zip(self.starts[:-1], self.starts[1:], strict=True):
            task.stop_if_asked()
            task.progress(start / self.starts[-1])
            yield start, end

    def count_each(self, find: Callable[..., tuple[Array, Array]], task: Task) -> csr_array:
        """Count vectors from `find(indptr, indices, start, end)`, which gives one graph's keys and their counts."""
        found = [find(self.adjacency.indptr, self.adjacency.indices, *span) for span in self.spans(task)]
        keys, counts = zip(*found, strict=True)
        rows = np.repeat(np.arange(len(found)), [len(part) for part in keys])
        return tally(rows, np.concatenate(keys), np.concatenate(counts), len(found))


def renumber(keys: Array) -> Array:
    """Codes from 0 that are equal where the keys are."""
    return np.unique(keys, return_inverse=True)[1]


def tally(rows: Array, keys: Array, amounts: Array, height: int) -> csr_array:
    """Add up the amounts by row and key, with a column for each distinct key."""
    columns = renumber(keys)
    return csr_array((amounts, (rows, columns)), shape=(height, columns.max(initial=0) + 1), dtype=np.float64)


def store(blocks: Sequence[csr_array | Array]) -> Arrays:
    """Feature matrices in the form that `prepare` returns."""
    return {
        f"{index}/{part}": np.asarray(getattr(matrix, part))
        for index, matrix in enumerate(map(csr_array, blocks))
        for part in ("data", "indices", "indptr", "shape")
    }


def restore(arrays: Arrays) -> list[csr_array]:
    """Undo `store`."""
    return [
        csr_array(tuple(arrays[f"{i}/{part}"] for part in ("data", "indices", "indptr")), tuple(arrays[f"{i}/shape"]))
        for i in range(len(arrays) // 4)
    ]
