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
STEREO = ("", "R", "S", "E", "Z")  # of an atom, or of the double bond that it is an end of


@dataclass(frozen=True, eq=False)
class Graph:
    """A simple graph on the nodes 0 to `num_nodes` - 1. Build one with `from_pairs`.

    `edges` lists the joined pairs, so a method that knows nothing of direction or weights reads those alone. `arcs` and
    `weights` have a column for each way along a pair: from the smaller node to the larger, and back.
    """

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
    arcs: Array | None = None  # (E, 2) bool: the ways that exist; None for an undirected graph
    weights: Array | None = None  # (E, 2) float32, signed; 0 for a way that does not exist
    edge_attributes: Array | None = None  # (E, A) float32
    stereo: Array | None = None  # (N,) int8: indices into STEREO; None where no atom has any

    @classmethod
    def from_pairs(
        cls,
        num_nodes: int,
        pairs: ArrayLike,
        edge_labels: Sequence[str] | None = None,
        *,
        weights: ArrayLike | None = None,
        edge_attributes: ArrayLike | None = None,
        directed: bool = False,
        **fields: Any,
    ) -> "Graph":
        """Drop self loops and merge repeats, into their mean weight and their first label and attributes.

        `edge_labels`, `weights` and `edge_attributes` have an entry for each of the `pairs`.
        """
        if num_nodes < 1:
            raise InputError("The graph has no nodes.")
        limits.check(num_nodes, limits.NODES, "nodes in one graph")
        ends = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
        low, high = np.minimum(ends[:, 0], ends[:, 1]), np.maximum(ends[:, 0], ends[:, 1])
        if len(ends) and (low.min() < 0 or high.max() >= num_nodes):
            raise InputError("An edge names a node that the graph does not have.")
        proper = np.flatnonzero(low != high)
        _, first, pair = np.unique(low[proper] * num_nodes + high[proper], return_index=True, return_inverse=True)
        kept = proper[first]
        limits.check(len(kept), limits.EDGES, "edges in one graph")

        def by_way(amounts: Array) -> Array:
            ways = 2 * pair + (ends[proper, 0] > ends[proper, 1])
            sums = np.bincount(ways, amounts[proper], 2 * len(kept)).reshape(-1, 2)
            return sums if directed else sums + sums[:, ::-1]

        if directed:
            fields["arcs"] = by_way(np.ones(len(ends))) > 0
        if weights is not None:
            means = by_way(np.asarray(weights, dtype=np.float64)) / np.maximum(by_way(np.ones(len(ends))), 1)
            fields["weights"] = means.astype(np.float32)
        if edge_attributes is not None:
            fields["edge_attributes"] = np.asarray(edge_attributes, dtype=np.float32)[kept]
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

    def with_edges(self, chosen: Array) -> "Graph":
        """The same nodes with only the edges at these ascending positions."""
        return replace(
            self,
            edges=self.edges[chosen],
            edge_labels=_pick(self.edge_labels, chosen),
            arcs=_rows(self.arcs, chosen),
            weights=_rows(self.weights, chosen),
            edge_attributes=_rows(self.edge_attributes, chosen),
        )

    def subgraph(self, nodes: ArrayLike) -> "Graph":
        """The graph induced by `nodes`, in that order. All nodes, shuffled, give a renumbering."""
        kept = np.asarray(nodes, dtype=np.int64)
        if not len(kept):
            raise InputError("The graph has no nodes.")
        position = np.full(self.num_nodes, -1)
        position[kept] = np.arange(len(kept))
        ends = position[self.edges]
        inside = np.flatnonzero((ends >= 0).all(axis=1))
        inside = inside[np.lexsort((ends[inside].max(axis=1), ends[inside].min(axis=1)))]
        turned = ends[inside, :1] > ends[inside, 1:]

        def ways(values: Array | None) -> Array | None:
            return None if values is None else np.where(turned, values[inside, ::-1], values[inside])

        return Graph(
            len(kept),
            np.sort(ends[inside], axis=1).astype(np.int32),
            self.name,
            ids=_pick(self.node_ids, kept),
            labels=_pick(self.labels, kept),
            attributes=_rows(self.attributes, kept),
            edge_labels=_pick(self.edge_labels, inside),
            atoms=_rows(self.atoms, kept),
            smiles=self.smiles if len(kept) == self.num_nodes else None,
            marked=_rows(self.marked, kept),
            arcs=ways(self.arcs),
            weights=ways(self.weights),
            edge_attributes=_rows(self.edge_attributes, inside),
            stereo=_rows(self.stereo, kept),
        )


def _pick(values: tuple[str, ...] | None, indices: Array) -> tuple[str, ...] | None:
    return None if values is None else tuple(values[i] for i in indices)


def _rows(values: Array | None, indices: Array) -> Array | None:
    return None if values is None else values[indices]
