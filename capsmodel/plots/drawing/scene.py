"""A drawing as plain data, for `assets/scene.js` to paint in the colours of the theme."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.plots import palette
from capsmodel.plots.drawing import molecules
from capsmodel.plots.drawing.positions import central_part, positions
from capsmodel.plots.drawing.shading import Shading

MAX_NODES = 3000  # of a larger graph, half as many are drawn
_EDGES_PER_NODE = 6  # the allowance of edges, for each node that may be drawn
_UNIT = 40  # pixels between neighbours
_ELEMENT_COLOURS = {"N": "#3f6ff0", "O": "#e5383b", "S": "#b89400", "P": "#e07b00", "Br": "#b5562f", "I": "#a24bc4"}
_ELEMENT_COLOURS |= {"F": "#1fa37a", "Cl": "#2fa336", "H": palette.MUTED}


@dataclass(frozen=True, eq=False)
class Figure:
    """A graph laid out: all of a drawing that does not depend on the shading."""

    graph: Graph
    nodes: Array  # those that are drawn; the other arrays follow their order
    points: Array  # (n, 2)
    edges: Array  # (e, 2) rows of `points`
    strokes: str  # an SVG path of the edges or bonds
    texts: list[str]
    is_molecule: bool

    @property
    def omission(self) -> str:
        """A sentence on what is not drawn, if anything."""
        graph = self.graph
        if (len(self.nodes), len(self.edges)) == (graph.num_nodes, graph.num_edges):
            return ""
        return (
            f"Too large to draw whole: showing {len(self.nodes):,} of {graph.num_nodes:,} nodes and "
            f"{len(self.edges):,} of {graph.num_edges:,} edges, around the nodes that matter most."
        )


def lay_out(graph: Graph, importance: Array | None = None, max_nodes: int = MAX_NODES) -> Figure:
    """`importance` (N,) decides which part of a large graph is drawn."""
    whole = graph.num_nodes <= max_nodes
    nodes = np.arange(graph.num_nodes) if whole else central_part(graph, max_nodes // 2, importance)
    part = _thinned(graph if whole else graph.subgraph(nodes), max_nodes)
    return _figure(graph, part, nodes, _positions(part.num_nodes, part.edges.tobytes(), part.edge_labels))


def lay_out_like(graph: Graph, kept: Array, original: Figure) -> Figure:
    """An edited graph, whose nodes were `kept` of the original's, with every node where it was."""
    _, nodes, rows = np.intersect1d(kept, original.nodes, return_indices=True)
    return _figure(graph, _thinned(graph.subgraph(nodes), MAX_NODES), nodes, original.points[rows])


def node_name(graph: Graph, node: int) -> str:
    """Such as "node 4 (N)"."""
    name = f"node {graph.ids[node] if graph.ids else node}"
    return f"{name} ({graph.labels[node]})" if graph.labels and graph.labels[node] else name


def _thinned(graph: Graph, max_nodes: int) -> Graph:
    if graph.num_edges <= max_nodes * _EDGES_PER_NODE:
        return graph
    kept = np.random.default_rng(0).choice(graph.num_edges, max_nodes * _EDGES_PER_NODE, replace=False)
    return Graph.from_pairs(graph.num_nodes, graph.edges[kept], labels=graph.labels)


@lru_cache(maxsize=512)
def _positions(nodes: int, edges: bytes, edge_labels: tuple[str, ...] | None) -> Array:
    return positions(Graph(nodes, np.frombuffer(edges, np.int32).reshape(-1, 2), edge_labels=edge_labels))


def _figure(graph: Graph, part: Graph, nodes: Array, points: Array) -> Figure:
    is_molecule = molecules.is_molecule(part)
    if is_molecule:
        texts = molecules.symbols(part)
        ends = molecules.strokes(part, points, texts)
    else:
        texts = [label if len(label) <= 3 else f"{label[:2]}…" for label in part.labels or [""] * len(nodes)]
        ends = points[part.edges]
    path = "".join(f"M{a} {b}L{c} {d}" for a, b, c, d in (ends.reshape(-1, 4) * _UNIT).round(1).tolist())
    return Figure(graph, nodes, points, part.edges, path, texts, is_molecule)


def scene(
    figure: Figure, shading: Shading | None = None, ringed: Collection[int] = (), unseen: Array | None = None
) -> dict[str, Any]:
    """`ringed` nodes are outlined, and those that are True in `unseen` (N,) are dashed and hollow."""
    graph, nodes = figure.graph, figure.nodes
    labels = [graph.labels[node] if graph.labels else "" for node in nodes]
    if shading:
        tones = shading.tones[nodes]
        tints = [shading.tint(node) for node in nodes]
        strengths, radii = np.abs(tones), 9 + (9 if figure.is_molecule else 7) * np.abs(tones) ** 0.7
    else:
        tints = [_label_colour(label) for label in labels]
        strengths, radii = np.full(len(nodes), 0.0 if figure.is_molecule else 0.7), np.full(len(nodes), 12)
    x, y = (figure.points * _UNIT).round(1).T.tolist()
    return {
        "molecule": figure.is_molecule,
        "strokes": figure.strokes,
        "edges": len(figure.edges),
        "x": x,
        "y": y,
        "radius": radii.astype(float).round(1).tolist(),
        "tint": tints,
        "strength": strengths.astype(float).round(2).tolist(),
        "text": figure.texts,
        "ink": [_ELEMENT_COLOURS.get(label) for label in labels] if figure.is_molecule else [],
        "ringed": np.flatnonzero(np.isin(nodes, list(ringed))).tolist(),
        "unseen": [] if unseen is None else np.flatnonzero(unseen[nodes]).tolist(),
        "legend": _legend(shading) if shading and shading.legend else None,
    }


def _label_colour(label: str) -> str:
    return palette.class_colour(sum(label.encode()) + 2) if label else palette.ACCENT


def _legend(shading: Shading) -> dict[str, Any]:
    low = shading.describe(-shading.limit if shading.opposite else shading.floor)
    ticks = [(0.0, low), (1.0, shading.describe(shading.limit))]
    if shading.opposite:
        ticks.append((0.5, "0"))
    elif shading.uniform:
        ticks.append(((shading.uniform - shading.floor) / (shading.limit - shading.floor), "uniform"))
    return {"title": shading.title, "colour": shading.colour, "opposite": shading.opposite, "ticks": ticks}
