"""Graphs that occur more than once, whatever the order of their nodes."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from capsmodel import progress
from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph

# A canonical order can take seconds beyond these, so larger graphs must match as listed.
CANONICAL_NODES, CANONICAL_UNLIKE_EDGES = 1_000, 5_000


def duplicates(graphs: Sequence[Graph]) -> list[list[int]]:
    """The groups of equal graphs: molecules by canonical structure, others by all that nodes and edges carry."""
    indices = progress.track(range(len(graphs)), "Looking for duplicates")
    alike = _collisions(indices, lambda index: graphs[index].smiles or _invariant(graphs[index]))
    likely = progress.track(alike, "Comparing likely duplicates")
    exact = (_collisions(group, lambda index: graphs[index].smiles or _canonical(graphs[index])) for group in likely)
    return sorted(group for groups in exact for group in groups)


def _collisions(indices: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[key(index)].append(index)
    return [group for group in groups.values() if len(group) > 1]


def _descriptions(graph: Graph) -> list[bytes]:
    labels = [label.encode() + b"\0" for label in graph.labels or [""] * graph.num_nodes]
    if graph.attributes is None:
        return labels
    return [label + row.tobytes() for label, row in zip(labels, graph.attributes, strict=True)]


def _ways(graph: Graph) -> Array:
    """(2E, D) whole numbers: what each edge carries as it leaves each of its ends, in the order of `edges.ravel()`."""
    columns = [part.reshape(-1, 1) for part in (graph.arcs, graph.weights) if part is not None]
    columns += [] if graph.edge_attributes is None else [graph.edge_attributes.repeat(2, axis=0)]
    numbers = np.hstack([np.zeros((2 * graph.num_edges, 0)), *columns]).astype(np.float32) + 0  # -0 becomes 0
    if graph.edge_labels is None:
        return numbers.view(np.uint32)
    labels = np.array([zlib.crc32(label.encode()) for label in graph.edge_labels], np.uint32)
    return np.column_stack([numbers.view(np.uint32), labels.repeat(2)])


def _scrambled(numbers: Array) -> Array:
    return (numbers % 1_000_003 + 17) ** 3 % 999_999_937


def _invariant(graph: Graph) -> Hashable:
    """Three rounds of Weisfeiler-Lehman colours. Equal graphs agree on it, and few others do."""
    colours: Array = np.array(list(map(zlib.crc32, _descriptions(graph))), np.int64)
    ends, others = graph.edges.ravel(), graph.edges[:, ::-1].ravel()
    for column in _ways(graph).T:
        carried = np.bincount(ends, _scrambled(column.astype(np.int64)), graph.num_nodes)
        colours = _scrambled(colours) + carried.astype(np.int64)
    for _ in range(3):
        scrambled = _scrambled(colours)
        colours = 3 * scrambled + np.bincount(ends, scrambled[others], graph.num_nodes).astype(np.int64)
    return graph.num_edges, np.sort(colours).tobytes()


def _canonical(graph: Graph) -> Hashable:
    ordered = graph.subgraph(_canonical_order(graph))
    return tuple(_descriptions(ordered)), ordered.edges.tobytes(), _ways(ordered).tobytes()


def _canonical_order(graph: Graph) -> Array:
    import igraph

    nodes, pairs, ways = graph.num_nodes, graph.edges, _ways(graph)
    colours = np.unique(np.array(_descriptions(graph), object), return_inverse=True)[1]
    unlike = (ways != ways[:1]).any()
    if not unlike and 2 * len(pairs) == nodes * (nodes - 1):
        return np.argsort(colours)
    if nodes > CANONICAL_NODES or (unlike and len(pairs) > CANONICAL_UNLIKE_EDGES):
        return np.arange(nodes)
    if unlike:  # igraph colours nodes alone, so each edge becomes a path through a node for each way
        inner = nodes + np.arange(len(ways))
        pairs = np.concatenate([np.column_stack([pairs.ravel(), inner]), inner.reshape(-1, 2)])
        colours = np.concatenate([colours, nodes + np.unique(ways, axis=0, return_inverse=True)[1].ravel()])
    shape = igraph.Graph(len(colours), pairs.tolist(), vertex_attrs={"node": range(len(colours))})
    order = np.array(shape.permute_vertices(shape.canonical_permutation(color=colours.tolist())).vs["node"])
    return order[order < nodes]


def disagree(dataset: Dataset, group: Sequence[int]) -> Array:
    """(K,): the columns of the target in which graphs of the group differ."""
    measured = dataset.target.measured(dataset.targets[list(group)])
    return np.fmin.reduce(measured) < np.fmax.reduce(measured)
