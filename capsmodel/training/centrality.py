"""Betweenness by Brandes's (2001) algorithm. igraph's holds the GIL, and would stop every page of the dashboard."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.nn.kernels.simd import kernel


def betweenness(graph: Graph) -> Array:
    """(N,): over all pairs of other nodes, the sum of the shares of their shortest paths that pass through a node."""
    ends = np.concatenate([graph.edges, graph.edges[:, ::-1]]).astype(np.int64)
    ends = ends[ends[:, 0].argsort(kind="stable")]
    return _from_every_source(np.searchsorted(ends[:, 0], np.arange(graph.num_nodes + 1)), ends[:, 1].copy()) / 2


@kernel()
def _from_every_source(row_ptr: Array, neighbours: Array) -> Array:
    nodes = len(row_ptr) - 1
    total, paths, owed = np.zeros(nodes), np.zeros(nodes), np.zeros(nodes)
    hops, order = np.full(nodes, -1), np.empty(nodes, np.int64)
    for source in range(nodes):
        order[0], hops[source], paths[source], visited, reached = source, 0, 1.0, 0, 1
        while visited < reached:
            node, visited = order[visited], visited + 1
            for entry in range(row_ptr[node], row_ptr[node + 1]):
                other = neighbours[entry]
                if hops[other] < 0:
                    order[reached], hops[other], paths[other], reached = other, hops[node] + 1, 0.0, reached + 1
                if hops[other] == hops[node] + 1:
                    paths[other] += paths[node]
        for place in range(reached - 1, 0, -1):
            node, onward = order[place], 0.0
            for entry in range(row_ptr[node], row_ptr[node + 1]):
                if hops[neighbours[entry]] == hops[node] + 1:
                    onward += owed[neighbours[entry]]
            total[node] += paths[node] * onward
            owed[node] = 1 / paths[node] + onward
        for place in range(reached):
            hops[order[place]] = -1
    return total
