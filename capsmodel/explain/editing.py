"""What-if edits of a graph. They name nodes by their place in the unedited graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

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
class ToggleEdge:
    """Remove the edge between two nodes, or add one if there is none."""

    node: int
    other: int


@dataclass(frozen=True)
class SwitchOff:
    channel: int  # of the voting layer


Edit: TypeAlias = RemoveNode | Relabel | ToggleEdge | SwitchOff


@dataclass(frozen=True, eq=False)
class Edited:
    graph: Graph
    kept: Array  # for each node of `graph`, its place in the unedited graph
    silenced: tuple[int, ...] = ()

    def place(self, node: int) -> int:
        """Where a node of the unedited graph is now."""
        if node not in self.kept:
            raise InputError("That node has been removed.")
        return int(np.searchsorted(self.kept, node))


def apply(graph: Graph, edits: Sequence[Edit]) -> Edited:
    """Make the edits in turn.

    A molecule stays one: a lost bond leaves hydrogens, a new bond is single and takes their place, a relabelled atom
    is neutral, and aromaticity is worked out again. An edit that breaks a valence rule is refused.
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
            case ToggleEdge(other=other):
                after, touched = _toggled(before, node, state.place(other)), [edit.node, other]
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


def _toggled(graph: Graph, node: int, other: int) -> Graph:
    if node == other:
        raise InputError("An edge needs two different nodes.")
    others = np.flatnonzero((graph.edges != sorted([node, other])).any(axis=1))
    pairs, kinds = graph.edges[others], None if graph.edge_labels is None else [graph.edge_labels[i] for i in others]
    if len(others) == graph.num_edges:
        pairs = np.vstack([pairs, [node, other]])
        if kinds is not None:
            kinds.append("single" if set(kinds) <= set(BONDS) else Counter(kinds).most_common(1)[0][0])
    shape = Graph.from_pairs(graph.num_nodes, pairs, kinds)
    return replace(graph, edges=shape.edges, edge_labels=shape.edge_labels)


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
    return replace(graph, atoms=fresh.atoms, edge_labels=fresh.edge_labels, smiles=fresh.smiles)
