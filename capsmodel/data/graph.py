"""One graph, as every reader produces it and every method consumes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.errors import InputError

BONDS = ("single", "double", "triple", "aromatic")


@dataclass(frozen=True, eq=False)
class Graph:
    """A simple undirected graph on the nodes 0 to `num_nodes` - 1. Build one with `from_pairs`."""

    num_nodes: int
    edges: Array  # (E, 2) int32: distinct, sorted, the smaller node first
    name: str = ""
    ids: tuple[str, ...] | None = None  # what the source called the nodes
    labels: tuple[str, ...] | None = None  # a category per node; "" where the source gave none
    attributes: Array | None = None  # (N, A) float32
    edge_labels: tuple[str, ...] | None = None  # for molecules, one of BONDS
    atoms: Array | None = None  # (N, 3) int8: aromatic, formal charge, hydrogen count
    smiles: str | None = None
    marked: Array | None = None  # (N,) bool: the nodes known to explain the class

    @classmethod
    def from_pairs(
        cls, num_nodes: int, pairs: ArrayLike, edge_labels: Sequence[str] | None = None, **fields: Any
    ) -> "Graph":
        """Drop direction, self loops and repeats. A repeated edge keeps its first label."""
        if num_nodes < 1:
            raise InputError("The graph has no nodes.")
        limits.check(num_nodes, limits.NODES, "nodes in one graph")
        ends = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
        low, high = np.minimum(ends[:, 0], ends[:, 1]), np.maximum(ends[:, 0], ends[:, 1])
        if len(ends) and (low.min() < 0 or high.max() >= num_nodes):
            raise InputError("An edge names a node that the graph does not have.")
        proper = np.flatnonzero(low != high)
        _, first = np.unique(low[proper] * num_nodes + high[proper], return_index=True)
        kept = proper[first]
        limits.check(len(kept), limits.EDGES, "edges in one graph")
        edges = np.column_stack([low[kept], high[kept]]).astype(np.int32)
        kept_labels = None if edge_labels is None else tuple(edge_labels[i] for i in kept)
        return cls(num_nodes, edges, edge_labels=kept_labels, **fields)

    @property
    def num_edges(self) -> int:
        return len(self.edges)

    @property
    def node_ids(self) -> tuple[str, ...]:
        """The source's node names, or the positions where it had none."""
        return self.ids or tuple(map(str, range(self.num_nodes)))

    @property
    def degrees(self) -> Array:
        return np.bincount(self.edges.ravel(), minlength=self.num_nodes)

    def adjacency(self) -> scipy.sparse.csr_array:
        """The symmetric 0/1 adjacency matrix."""
        rows, columns = np.concatenate([self.edges, self.edges[:, ::-1]]).T
        ones = np.ones(len(rows), dtype=np.float32)
        return scipy.sparse.csr_array((ones, (rows, columns)), shape=(self.num_nodes, self.num_nodes))

    def subgraph(self, nodes: ArrayLike) -> "Graph":
        """The graph induced by `nodes`, in that order. All nodes, shuffled, give a renumbering."""
        kept = np.asarray(nodes, dtype=np.int64)
        position = np.full(self.num_nodes, -1)
        position[kept] = np.arange(len(kept))
        ends = position[self.edges]
        inside = np.flatnonzero((ends >= 0).all(axis=1))

        def pick(values: tuple[str, ...] | None, indices: Array) -> tuple[str, ...] | None:
            return None if values is None else tuple(values[i] for i in indices)

        shape = Graph.from_pairs(len(kept), ends[inside], pick(self.edge_labels, inside))
        return replace(
            shape,
            name=self.name,
            ids=pick(self.node_ids, kept),
            labels=pick(self.labels, kept),
            attributes=None if self.attributes is None else self.attributes[kept],
            atoms=None if self.atoms is None else self.atoms[kept],
            smiles=self.smiles if len(kept) == self.num_nodes else None,
            marked=None if self.marked is None else self.marked[kept],
        )
