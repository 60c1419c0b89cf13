"""Graphs as RDKit molecules that SMARTS can search, whether they came from SMILES or from atom and bond labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from rdkit import Chem, rdBase

from capsmodel.arrays import Array
from capsmodel.data.elements import ELEMENTS
from capsmodel.data.graph import BONDS, Graph
from capsmodel.data.molecules import ATOMS, to_molecule

_ORDERS = dict(zip(BONDS, (1, 2, 3, 1.5), strict=True))
_VALENCES = {"B": 3, "C": 4, "N": 3, "O": 2, "Si": 4, "P": 3, "S": 2}
_STEPS = Chem.SanitizeFlags
# No step that refuses a molecule: labelled sets have odd valences, and rings whose hydrogens are unknown.
_PERCEPTION = _STEPS.SANITIZE_CLEANUP | _STEPS.SANITIZE_SYMMRINGS | _STEPS.SANITIZE_SETAROMATICITY


@dataclass(frozen=True, eq=False)
class Compound:
    molecule: Chem.Mol  # of heavy atoms
    atom_of: Array  # (N,): each node's atom. A hydrogen has that of its neighbour, or else -1
    heavy: Array  # each atom's node


def are_compounds(graphs: Sequence[Graph]) -> bool:
    """Groups can be told only where both elements and bonds are known."""
    return any(graph.edge_labels for graph in graphs) and all(
        graph.labels is not None
        and graph.num_nodes <= ATOMS
        and set(graph.labels) <= ELEMENTS | {"*"}
        and (graph.edge_labels is not None or not graph.num_edges)
        and set(graph.edge_labels or ()) <= set(BONDS)
        for graph in graphs
    )


def compound(graph: Graph) -> Compound:
    atom_of = heavy = np.arange(graph.num_nodes)
    if graph.atoms is None:
        is_heavy = np.array(graph.labels) != "H"
        heavy = np.flatnonzero(is_heavy) if is_heavy.any() else heavy
        atom_of = np.full(graph.num_nodes, -1)
        atom_of[heavy] = np.arange(len(heavy))
        here, there = np.concatenate([graph.edges, graph.edges[:, ::-1]]).T
        atom_of[here[~is_heavy[here]]] = atom_of[there[~is_heavy[here]]]
        graph = replace(graph, atoms=_details(graph, is_heavy)).subgraph(heavy)
    molecule = to_molecule(graph)
    with rdBase.BlockLogs():
        Chem.SanitizeMol(molecule, _PERCEPTION, catchErrors=True)
    return Compound(molecule, atom_of, heavy)


def _details(graph: Graph, is_heavy: Array) -> Array:
    """`Graph.atoms` as the bonds imply them. Where no hydrogen is a node, they fill the usual valences."""
    labels, (here, there) = np.array(graph.labels), np.concatenate([graph.edges, graph.edges[:, ::-1]]).T
    orders = np.tile([_ORDERS[bond] for bond in graph.edge_labels or ()], 2)

    def around(amounts: Array) -> Array:
        return np.bincount(here, amounts, graph.num_nodes)

    aromatic, bonded = around(orders == 1.5) > 0, around(orders)
    cation = (labels == "N") & (bonded == 4) & ~aromatic
    anion = (labels == "O") & (bonded == 1) & ((around(cation[there]) > 0) | ~is_heavy.all())
    free = np.array([_VALENCES.get(label, 0) for label in labels]) - bonded - anion
    hydrogens = free.clip(0) if is_heavy.all() else around(~is_heavy[there])
    return np.column_stack([aromatic, cation.astype(int) - anion, hydrogens]).astype(np.int8)
