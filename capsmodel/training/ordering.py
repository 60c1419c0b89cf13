"""Orders of a graph's nodes that do not depend on how the input numbered them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import igraph
import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.training.centrality import betweenness

Ordering: TypeAlias = Literal["betweenness", "canonical"]

MAX_NODES = 20_000
MAX_BETWEENNESS_WORK = 10**9  # nodes × edges: about half a minute
_SMALL = 50  # BLISS is quick up to this many nodes, however symmetric they are
_FOLDING_ROUNDS = 12


def check_size(nodes: int, edges: int, ordering: Ordering) -> None:
    """Refuse a graph whose ranking would take minutes."""
    limits.check(nodes, MAX_NODES, "nodes in one graph for a patch model")
    if ordering == "betweenness":
        limits.check(nodes * edges, MAX_BETWEENNESS_WORK, "nodes × edges in one graph for the betweenness ordering")


def rank_nodes(graph: Graph, ordering: Ordering, details: bool = False) -> Array:
    """The nodes, first rank first. Any numbering of a graph gives the same graph when renumbered in this order.

    "Same" covers edges and labels, and with `details` also attributes, atom details and each atom's bonds.
    """
    check_size(graph.num_nodes, graph.num_edges, ordering)
    colours = _detailed_colours(graph) if details else graph.labels or [""] * graph.num_nodes
    order = np.array(_canonical_order(igraph.Graph(graph.num_nodes, graph.edges), colours, _FOLDING_ROUNDS))
    if ordering == "canonical":
        return order
    # On the canonical form even the rounding errors are the same for every numbering.
    form = Graph.from_pairs(graph.num_nodes, np.argsort(order)[graph.edges])
    centrality = np.round(betweenness(form), 6)
    return order[np.argsort(-centrality, kind="stable")]


def _detailed_colours(graph: Graph) -> Sequence[Any]:
    columns = [map(tuple, table.tolist()) for table in (graph.attributes, graph.atoms) if table is not None]
    bonds: list[list[str]] = [[] for _ in range(graph.num_nodes)]
    if graph.atoms is not None and graph.edge_labels:
        for ends, bond in zip(graph.edges.tolist(), graph.edge_labels, strict=True):
            for atom in ends:
                bonds[atom].append(bond)
    return list(zip(graph.labels or [""] * graph.num_nodes, *columns, map(tuple, map(sorted, bonds)), strict=True))


def _canonical_order(network: igraph.Graph, colours: Sequence[Any], rounds: int) -> list[int]:
    """BLISS's order. Twins and leaves, which make its search cubic, are first folded into one node's colour."""
    code_of = {colour: code for code, colour in enumerate(sorted(set(colours)))}
    codes = [code_of[colour] for colour in colours]
    groups = _foldable(network.get_adjlist(), codes) if rounds and len(codes) > _SMALL else None
    if groups is None:
        # Since igraph 1.0 this lists the old node of each new position, whatever its docstring says.
        return network.canonical_permutation(color=codes)
    folded = network.induced_subgraph([group[0] for group in groups])
    folded_colours = [tuple(codes[node] for node in group) for group in groups]
    return [node for index in _canonical_order(folded, folded_colours, rounds - 1) for node in groups[index]]


def _foldable(neighbours: list[list[int]], codes: list[int]) -> list[list[int]] | None:
    """Groups that their first node can stand for: twins (apart, else adjacent), or else a node and its leaves."""
    for adjacent in (False, True):
        twins = defaultdict(list)
        for node, near in enumerate(neighbours):
            twins[codes[node], frozenset([*near, node] if adjacent else near)].append(node)
        if len(twins) < len(codes):
            return list(twins.values())
    leaves = {node for node, near in enumerate(neighbours) if len(near) == 1 and len(neighbours[near[0]]) > 1}
    if not leaves:
        return None
    stems = [node for node in range(len(codes)) if node not in leaves]
    return [[stem, *sorted(leaves.intersection(neighbours[stem]), key=codes.__getitem__)] for stem in stems]
