"""Receptive fields of fixed size around ranked nodes (Niepert et al. 2016; Mallea et al. 2019, Algorithm 1).

Axes: B graphs, w patches of a graph, k slots of a patch. Importing this does not import torch.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numba
import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.training.ordering import Ordering, check_size, rank_nodes


@dataclass(frozen=True, eq=False)
class Patches:
    """A patch for every node of many graphs, in rank order, so that any w can be cut from it later.

    `vars(patches)` is what a method's `prepare` returns, and `Patches(**prepared)` undoes that.
    """

    nodes: Array  # (all nodes, k) int32: nodes of the patch's own graph, its centre first; -1 for padding
    starts: Array  # (B + 1,): where each graph's rows begin

    @classmethod
    def build(
        cls,
        graphs: Sequence[Graph],
        ordering: Ordering,
        size: int,
        details: bool = False,
        report: Callable[[float], None] = lambda done: None,
    ) -> "Patches":
        """`details` is that of `rank_nodes`. `report` gets the share done after each graph, and may raise to stop."""
        for graph in graphs:
            check_size(graph.num_nodes, graph.num_edges, ordering)
        starts = np.cumsum([0, *(graph.num_nodes for graph in graphs)])
        nodes = np.empty((starts[-1], size), dtype=np.int32)
        for graph, start, end in zip(graphs, starts[:-1], starts[1:], strict=True):
            order = rank_nodes(graph, ordering, details)
            ranks = _gather(np.argsort(order)[graph.edges], graph.num_nodes, size)
            nodes[start:end] = np.append(order, -1)[ranks]
            report(float(end / starts[-1]))
        return cls(nodes, starts)

    def mean_size(self, graphs: Array, times: float = 1.0) -> int:
        """The default w: the mean number of nodes of `graphs`, rounded up."""
        return math.ceil(times * np.diff(self.starts)[graphs].mean())

    def cut(self, graphs: Array, width: int) -> Array:
        """The nodes (B, w, k) of the first `width` patches of `graphs`, with -1 for padding.

        Nodes are numbered across all graphs: they index one table of node values, whose last row can be the padding.
        """
        first = self.starts[graphs, None]
        rows = first + np.arange(width)
        real = rows < self.starts[graphs + 1, None]
        nodes = self.nodes[np.where(real, rows, first)]
        return np.where(real[..., None] & (nodes >= 0), nodes + first[..., None], -1)


@numba.njit(cache=True, nogil=True)
def _gather(edges: Array, count: int, size: int) -> Array:
    """Each node's nearest nodes, by hops and then by number, which is the rank here. `count` is the padding."""
    # Only a node's k first neighbours can enter a patch through it, so a hub costs no more than any other node.
    nearest = np.full((count, size), count)
    for edge in edges:
        for side in range(2):
            _insert(nearest[edge[side]], edge[1 - side])
    patches = np.full((count, size), count)
    for centre, patch in enumerate(patches):
        patch[0] = centre
        begin, end = 0, 1  # the nodes of the last hop
        while begin < end < size:
            for node in patch[begin:end]:
                for neighbour in nearest[node]:
                    if neighbour < patch[-1] and neighbour not in patch:
                        _insert(patch[end:], neighbour)
            begin, end = end, (patch < count).sum()
    return patches


@numba.njit(cache=True, nogil=True)
def _insert(row: Array, value: int) -> None:
    """Put `value` into an ascending row, pushing out the largest."""
    for slot in range(len(row)):
        if value < row[slot]:
            row[slot], value = value, row[slot]
