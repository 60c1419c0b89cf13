"""Graphs that all carry the same things, as those of a dataset must."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from capsmodel.data.elements import labels_of
from capsmodel.data.graph import Graph
from capsmodel.data.readers.text import listed
from capsmodel.data.recipe import Recipe
from capsmodel.errors import InputError


def with_ways(graph: Graph, weighted: bool, directed: bool) -> Graph:
    """The graph with or without weights and direction. An edge weighs 1 and runs both ways unless it says otherwise."""
    if (weighted, directed) == (graph.weights is not None, graph.arcs is not None):
        return graph
    arcs = np.ones((graph.num_edges, 2), bool) if graph.arcs is None else graph.arcs
    weights = arcs.astype(np.float32) if graph.weights is None else graph.weights
    if not directed:
        weights = (weights.sum(axis=1) / arcs.sum(axis=1)).astype(np.float32)[:, None].repeat(2, axis=1)
    return replace(graph, arcs=arcs if directed else None, weights=weights if weighted else None)


def uniform(graphs: Sequence[Graph], recipe: Recipe) -> tuple[Graph, ...]:
    """Missing labels become empty ones. Missing attributes are refused."""
    for noun, part, names in (
        ("node", "attributes", recipe.attributes),
        ("edge", "edge_attributes", recipe.edge_attributes),
    ):
        widths = (0 if (values := getattr(graph, part)) is None else values.shape[1] for graph in graphs)
        if odd := [graphs[k].name or f"graph {k}" for k, width in enumerate(widths) if width != len(names)]:
            wanted = listed(list(names)) or "none"
            raise InputError(
                f"Every {noun} needs a number for the same attributes ({wanted}). These differ: {listed(odd)}."
            )
    labelled = bool(labels_of(graphs))
    weighted, directed = (any(getattr(graph, part) is not None for graph in graphs) for part in ("weights", "arcs"))

    def finish(graph: Graph) -> Graph:
        labels = (graph.labels or ("",) * graph.num_nodes) if labelled else None
        return with_ways(graph if labels is graph.labels else replace(graph, labels=labels), weighted, directed)

    return tuple(map(finish, graphs))
