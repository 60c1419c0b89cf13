"""From graphs to a network's input: a vocabulary fitted on training graphs, and fast batching."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch

from capsmodel.arrays import Array
from capsmodel.data.graph import BONDS, STEREO, Graph
from capsmodel.nn.batch import Columns, GraphBatch
from capsmodel.nn.kernels.simd import kernel
from capsmodel.training.edges import EdgeVocabulary
from capsmodel.training.scaling import filled, moments, standardised
from capsmodel.training.structure import joined_edges, neighbour_lists

MOST_LABELS = 512  # rarer labels than these count as unseen


def _atom_details(graphs: Sequence[Graph]) -> Array:
    """(all nodes, 7): aromaticity, charge, hydrogen count and the number of bonds of each type."""
    atoms = np.concatenate([filled(graph.atoms, graph.num_nodes, 3) for graph in graphs])
    codes = {bond: code for code, bond in enumerate(BONDS)} | {None: len(BONDS)}  # the last is not counted
    kinds = [codes.get(bond, 0) for graph in graphs for bond in graph.edge_labels or [None] * graph.num_edges]
    cells = joined_edges(graphs)[0] * np.int64(len(codes)) + np.array(kinds, dtype=np.int64)[:, None]
    bonds = np.bincount(cells.ravel(), minlength=len(atoms) * len(codes)).reshape(len(atoms), -1)[:, :-1]
    return np.where(np.isnan(atoms[:, :1]), np.nan, np.hstack([atoms, bonds]))


def _raw_extras(graphs: Sequence[Graph], attributes: int, atoms: bool, stereo: bool) -> Array:
    """(all nodes, extras), NaN where a graph lacks what the training graphs had."""
    parts = [np.zeros((sum(graph.num_nodes for graph in graphs), 0))]
    if attributes:
        parts.append(np.concatenate([filled(graph.attributes, graph.num_nodes, attributes) for graph in graphs]))
    if atoms:
        parts.append(_atom_details(graphs))
    if stereo:
        codes = np.concatenate(
            [np.zeros(graph.num_nodes) if graph.stereo is None else graph.stereo for graph in graphs]
        )
        parts.append(codes[:, None] == np.arange(1, len(STEREO)))
    return np.hstack(parts)


@dataclass(frozen=True)
class Vocabulary:
    """What the columns of a node's input and an edge's mean."""

    labels: tuple[str, ...]
    degrees: tuple[int, ...]  # each column takes the degrees from its own up to the next column's
    attributes: int
    atoms: bool
    means: tuple[float, ...]  # of the attributes, atom details and stereo labels
    scales: tuple[float, ...]
    stereo: bool = False
    edges: EdgeVocabulary = field(default_factory=EdgeVocabulary)

    @classmethod
    def fit(
        cls, graphs: Sequence[Graph], *, exact_degrees: int = 16, details: bool = True, edges: bool = False
    ) -> "Vocabulary":
        """Degrees above `exact_degrees` share three columns a doubling.

        `details` takes attributes and atoms in, and `edges` whatever the edges carry, and stereochemistry.
        """
        counts = Counter(label for graph in graphs for label in graph.labels or () if label)
        labels = sorted(sorted(counts, key=lambda label: (-counts[label], label))[:MOST_LABELS])
        seen = np.unique(np.concatenate([graph.degrees for graph in graphs]))
        coarse = exact_degrees + np.floor(3 * np.log2(np.maximum(seen, 1) / exact_degrees))
        _, first = np.unique(np.where(seen <= exact_degrees, seen, coarse), return_index=True)
        given = graphs[0].attributes
        attributes = given.shape[1] if details and given is not None else 0
        atoms = details and all(graph.atoms is not None for graph in graphs)
        stereo = edges and any(graph.stereo is not None for graph in graphs)
        means, scales = moments(_raw_extras(graphs, attributes, atoms, stereo))
        scales[attributes:] = 1  # small counts already; scaling would blow up the rare ones
        return cls(
            *(tuple(labels), tuple(seen[first].tolist()), attributes, atoms),
            *(tuple(means.tolist()), tuple(scales.tolist()), stereo),
            EdgeVocabulary.fit(graphs) if edges else EdgeVocabulary(),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Vocabulary":
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        fields["edges"] = EdgeVocabulary.from_json(stored.get("edges", {}))
        return cls(**fields)

    def columns(self, structure: int = 0) -> Columns:
        return Columns(len(self.labels), len(self.degrees), len(self.means) + structure, self.edges.columns)


@kernel()
def _gather(
    chosen: Array, starts: Array, hot: Array, extras: Array, rows: Array, links: Array, counted: int
) -> tuple[Array, Array, Array, Array]:
    ptr, ends = np.zeros(len(chosen) + 1, dtype=np.int64), 0
    for place, graph in enumerate(chosen):
        ptr[place + 1] = ptr[place] + starts[graph + 1] - starts[graph]
        ends += rows[starts[graph + 1]] - rows[starts[graph]]
    x = np.zeros((ptr[-1], counted + extras.shape[1]), dtype=np.float32)
    row_ptr, neighbours = np.zeros(ptr[-1] + 1, dtype=np.int64), np.empty(ends, dtype=np.int32)
    for place, graph in enumerate(chosen):
        for node in range(ptr[place], ptr[place + 1]):
            source = starts[graph] + node - ptr[place]
            for part in range(2):
                if hot[source, part] >= 0:
                    x[node, hot[source, part]] = 1
            for column in range(extras.shape[1]):
                x[node, counted + column] = extras[source, column]
            row_ptr[node + 1] = row_ptr[node] + rows[source + 1] - rows[source]
        own, shifted = links[rows[starts[graph]] : rows[starts[graph + 1]]], neighbours[row_ptr[ptr[place]] :]
        for end in range(len(own)):
            shifted[end] = own[end] - starts[graph] + ptr[place]
    return x, ptr, row_ptr, neighbours


class Inputs:
    """Graphs encoded once into flat arrays, from which any batch is gathered in one call.

    `structure` (all nodes, S) adds columns of its own, and `subtrees` (all nodes, R) go into batches as they are. An
    unseen degree goes with the next lower seen one, or the lowest; a missing attribute is taken to be average.
    """

    def __init__(
        self,
        graphs: Sequence[Graph],
        vocabulary: Vocabulary,
        structure: Array | None = None,
        subtrees: Array | None = None,
    ) -> None:
        graphs = list(graphs)  # a stored dataset makes them anew in each pass
        self.columns = vocabulary.columns(0 if structure is None else structure.shape[1])
        self._starts = np.cumsum([0, *(graph.num_nodes for graph in graphs)])
        edges, degrees = joined_edges(graphs)
        self._rows = np.concatenate([[0], np.cumsum(degrees)])
        self._links = np.empty(self._rows[-1], dtype=np.int32)
        neighbour_lists(edges, self._rows, self._links)

        column = {label: place for place, label in enumerate(vocabulary.labels)}
        labels = [column.get(label, -1) for graph in graphs for label in graph.labels or [""] * graph.num_nodes]
        buckets = np.maximum(np.searchsorted(vocabulary.degrees, degrees, side="right") - 1, 0)
        self._hot = np.column_stack([labels, len(column) + buckets]).astype(np.int32)

        raw = _raw_extras(graphs, vocabulary.attributes, vocabulary.atoms, vocabulary.stereo)
        extras = standardised(raw, vocabulary.means, vocabulary.scales)
        self._extras = np.hstack([extras] if structure is None else [extras, structure]).astype(np.float32)

        self.subtrees = [] if subtrees is None else np.split(subtrees, self._starts[1:-1])  # a table for each graph
        self._edge_attr: list[Array] = []  # the same, in the order of its neighbour lists
        if self.columns.edges:
            table = vocabulary.edges.encode(graphs)[np.argsort(edges.ravel(), kind="stable")]
            self._edge_attr = np.split(table, self._rows[self._starts[1:-1]])

    def batch(self, indices: Array) -> GraphBatch:
        chosen = np.ascontiguousarray(indices, dtype=np.int64)
        arrays = _gather(chosen, self._starts, self._hot, self._extras, self._rows, self._links, self.columns.counted)
        x, ptr, row_ptr, neighbours = map(torch.from_numpy, arrays)
        edge_attr, subtrees = (
            torch.from_numpy(np.concatenate([tables[graph] for graph in chosen])) if tables else None
            for tables in (self._edge_attr, self.subtrees)
        )
        return GraphBatch(x, ptr, row_ptr, neighbours, edge_attr, subtrees)

    def in_order(self, nodes: int) -> Iterator[GraphBatch]:
        """Every graph, in batches of about this many nodes."""
        _, firsts = np.unique(self._starts[:-1] // nodes, return_index=True)
        return map(self.batch, np.split(np.arange(len(self._starts) - 1), firsts[1:]))
