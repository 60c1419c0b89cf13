"""Candidates where graphs share named nodes: each connection, and each node with its connections."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array

from capsmodel import progress
from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.explain import edges
from capsmodel.explain.patterns.places import FEWEST, Candidate, Parts, Places
from capsmodel.training.trace import Model

WORK = 20_000_000  # nodes and edges scored in all, which is a graph's size for each effect
EXAMINED = 20, 500  # the least and the most connections


def survey(graphs: Sequence[Graph], models: Sequence[Model], names: Sequence[str]) -> tuple[Parts, Places]:
    """A graph has a connection if it is there, or where it is always there, if it is stronger than usual.

    Each effect takes another pass over the graph, so only the connections that go most with the scores get one.
    """
    usual, directed = edges.Usual.of(graphs, named=True), any(graph.arcs is not None for graph in graphs)
    ways = [_ways(graph, usual, {name: place for place, name in enumerate(names)}, directed) for graph in graphs]
    keys, weights, held = map(np.concatenate, zip(*ways, strict=True))
    owners = np.repeat(np.arange(len(graphs)), [len(each[0]) for each in ways])
    pairs, columns = np.unique(keys, return_inverse=True)
    table = csc_array((weights, (owners, columns)), (len(graphs), len(pairs)))
    scores = np.concatenate([model.answer([graph]).scores for model, graph in zip(models, graphs, strict=True)])
    affordable = np.clip(2 * WORK // sum(graph.num_nodes + graph.num_edges for graph in graphs), *EXAMINED)
    common = np.flatnonzero(np.bincount(columns[held], minlength=len(pairs)) >= FEWEST)
    examined = common[np.argsort(-_relevance(table, scores)[common], kind="stable")[:affordable]]
    chosen = held & np.isin(columns, examined)

    starts, found = np.searchsorted(owners, np.arange(len(graphs) + 1)), []
    for place in progress.track(range(len(graphs)), "Changing one connection at a time"):
        rows = np.flatnonzero(chosen[starts[place] : starts[place + 1]])
        found.append(edges.edge_effects(models[place], graphs[place], usual, rows))
    parts = Parts(owners[chosen], np.concatenate([e.ends for e in found]), np.concatenate([e.effects for e in found]))

    def candidate(title: str, own: Array, *nodes: int) -> tuple[Candidate, Array]:
        example, named = int(parts.owners[own[0]]), tuple(names[node] for node in nodes)
        return Candidate(title, example, tuple(map(graphs[example].node_ids.index, named)), nodes=named), own

    candidates, ends = [], np.column_stack(np.divmod(pairs, len(names)))
    for column, (a, b) in zip(examined, ends[examined].tolist(), strict=True):
        title = f"{names[a]} {'→' if directed else '–'} {names[b]}"
        title += ", stronger than usual" * ((names[a], names[b]) in usual.by_ends)
        candidates.append(candidate(title, np.flatnonzero(columns[chosen] == column), a, b))
    for node in np.unique(ends[examined]).tolist():
        touching = (ends == node).any(axis=1)
        strength = table @ touching
        own = np.flatnonzero(touching[columns[chosen]] & (strength > np.median(strength))[parts.owners])
        if len(np.unique(parts.owners[own])) >= FEWEST:
            candidates.append(candidate(f"{names[node]}, better connected than usual", own, node))
    return parts, Places.of(dict(candidates), len(parts.owners), len(common) + len(names))


def _ways(graph: Graph, usual: edges.Usual, places: dict[str, int], directed: bool) -> tuple[Array, Array, Array]:
    """For each of the graph's ways: a number that is the same in all graphs, its weight, and whether it counts."""
    ends, weights = edges.ways(graph)
    named = np.array([places[name] for name in graph.node_ids], np.int64)[ends]
    first, second = (named if directed else np.sort(named, axis=1)).T
    return first * len(places) + second, np.nan_to_num(weights, nan=1), ~(weights <= usual.of_ways(graph))


def _relevance(table: csc_array, scores: Array) -> Array:
    """Each column's largest correlation with any score, up to a common factor."""
    spreads = np.sqrt(np.maximum(table.power(2).mean(axis=0) - table.mean(axis=0) ** 2, 1e-12))
    standard = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-12)
    return np.abs(table.T @ standard).max(axis=1) / spreads
