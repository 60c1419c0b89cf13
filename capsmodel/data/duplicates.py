"""Graphs that occur more than once, whatever the order of their nodes."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph

CANONICAL_NODES = 1_000  # a canonical order can take seconds beyond this, so larger graphs must match as listed


def duplicates(graphs: Sequence[Graph]) -> list[list[int]]:
    """The groups of equal graphs: molecules by canonical structure, others by edges, labels and attributes."""
    alike = _collisions(range(len(graphs)), lambda index: graphs[index].smiles or _invariant(graphs[index]))
    exact = (_collisions(group, lambda index: graphs[index].smiles or _canonical(graphs[index])) for group in alike)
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


def _invariant(graph: Graph) -> Hashable:
    """Three rounds of Weisfeiler-Lehman colours. Equal graphs agree on it, and few others do."""
    colours: Array = np.array(list(map(zlib.crc32, _descriptions(graph))), np.int64)
    ends, others = graph.edges.ravel(), graph.edges[:, ::-1].ravel()
    for _ in range(3):
        scrambled = (colours % 1_000_003 + 17) ** 3 % 999_999_937
        colours = 3 * scrambled + np.bincount(ends, scrambled[others], graph.num_nodes).astype(np.int64)
    return graph.num_edges, np.sort(colours).tobytes()


def _canonical(graph: Graph) -> Hashable:
    import igraph

    descriptions, position = np.array(_descriptions(graph), object), np.arange(graph.num_nodes)
    kinds, colours = np.unique(descriptions, return_inverse=True)
    complete = 2 * graph.num_edges == graph.num_nodes * (graph.num_nodes - 1)
    if complete:
        position[np.argsort(colours)] = position.copy()
    elif graph.num_nodes <= CANONICAL_NODES:
        shape = igraph.Graph(graph.num_nodes, graph.edges.tolist(), vertex_attrs={"node": position.tolist()})
        position = np.argsort(shape.permute_vertices(shape.canonical_permutation(color=colours.tolist())).vs["node"])
    edges = Graph.from_pairs(graph.num_nodes, position[graph.edges]).edges
    return tuple(kinds), colours[np.argsort(position)].tobytes(), edges.tobytes()
