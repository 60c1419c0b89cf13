"""Many graphs as one, in which substructures are counted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from capsmodel.arrays import Array
from capsmodel.baselines.counts import Counts, hash_names, mix, shorten
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task


@dataclass(frozen=True, eq=False)
class Union:
    """B graphs side by side, as one graph of N nodes. No node's hash depends on the other graphs."""

    adjacency: csr_array  # (N, N), with sorted rows
    starts: Array  # (B + 1,): graph b has the nodes from starts[b] up to starts[b + 1]
    owners: Array  # (N,): each node's graph
    labels: Array  # (N,) hashes; an atom's covers its aromaticity, charge and hydrogens
    colours: Array  # (N,): the labels, or hashes of the degrees in a graph without labels

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "Union":
        sizes = [graph.num_nodes for graph in graphs]
        starts, owners = np.cumsum([0, *sizes]), np.repeat(np.arange(len(graphs)), sizes)
        low, high = np.concatenate([g.edges + int(start) for g, start in zip(graphs, starts, strict=False)]).T
        upper = csr_array((np.ones(len(low), dtype=np.int8), (low, high)), shape=(starts[-1], starts[-1]))
        adjacency = upper + upper.T
        names = hash_names([label for graph in graphs for label in graph.labels or ("",) * graph.num_nodes])
        atoms = [np.zeros((g.num_nodes, 3), dtype=np.int8) if g.atoms is None else g.atoms for g in graphs]
        labels = mix(names, np.concatenate(atoms).astype(np.uint8) @ [1, 2**8, 2**16])
        labelled = np.array([any(graph.labels or ()) for graph in graphs])[owners]
        return cls(adjacency, starts, owners, labels, np.where(labelled, labels, mix(np.diff(adjacency.indptr))))

    @property
    def degrees(self) -> Array:
        return np.diff(self.adjacency.indptr)

    def refine(self, depth: int, task: Task, colours: Array | None = None) -> Iterator[Array]:
        """The nodes' colours at depths 0 to `depth`. A colour stands for the last one and the neighbours' last ones.

        That multiset is hashed as a sum of 64-bit hashes, so a round is one sparse product.
        """
        adjacency = self.adjacency.astype(np.uint64)
        yield (colours := self.colours if colours is None else colours)
        for done in range(depth):
            task.stop_if_asked()
            task.progress(done / depth)
            yield (colours := mix(colours, adjacency @ colours))

    def count(self, hashes: Array) -> Counts:
        """How many nodes of each graph have each of the (N,) `hashes`."""
        return Counts.tally(self.owners, shorten(hashes), np.ones(len(hashes)), len(self.starts) - 1)

    def spans(self, task: Task) -> Iterator[tuple[int, int]]:
        """Each graph's range of nodes, reporting progress and stopping when asked."""
        for start, end in zip(self.starts[:-1], self.starts[1:], strict=True):
            task.stop_if_asked()
            task.progress(start / self.starts[-1])
            yield start, end

    def count_each(self, find: Callable[..., tuple[Array, Array]], task: Task) -> Counts:
        """From `find(indptr, indices, start, end)`, which gives one graph's keys and their amounts."""
        return Counts.join([find(self.adjacency.indptr, self.adjacency.indices, *span) for span in self.spans(task)])
