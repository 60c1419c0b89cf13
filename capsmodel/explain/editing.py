"""What-if edits of a graph. They name nodes by their place in the unedited graph."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from rdkit import Chem

from capsmodel.arrays import Array
from capsmodel.data.graph import BONDS, Graph
from capsmodel.data.molecules import from_molecule, to_molecule
from capsmodel.errors import InputError


@dataclass(frozen=True)
class RemoveNode:
    node: int


@dataclass(frozen=True)
class Relabel:
    node: int
    label: str


@dataclass(frozen=True)
class Join:
    """Add an edge, or give one another weight. In a directed graph it runs from `node` to `other`."""

    node: int
    other: int
    weight: float | None = None  # None: the graph's mean weight, if it has weights


@dataclass(frozen=True)
class Part:
    """Remove an edge, or in a directed graph its way from `node` to `other`."""

    node: int
    other: int


@dataclass(frozen=True)
class SwitchOff:
    channel: int  # of the voting layer


Edit: TypeAlias = RemoveNode | Relabel | Join | Part | SwitchOff
_VERBS = {RemoveNode: "remove", Relabel: "relabel", Join: "join", Part: "part", SwitchOff: "off"}


def to_text(edit: Edit) -> str:
    """Such as "join 3 7"."""
    return " ".join([_VERBS[type(edit)], *(str(value) for value in astuple(edit) if value is not None)])


def from_text(text: str) -> Edit:
    with suppress(ValueError):
        match text.split(" "):
            case ["remove", node]:
                return RemoveNode(int(node))
            case ["relabel", node, *label] if label:
                return Relabel(int(node), " ".join(label))
            case ["join", node, other]:
                return Join(int(node), int(other))
            case ["join", node, other, weight] if abs(float(weight)) < 1e30:
                return Join(int(node), int(other), float(weight))
            case ["part", node, other]:
                return Part(int(node), int(other))
            case ["off", channel]:
                return SwitchOff(int(channel))
    raise InputError(f"{text[:60]!r} is not an edit.")


@dataclass(frozen=True, eq=False)
class Edited:
    graph: Graph
    kept: Array  # for each node of `graph`, its place in the unedited graph
    silenced: tuple[int, ...] = ()

    def place(self, node: int) -> int:
        """Where a node of the unedited graph is now."""
        if node not in self.kept.tolist():
            raise InputError(f"Node {node} has been removed, or was never there.")
        return int(np.searchsorted(self.kept, node))


def apply(graph: Graph, edits: Sequence[Edit]) -> Edited:
    """Make the edits in turn.

    A molecule stays one: a lost bond leaves hydrogens, a new bond is single and takes their place, a relabelled atom
    is neutral, a touched atom loses its stereochemistry, and aromaticity is worked out again. An edit that breaks a
    valence rule is refused. Weights, directions and attributes stay, and a new edge gets the graph's mean attributes.
    """
    state = Edited(graph, np.arange(graph.num_nodes))
    for edit in edits:
        if isinstance(edit, SwitchOff):
            state = replace(state, silenced=(*state.silenced, edit.channel))
            continue
        before, node = state.graph, state.place(edit.node)
        has_chemistry = before.atoms is not None and before.edge_labels is not None and "H" not in (before.labels or ())
        if has_chemistry:
            before = _with_alternating_bonds(before)
        kept, touched = state.kept, [edit.node]
        match edit:
            case RemoveNode():
                if before.num_nodes == 1:
                    raise InputError("The last node cannot be removed.")
                after, kept = before.subgraph(np.delete(np.arange(len(kept)), node)), np.delete(kept, node)
                touched = state.kept[before.edges[(before.edges == node).any(axis=1)]].ravel().tolist()
            case Relabel(label=label):
                after = _relabelled(before, node, label)
            case Join(other=other, weight=weight):
                after, touched = _joined(before, node, state.place(other), weight), [edit.node, other]
            case Part(other=other):
                after, touched = parted(before, node, state.place(other)), [edit.node, other]
        after = _with_fresh_chemistry(after, np.isin(kept, touched)) if has_chemistry else replace(after, smiles=None)
        state = replace(state, graph=after, kept=kept)
    return state


def _relabelled(graph: Graph, node: int, label: str) -> Graph:
    if graph.labels is None:
        raise InputError("The nodes of this graph have no labels.")
    atoms = graph.atoms
    if atoms is not None and label != graph.labels[node]:
        atoms = atoms.copy()
        atoms[node] = 0
    return replace(graph, labels=(*graph.labels[:node], label, *graph.labels[node + 1 :]), atoms=atoms)


def edge_between(graph: Graph, node: int, other: int) -> int | None:
    """The row of `graph.edges` that leads from `node` to `other`, if one does."""
    rows = np.flatnonzero((graph.edges == sorted([node, other])).all(axis=1)).tolist()
    return rows[0] if rows and (graph.arcs is None or graph.arcs[rows[0], int(node > other)]) else None


def reweighted(graph: Graph, node: int, other: int, weight: float) -> Graph:
    """For an edge that exists."""
    if graph.weights is None:
        raise InputError("The edges of this graph have no weights.")
    weights = graph.weights.copy()
    weights[edge_between(graph, node, other), slice(None) if graph.arcs is None else int(node > other)] = weight
    return replace(graph, weights=weights)


def parted(graph: Graph, node: int, other: int) -> Graph:
    if (row := edge_between(graph, node, other)) is None:
        raise InputError("No edge leads from the one node to the other.")
    if graph.arcs is None or not graph.arcs[row].all():
        return graph.with_edges(np.delete(np.arange(graph.num_edges), row))
    arcs = graph.arcs.copy()
    arcs[row, int(node > other)] = False
    return replace(graph if graph.weights is None else reweighted(graph, node, other, 0), arcs=arcs)


def mean_weight(graph: Graph) -> float:
    if graph.weights is None or not graph.num_edges:
        return 1.0
    return float(graph.weights.mean(where=True if graph.arcs is None else graph.arcs))


def _joined(graph: Graph, node: int, other: int, weight: float | None) -> Graph:
    if node == other:
        raise InputError("An edge needs two different nodes.")
    if edge_between(graph, node, other) is not None:
        if weight is None:
            raise InputError("Those nodes are joined already.")
        return reweighted(graph, node, other, weight)
    pair = sorted([node, other])
    row = int(np.searchsorted(graph.edges @ np.array([graph.num_nodes, 1]), pair[0] * graph.num_nodes + pair[1]))
    after = graph if edge_between(graph, other, node) is not None else _with_row(graph, row, pair)
    if after.arcs is not None:
        after = replace(
            after, arcs=after.arcs | np.outer(np.arange(after.num_edges) == row, [node < other, node > other])
        )
    if weight is None and graph.weights is None:
        return after
    return reweighted(after, node, other, mean_weight(graph) if weight is None else weight)


def _with_row(graph: Graph, row: int, pair: list[int]) -> Graph:
    """A further pair, as yet with no way and no weight."""

    def grown(values: Array | None, fill: Any = 0) -> Any:
        return None if values is None else np.insert(values, row, fill, axis=0)

    kinds, attributes = graph.edge_labels, graph.edge_attributes
    if kinds is not None:
        kind = "single" if set(kinds) <= set(BONDS) else Counter(kinds).most_common(1)[0][0]
        kinds = (*kinds[:row], kind, *kinds[row:])
    return replace(
        graph,
        edges=grown(graph.edges, pair),
        edge_labels=kinds,
        arcs=grown(graph.arcs),
        weights=grown(graph.weights),
        edge_attributes=grown(attributes, attributes.mean(axis=0) if attributes is not None and len(attributes) else 0),
    )


def _with_alternating_bonds(graph: Graph) -> Graph:
    """Aromatic rings as single and double bonds, which still mean something once the ring is opened."""
    molecule = to_molecule(graph)
    Chem.Kekulize(molecule, clearAromaticFlags=True)
    bonds = tuple(bond.GetBondType().name.lower() for bond in molecule.GetBonds())
    return replace(graph, edge_labels=bonds, atoms=np.asarray(graph.atoms) * np.array([0, 1, 1], np.int8))


def _with_fresh_chemistry(graph: Graph, touched: Array) -> Graph:
    molecule = to_molecule(graph)
    for atom in map(molecule.GetAtomWithIdx, np.flatnonzero(touched).tolist()):
        atom.SetNumExplicitHs(0)
        atom.SetNoImplicit(False)
    try:
        fresh = from_molecule(molecule)
    except InputError as error:
        raise InputError("That would give an atom more bonds than it can have.") from error
    stereo = None if graph.stereo is None or not graph.stereo[~touched].any() else graph.stereo * ~touched
    return replace(graph, atoms=fresh.atoms, edge_labels=fresh.edge_labels, smiles=fresh.smiles, stereo=stereo)
