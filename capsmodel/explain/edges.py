"""What each edge does to the scores, found by scoring the graph once more without what that edge says."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.explain.editing import parted, reweighted
from capsmodel.explain.maps import sample
from capsmodel.training.trace import Model

ALWAYS = 0.9  # the share of graphs from which a connection counts as always there
REFERENCE_GRAPHS = 200
WORK = 10_000_000  # nodes and edges scored for one graph, which is its size for each of its edges
FEWEST = 20
_AT_ONCE = 200_000


@dataclass(frozen=True)
class Usual:
    """The mean weights of connections that the training graphs always have.

    A model has never seen such a connection missing, so its effect is measured against this weight instead.
    """

    by_ends: Mapping[tuple[str, str], float]  # where the graphs share named nodes
    of_any: float | None  # where they do not, and join all pairs

    @classmethod
    def of(cls, graphs: Sequence[Graph], named: bool) -> Self:
        chosen = (graphs[place] for place in sample(np.arange(len(graphs)), REFERENCE_GRAPHS).tolist())
        graphs = [graph for graph in chosen if graph.weights is not None]
        if not named:
            weights = np.concatenate([[], *(ways(graph, both=True)[1] for graph in graphs)])
            full = len(weights) >= ALWAYS * sum(graph.num_nodes * (graph.num_nodes - 1) for graph in graphs) > 0
            return cls({}, float(weights.mean()) if full else None)
        seen = defaultdict(list)
        for graph in graphs:
            ids, (ends, weights) = graph.node_ids, ways(graph, both=True)
            for (source, target), weight in zip(ends.tolist(), weights.tolist(), strict=True):
                seen[ids[source], ids[target]].append(weight)
        return cls(
            {ends: sum(each) / len(each) for ends, each in seen.items() if len(each) >= ALWAYS * len(graphs)}, None
        )

    def of_ways(self, graph: Graph) -> Array:
        """For each of the graph's `ways`; NaN where there is none."""
        ids, (ends, weights) = graph.node_ids, ways(graph)
        means = np.array([self.by_ends.get((ids[a], ids[b]), self.of_any) for a, b in ends.tolist()], dtype=float)
        return np.where(np.isnan(weights), np.nan, means)


@dataclass(frozen=True, eq=False)
class EdgeEffects:
    """A row for each edge, or in a directed graph for each way. Effects overlap, so they do not add up to a score."""

    ends: Array  # (L, 2): source and target
    weights: Array  # (L,); NaN in a graph without weights
    usual: Array  # (L,): the weight that each was compared with; NaN where the edge was taken out
    effects: Array  # (L, K): the scores, less those of the changed graph
    omitted: int  # edges that a large graph leaves no time for: those whose weights are least unusual


def has_edge_effects(graph: Graph, named: bool) -> bool:
    """Elsewhere an edge says nothing that its nodes' contributions do not."""
    return graph.num_edges > 0 and (named or graph.weights is not None)


def edge_effects(model: Model, graph: Graph, usual: Usual, rows: Array | None = None) -> EdgeEffects:
    """`rows` are positions among the graph's `ways`. By default all, or as many as there is time for."""
    (ends, weights), means, size = ways(graph), usual.of_ways(graph), graph.num_nodes + graph.num_edges
    if rows is None:
        oddest = np.argsort(-np.abs(np.nan_to_num(weights) - np.nan_to_num(means)), kind="stable")
        rows = np.sort(oddest[: max(FEWEST, WORK // size)])
    plain = replace(graph, smiles=None)

    def changed(row: int) -> Graph:
        source, target = ends[row]
        return parted(plain, source, target) if np.isnan(means[row]) else reweighted(plain, source, target, means[row])

    own, step = model.answer([graph]).scores, 1 + _AT_ONCE // size
    parts = [model.answer([changed(row) for row in rows[at : at + step]]).scores for at in range(0, len(rows), step)]
    effects = own - np.concatenate(parts or [own[:0]])
    return EdgeEffects(ends[rows], weights[rows], means[rows], effects, len(ends) - len(rows))


def ways(graph: Graph, both: bool = False) -> tuple[Array, Array]:
    """Sources and targets (L, 2), with their weights. An undirected edge is listed once, unless `both`."""
    exists = np.tile([True, both], (graph.num_edges, 1)) if graph.arcs is None else graph.arcs
    weights = np.full(exists.shape, np.nan) if graph.weights is None else graph.weights
    return np.stack([graph.edges, graph.edges[:, ::-1]], axis=1)[exists], weights[exists].astype(float)
