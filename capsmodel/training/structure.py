"""What message passing cannot see for itself: the triangles and rings that a node lies in."""

from collections.abc import Sequence

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import Graph
from capsmodel.nn.kernels.simd import kernel
from capsmodel.training.task import Task

RING_SIZES = (3, 4, 5, 6, 7, 8)
COLUMNS = 3 + len(RING_SIZES)
_BETWEEN_REPORTS = 256  # graphs
_LEVEL_BUDGET = 2000  # edges that one step of a ring search may follow; it keeps graphs with hubs linear


@kernel()
def neighbour_lists(edges: Array, row_ptr: Array, neighbours: Array) -> None:
    """Fill `neighbours` so that node n's stand from `row_ptr[n]` on."""
    free = row_ptr[:-1].copy()
    for edge in range(len(edges)):
        for end in range(2):
            neighbours[free[edges[edge, end]]] = edges[edge, 1 - end]
            free[edges[edge, end]] += 1


@kernel()
def _count_triangles(row_ptr: Array, neighbours: Array, triangles: Array) -> None:
    # Each edge is followed only towards its end of higher degree, which bounds the work by E^1.5.
    nodes = len(triangles)
    upward, ends = neighbours.copy(), row_ptr[:-1].copy()
    for a in range(nodes):
        for b in neighbours[row_ptr[a] : row_ptr[a + 1]]:
            if (row_ptr[a + 1] - row_ptr[a], a) < (row_ptr[b + 1] - row_ptr[b], b):
                upward[ends[a]] = b
                ends[a] += 1
    above = np.full(nodes, -1)
    for a in range(nodes):
        for b in upward[row_ptr[a] : ends[a]]:
            above[b] = a
        for b in upward[row_ptr[a] : ends[a]]:
            for c in upward[row_ptr[b] : ends[b]]:
                if above[c] == a:
                    triangles[a] += 1
                    triangles[b] += 1
                    triangles[c] += 1


@kernel()
def _find_rings(row_ptr: Array, neighbours: Array, rings: Array) -> None:
    # A breadth-first search from the node closes its smallest ring where two of its branches meet.
    nodes = len(rings)
    root, branch, depth, queue = np.full(nodes, -1), np.full(nodes, 0), np.full(nodes, 0), np.full(nodes, 0)
    for start in range(nodes):
        if rings[start] or row_ptr[start + 1] - row_ptr[start] < 2:
            continue
        root[start], depth[start], queue[0], head, tail = start, 0, start, 0, 1
        while head < tail and depth[queue[head]] < RING_SIZES[-1] // 2 and not rings[start]:
            level, work = queue[head:tail], 0
            for a in level:
                work += row_ptr[a + 1] - row_ptr[a]
            if work > _LEVEL_BUDGET:
                break
            head = tail
            for a in level:
                for b in neighbours[row_ptr[a] : row_ptr[a + 1]]:
                    if root[b] != start:
                        root[b], depth[b], branch[b] = start, depth[a] + 1, b if a == start else branch[a]
                        queue[tail] = b
                        tail += 1
                    elif b != start and branch[b] != branch[a] and not 0 < rings[start] <= depth[a] + depth[b] + 1:
                        rings[start] = depth[a] + depth[b] + 1


def joined_edges(graphs: Sequence[Graph]) -> tuple[Array, Array]:
    """The edges of the graphs as one graph, and each of its nodes' degree."""
    starts = np.cumsum([0, *(graph.num_nodes for graph in graphs)])
    edges = np.concatenate([graph.edges for graph in graphs])
    edges += np.repeat(starts[:-1].astype(np.int32), [graph.num_edges for graph in graphs])[:, None]
    return edges, np.bincount(edges.ravel(), minlength=starts[-1])


def structure_of(graphs: Sequence[Graph]) -> Array:
    """(all nodes, COLUMNS): log degree, log triangles, clustering, and the smallest ring's size, one-hot."""
    edges, degrees = joined_edges(graphs)
    row_ptr, neighbours = np.concatenate([[0], np.cumsum(degrees)]), np.empty(edges.size, dtype=np.int32)
    neighbour_lists(edges, row_ptr, neighbours)
    triangles = np.zeros(len(degrees), dtype=np.int64)
    _count_triangles(row_ptr, neighbours, triangles)
    rings = np.where(triangles > 0, 3, 0)
    _find_rings(row_ptr, neighbours, rings)
    clustering = 2 * triangles / np.maximum(degrees * (degrees - 1), 1)
    columns = [np.log1p(degrees), np.log1p(triangles), clustering, rings[:, None] == RING_SIZES]
    return np.column_stack(columns).astype(np.float32)


def prepare(graphs: Sequence[Graph], task: Task) -> Arrays:
    """`structure_of`, as a method's `prepare` gives it."""
    parts = []
    for start in range(0, len(graphs), _BETWEEN_REPORTS):
        task.stop_if_asked()
        parts.append(structure_of(list(graphs[start : start + _BETWEEN_REPORTS])))
        task.progress(min((start + _BETWEEN_REPORTS) / len(graphs), 1))
    return {"structure": np.concatenate(parts)}
