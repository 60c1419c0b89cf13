"""A new graph in the vocabulary of a dataset, and whether a model of that dataset can judge it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.edge_labels import Habits
from capsmodel.data.elements import ELEMENTS, labels_of
from capsmodel.data.graph import BONDS, Graph
from capsmodel.data.oddities import FAR
from capsmodel.data.readers import Options
from capsmodel.data.readers.text import listed
from capsmodel.data.uniform import with_ways

LEEWAY = 1.2  # how far size and density may lie outside the dataset's range without a warning
KNOWN_SHARE = 0.5  # with fewer of its nodes bearing a known label, a graph gets no verdict
HABIT_EDGES = 50_000  # about so many of the dataset's edges show how such edges are labelled
_BOND_ORDERS = dict(zip(("1", "2", "3", "1.5"), BONDS, strict=True))
_NUMBERS = {"attributes": "A node attribute", "weights": "An edge weight", "edge_attributes": "An edge attribute"}


def options_for(dataset: Dataset, options: Options | None = None) -> Options:
    """The options under which a file is read as the dataset was. A label or weight in `options` still wins."""
    expected = frozenset(dataset.columns.vocabulary("labels"))
    return replace(options or Options(), expected_labels=expected).following(dataset.recipe)


@dataclass(frozen=True, eq=False)
class Match:
    graph: Graph
    warnings: tuple[str, ...]
    objection: str | None  # why the model cannot judge the graph


class Matcher:
    """`known` are the labels that the model was trained on: by default, all of the dataset's."""

    def __init__(self, dataset: Dataset, known: Collection[str] | None = None) -> None:
        self.dataset, self.labels = dataset, dataset.columns.vocabulary("labels")
        self.known = self.labels if known is None else self.labels & set(known)
        self.edge_labels = dataset.columns.vocabulary("edge_labels")
        self.of_atoms = dataset.node_kind.endswith("atoms")
        self.spellings = {label.casefold(): label for label in sorted(ELEMENTS if self.of_atoms else self.labels)}
        nodes, edges = dataset.columns.nodes, dataset.columns.edges
        self.sizes, self.densest = (nodes.min(), nodes.max()), (2 * edges / nodes).max()

    def match(self, graph: Graph) -> Match:
        warnings: list[str] = []
        for step in (
            self._labels,
            self._hydrogens,
            self._attributes,
            self._chemistry,
            self._edge_labels,
            self._ways,
            self._edge_attributes,
        ):
            graph, warning = step(graph)
            warnings += filter(None, [warning])
        if objection := self._objection(graph):
            return Match(graph, (f"No verdict. {objection}",), objection)
        return Match(graph, (*warnings, *self._doubts(graph)), None)

    def _labels(self, graph: Graph) -> tuple[Graph, str | None]:
        name, codes, present = self.dataset.name, self.dataset.label_codes, labels_of([graph])
        if not self.labels:
            warning = f"{name} has no node labels, so the graph's are ignored and only its structure counts."
            return replace(graph, labels=None), warning if present else None
        if graph.labels is None or present <= self.labels:
            return graph, None
        if codes and not present & self.labels and all(label.isdecimal() for label in present):
            new = {label: codes[label] for label in sorted(present) if label in codes}
            how = f"as the codes of {name}"
        else:
            strange = sorted(present - self.labels)
            new = {label: known for label in strange if (known := self.spellings.get(label.casefold(), label)) != label}
            how = "without regard to case"
        warning = f"Labels were read {how}: {listed([f'{old} as {new[old]}' for old in new], 8)}."
        return replace(graph, labels=tuple(new.get(label, label) for label in graph.labels)), warning if new else None

    def _hydrogens(self, graph: Graph) -> tuple[Graph, str | None]:
        kind, labels = self.dataset.node_kind, graph.labels or ()
        if kind == "heavy atoms" and {"H"} < set(labels):
            return graph.subgraph([node for node, label in enumerate(labels) if label != "H"]), None
        if kind != "all atoms" or "H" in labels:
            return graph, None
        if graph.atoms is None:
            return graph, f"Hydrogens are nodes in {self.dataset.name}, and this graph has none. Give SMILES or SDF."
        owners = np.repeat(np.arange(graph.num_nodes), graph.atoms[:, 2])
        pairs = np.concatenate([graph.edges, np.column_stack([owners, graph.num_nodes + np.arange(len(owners))])])
        bonds = graph.edge_labels and (*graph.edge_labels, *["single"] * len(owners))
        labels = (*labels, *["H"] * len(owners))
        return Graph.from_pairs(len(labels), pairs, bonds or None, name=graph.name, labels=labels), None

    @cached_property
    def _usual(self) -> dict[str, Array]:
        """The least, mean and largest of each column of the numbers that the dataset's graphs carry."""
        arrays = self.dataset.columns.arrays
        joined = {part: _numbers(arrays, part) for part in _NUMBERS}
        return {part: np.stack([v.min(axis=0), v.mean(axis=0), v.max(axis=0)]) for part, v in joined.items() if v.size}

    def _attributes(self, graph: Graph) -> tuple[Graph, str | None]:
        if not (width := self.dataset.statistics.attributes):
            return graph if graph.attributes is None else replace(graph, attributes=None), None
        if graph.attributes is not None and graph.attributes.shape[1] == width:
            return graph, None
        names = listed(list(self.dataset.attribute_names), 3) or width
        warning = f"The node attributes of {self.dataset.name} ({names}) are missing, so their averages stand in."
        return replace(graph, attributes=np.tile(self._usual["attributes"][1], (graph.num_nodes, 1))), warning

    def _chemistry(self, graph: Graph) -> tuple[Graph, str | None]:
        if not self.dataset.statistics.molecules or graph.atoms is not None:
            return graph, None
        return graph, "The model also reads aromaticity, charges and hydrogen counts, which only SMILES and SDF give."

    @cached_property
    def _habits(self) -> Habits:
        return Habits(self.dataset.graphs[:: 1 + self.dataset.statistics.edges // HABIT_EDGES])

    def _edge_labels(self, graph: Graph) -> tuple[Graph, str | None]:
        own, known, name = graph.edge_labels or (), self.edge_labels, self.dataset.name
        if not known or not graph.num_edges or graph.atoms is not None or (own and known.issuperset(own)):
            return graph, None
        spellings = _BOND_ORDERS if known <= set(BONDS) else {}
        spellings = spellings | {label.casefold(): label for label in sorted(known)}
        new = {
            label: spellings[label.casefold()] for label in sorted(set(own) - known) if label.casefold() in spellings
        }
        if new or not known.isdisjoint(own):
            warning = f"Edge labels were read as those of {name}: {listed([f'{old} as {new[old]}' for old in new], 8)}."
            return replace(graph, edge_labels=tuple(new.get(label, label) for label in own)), warning if new else None
        found = f"others ({listed(sorted(set(own)))})" if any(own) else "none"
        warning = f"The edges of {name} have labels ({listed(sorted(known))}), and these have {found}"
        guessed = replace(graph, edge_labels=self._habits.guess(graph))
        return guessed, f"{warning}, so the likeliest stand in." if len(known) > 1 else None

    def _ways(self, graph: Graph) -> tuple[Graph, str | None]:
        facts, name = self.dataset.statistics, self.dataset.name
        matched = with_ways(graph, facts.weighted, facts.directed)
        if matched.weights is not None and graph.weights is None and graph.num_edges:
            warning = f"The edges of {name} have weights and these have none, so the average weight stands in."
            return replace(matched, weights=matched.weights * self._usual["weights"][1]), warning
        if facts.directed and graph.arcs is None:
            return matched, f"The edges of {name} have a direction and these have none, so each runs both ways."
        return matched, None

    def _edge_attributes(self, graph: Graph) -> tuple[Graph, str | None]:
        if not (width := self.dataset.statistics.edge_attributes):
            return graph if graph.edge_attributes is None else replace(graph, edge_attributes=None), None
        if graph.edge_attributes is not None and graph.edge_attributes.shape[1] == width:
            return graph, None
        names = listed(list(self.dataset.recipe.edge_attributes), 3) or width
        warning = f"The edge attributes of {self.dataset.name} ({names}) are missing, so their averages stand in."
        return replace(graph, edge_attributes=np.tile(self._usual["edge_attributes"][1], (graph.num_edges, 1))), warning

    def _objection(self, graph: Graph) -> str | None:
        labels, name = graph.labels or (), self.dataset.name
        if len(self.labels) < 2 or sum(label in self.known for label in labels) >= KNOWN_SHARE * graph.num_nodes:
            return None
        if self.of_atoms:
            model = f"The model learned from the molecules of {name}, where every node is a chemical element"
        elif self.dataset.node_kind == "codes":
            model = f"The model learned from {name}, whose node labels are undocumented codes"
        else:
            model = f"The model learned from {name}, whose nodes have the labels {listed(sorted(self.known))}"
        if strange := sorted(set(labels) - self.known - {""}):
            return f"{model}. Most nodes here have no label that it has seen: they have {listed(strange)}."
        return f"{model}. {'Most' if any(labels) else 'The'} nodes here have no labels."

    def _doubts(self, graph: Graph) -> Iterator[str]:
        name, labels = self.dataset.name, graph.labels or ("",) * graph.num_nodes
        if self.dataset.node_kind == "codes":
            yield f"The node labels of {name} are undocumented codes. The verdict holds only if the file uses the same."
        if unseen := sorted(set(labels) - self.known - {""}):
            yield f"Labels never seen in training: {listed(unseen)}."
        if self.labels and "" in labels:
            yield f"{labels.count(''):,} of the {graph.num_nodes:,} nodes have no label."
        unseen = sorted(set(graph.edge_labels or ()) - self.edge_labels - {""})
        if unseen and len(self.edge_labels) > 1:
            yield f"Edge labels never seen in training: {listed(unseen)}."
        shared = self.dataset.node_names
        if shared and (strange := sorted(set(graph.node_ids).difference(shared))):
            yield (
                f"The graphs of {name} share their nodes ({listed(list(shared), 3)}). A model that goes by those "
                f"names cannot place {len(strange):,} of the {graph.num_nodes:,} here: {listed(strange, 3)}."
            )
        for part, usual in self._usual.items():
            if (values := _numbers(vars(graph), part)).size:
                low, mean, high = usual.astype(np.float64)
                if (far := (np.abs(values - mean) > FAR * (high - low)) & (high > low)).any():
                    yield f"{_NUMBERS[part]} is {values[far][0]:g}, far outside those of {name}."
        if not self.sizes[0] / LEEWAY <= graph.num_nodes <= self.sizes[1] * LEEWAY:
            sizes = f"{graph.num_nodes:,} nodes, against {self.sizes[0]:,} to {self.sizes[1]:,}"
            yield f"The graph is unlike those of {name} in size: {sizes}."
        if (degree := 2 * graph.num_edges / graph.num_nodes) > LEEWAY * self.densest:
            yield f"The graph is denser than any of {name}: mean degree {degree:.1f}, against {self.densest:.1f}."


def _numbers(parts: Mapping[str, Any], part: str) -> Array:
    """Of one graph's parts or a dataset's columns: a row for each node or edge, or for each way that has a weight."""
    if (values := parts.get(part)) is None:
        return np.empty((0, 0))
    arcs = parts.get("arcs")
    return values if part != "weights" else (values[:, 0] if arcs is None else values[arcs])[:, None]
