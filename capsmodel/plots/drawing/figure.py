"""A graph laid out: all of a drawing that does not depend on the shading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.plots.drawing import molecules
from capsmodel.plots.drawing.positions import central_part, on_a_circle, positions

MAX_NODES = 3000  # of a larger graph, half as many are drawn
MAX_TILE_NODES = 500  # the same for a thumbnail
_EDGES_PER_NODE = 6  # the allowance of edges, for each node that may be drawn
_STRONGEST_PER_NODE, _STRONGEST = 3, 45  # weighted edges that can be told apart, for each node and at the least
_CIRCLE = range(4, 401)  # numbers of nodes


@dataclass(frozen=True, eq=False)
class Formula:
    """A molecule as a chemist draws it."""

    symbols: list[str]
    bonds: Array  # (S, 2, 2): the ends of each stroke
    stubs: Array  # the same for the bonds that lead out of a fragment


@dataclass(frozen=True, eq=False)
class Figure:
    graph: Graph
    nodes: Array  # those that are drawn; `part` and `points` follow their order
    part: Graph  # those nodes, with the edges that are drawn
    points: Array  # (n, 2)
    formula: Formula | None = None
    is_circle: bool = False
    omission: str = ""  # a sentence on what is not drawn


def lay_out(
    graph: Graph, importance: Array | None = None, max_nodes: int = MAX_NODES, names: Sequence[str] = ()
) -> Figure:
    """`importance` (N,) decides which part of a large graph is drawn.

    `names` are the nodes that a dataset's graphs share. Each then has the same place in all of them, on a circle.
    """
    whole = graph.num_nodes <= max_nodes
    nodes = np.arange(graph.num_nodes) if whole else central_part(graph, max_nodes // 2, importance)
    part = _thinned(graph if whole else graph.subgraph(nodes), max_nodes)
    if whole and (circle := _circle(graph, names)) is not None:
        return _figure(graph, nodes, part, circle, is_circle=True)
    return _figure(graph, nodes, part, _positions(part.num_nodes, part.edges.tobytes(), part.edge_labels))


def lay_out_like(graph: Graph, kept: Array, original: Figure) -> Figure:
    """An edited graph, whose nodes were `kept` of the original's, with every node where it was."""
    _, nodes, rows = np.intersect1d(kept, original.nodes, return_indices=True)
    return _figure(graph, nodes, _thinned(graph.subgraph(nodes), MAX_NODES), original.points[rows], original.is_circle)


def lay_out_part(graph: Graph, nodes: ArrayLike, names: Sequence[str] = ()) -> Figure:
    """A fragment as it lies in the drawing of the whole graph. Shadings and rings use the whole graph's numbers."""
    nodes = np.unique(nodes)
    if graph.num_nodes > MAX_TILE_NODES:
        alone = lay_out(graph.subgraph(nodes), max_nodes=MAX_TILE_NODES)
        return replace(alone, graph=graph, nodes=nodes[alone.nodes])
    whole = lay_out(graph, names=names)
    if formula := whole.formula:
        strokes, edges = molecules.strokes(graph, whole.points, formula.symbols)
        inside = np.isin(graph.edges[edges], nodes)
        cut = inside.sum(axis=1) == 1
        near = np.where(inside[cut, :1], strokes[cut, 0], strokes[cut, 1])
        stubs = np.stack([near, strokes[cut].mean(axis=1)], axis=1)
        formula = Formula([formula.symbols[node] for node in nodes], strokes[inside.all(axis=1)], stubs)
    part = _thinned(graph.subgraph(nodes), MAX_TILE_NODES)
    return Figure(graph, nodes, part, whole.points[nodes], formula, whole.is_circle)


def node_name(graph: Graph, node: int) -> str:
    """Such as "node 4 (N)"."""
    name, label = graph.ids[node] if graph.ids else str(node), graph.labels[node] if graph.labels else ""
    return f"node {name} ({label})" if label not in ("", name) else f"node {name}"


def _circle(graph: Graph, names: Sequence[str]) -> Array | None:
    """Places by name: where names are shared or are the labels, and where a full matrix gives no shape."""
    ids = graph.node_ids
    is_dense = graph.weights is not None and graph.num_edges > graph.num_nodes * (graph.num_nodes - 1) / 4
    everyone = list(dict.fromkeys([*names, *ids]))
    if not (names or is_dense or graph.labels == ids) or len(everyone) not in _CIRCLE or molecules.is_molecule(graph):
        return None
    places = dict(zip(everyone, on_a_circle(everyone), strict=True))
    return np.array([places[name] for name in ids]) if len(set(ids)) == len(ids) else None


def _thinned(graph: Graph, max_nodes: int) -> Graph:
    most = max_nodes * _EDGES_PER_NODE
    if graph.weights is not None:
        most = min(most, max(_STRONGEST, _STRONGEST_PER_NODE * graph.num_nodes))
    if graph.num_edges <= most:
        return graph
    order = np.random.default_rng(0).permutation(graph.num_edges)
    if graph.weights is not None:
        order = order[np.argsort(-np.abs(graph.weights[order]).max(axis=1), kind="stable")]
    return graph.with_edges(np.sort(order[:most]))


@lru_cache(maxsize=512)
def _positions(nodes: int, edges: bytes, edge_labels: tuple[str, ...] | None) -> Array:
    return positions(Graph(nodes, np.frombuffer(edges, np.int32).reshape(-1, 2), edge_labels=edge_labels))


def _figure(graph: Graph, nodes: Array, part: Graph, points: Array, is_circle: bool = False) -> Figure:
    formula = None
    if molecules.is_molecule(part):
        symbols = molecules.symbols(part)
        formula = Formula(symbols, molecules.strokes(part, points, symbols)[0], np.empty((0, 2, 2)))
    return Figure(graph, nodes, part, points, formula, is_circle, _omission(graph, part))


def _omission(graph: Graph, part: Graph) -> str:
    edges = f"{part.num_edges:,} of {graph.num_edges:,} edges"
    if part.num_nodes < graph.num_nodes:
        nodes = f"{part.num_nodes:,} of {graph.num_nodes:,} nodes"
        return f"Too large to draw whole: showing {nodes} and {edges}, around the nodes that matter most."
    if part.num_edges < graph.num_edges:
        return f"Showing {'a sample of' if graph.weights is None else 'the strongest'} {edges}."
    return ""
