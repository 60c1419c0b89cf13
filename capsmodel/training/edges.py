"""From what graphs say of their edges to the columns of `edge_attr`.

An edge has two rows, one for each of its ends as the receiver, in the order of `graph.edges.ravel()`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.training.scaling import filled, moments, standardised

MOST_LABELS = 16  # rarer labels than these count as unseen


def _ways(graph: Graph) -> Array:
    """(E, 2): whether each way exists. An undirected edge goes both ways."""
    return np.ones((graph.num_edges, 2), dtype=bool) if graph.arcs is None else graph.arcs


def _weights(graph: Graph, directed: bool) -> Array:
    """(E, 2), NaN for a way without a weight. For a model without direction, both ways have their mean."""
    weights, ways = filled(graph.weights, graph.num_edges, 2), _ways(graph)
    if directed:
        return np.where(ways, weights, np.nan)
    return np.repeat(weights.mean(axis=1, where=ways, keepdims=True), 2, axis=1)


def _by_receiver(values: Array) -> Array:
    """Values (E, 2) for each way to (2E, 2): that of the way in, and that of the way out."""
    return np.column_stack([values[:, ::-1].ravel(), values.ravel()])


@dataclass(frozen=True)
class EdgeVocabulary:
    """What the columns of an edge's input mean. The default has none."""

    directed: bool = False  # whether the way in exists, and the way out
    weighted: bool = False  # the weight; with direction, that of each way
    signed: bool = False  # whether it is negative, which standardising would blur
    labels: tuple[str, ...] = ()  # one-hot
    attributes: int = 0
    means: tuple[float, ...] = (0.0,)  # of the weights, and of each attribute
    scales: tuple[float, ...] = (1.0,)

    @classmethod
    def fit(cls, graphs: Sequence[Graph]) -> "EdgeVocabulary":
        """What is the same on all training edges gets no column."""
        directed = not all(_ways(graph).all() for graph in graphs) or any(
            graph.weights is not None and (graph.weights[:, 0] != graph.weights[:, 1]).any() for graph in graphs
        )
        tables = [_weights(graph, directed) for graph in graphs if graph.weights is not None]
        weights = np.concatenate([np.empty((0, 2)), *tables])
        weights = weights[np.isfinite(weights)]
        weighted = bool(weights.size and np.ptp(weights) > 0)
        counts = Counter(label for graph in graphs for label in graph.edge_labels or ())
        labels = sorted(counts.keys() - {""}, key=lambda label: (-counts[label], label)) if len(counts) > 1 else []
        width = next((graph.edge_attributes.shape[1] for graph in graphs if graph.edge_attributes is not None), 0)
        means, scales = np.hstack([moments(weights[:, None]), moments(_attributes(graphs, width))]).tolist()
        signed = weighted and bool(weights.min() < 0 < weights.max())
        return cls(directed, weighted, signed, tuple(sorted(labels[:MOST_LABELS])), width, tuple(means), tuple(scales))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "EdgeVocabulary":
        fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
        return cls(**fields)

    @property
    def columns(self) -> int:
        ways = 2 if self.directed else 1
        return 2 * self.directed + ways * (self.weighted + self.signed) + len(self.labels) + self.attributes

    def encode(self, graphs: Sequence[Graph]) -> Array:
        """(2 × all edges, columns). A missing weight or attribute is taken to be average."""
        parts = []
        if self.directed:
            parts.append(_by_receiver(np.concatenate([_ways(graph) for graph in graphs])))
        if self.weighted:
            weights = _by_receiver(np.concatenate([_weights(graph, self.directed) for graph in graphs]))
            weights = weights if self.directed else weights[:, :1]
            parts.append(standardised(weights, self.means[:1], self.scales[:1]))
            if self.signed:
                parts.append(weights < 0)
        if self.labels:
            column = {label: place for place, label in enumerate(self.labels)}
            codes = [column.get(label, -1) for graph in graphs for label in graph.edge_labels or [""] * graph.num_edges]
            parts.append(np.repeat(codes, 2)[:, None] == np.arange(len(column)))
        attributes = standardised(_attributes(graphs, self.attributes), self.means[1:], self.scales[1:])
        return np.hstack([*parts, np.repeat(attributes, 2, axis=0)], dtype=np.float32)


def _attributes(graphs: Sequence[Graph], width: int) -> Array:
    return np.concatenate([filled(graph.edge_attributes, graph.num_edges, width) for graph in graphs])
