"""Molecules as graphs of heavy atoms, and back."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdCIPLabeler
from rdkit.Chem.MolStandardize import rdMolStandardize

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.graph import BONDS, STEREO, Graph
from capsmodel.errors import InputError

# RDKit's ring perception and canonical order are far from linear, and recurse on long chains.
ATOMS, RINGS, ROUTES = 2_000, 100, 128
CIP_STEPS = 1_250_000  # about a second, says RDKit: naming the centres of a symmetric cage can take far longer
_BOND_TYPES = dict(zip(BONDS, (Chem.BondType.names[bond.upper()] for bond in BONDS), strict=True))
_BOND_NAMES = dict(zip((1, 2, 3, 1.5), BONDS, strict=True))  # by order
_CHARGED = Chem.MolFromSmarts("[!+0]")


def parse_smiles(smiles: str) -> Chem.Mol | None:
    """The molecule as written, its chemistry unchecked; None for text that is not SMILES."""
    # RDKit would read the part before a space or a non-ASCII character and drop the rest.
    if not re.fullmatch(r"[!-~]+( \|.*\|)?", smiles) or len(smiles) > 20 * ATOMS:
        return None
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(smiles, sanitize=False)


def from_smiles(smiles: str, name: str = "", cleaning: Collection[str] = ()) -> Graph:
    limits.check(len(smiles), 20 * ATOMS, "characters in one SMILES")
    if (molecule := parse_smiles(smiles)) is None:
        raise InputError(f"{smiles[:60]!r} is not valid SMILES." if smiles else "The SMILES is missing.")
    return from_molecule(molecule, name, cleaning)


@cache
def _largest_fragment() -> rdMolStandardize.LargestFragmentChooser:
    settings = rdMolStandardize.CleanupParameters()
    settings.preferOrganic = settings.largestFragmentChooserCountHeavyAtomsOnly = True
    return rdMolStandardize.LargestFragmentChooser(settings)


def from_molecule(molecule: Chem.Mol, name: str = "", cleaning: Collection[str] = ()) -> Graph:
    """Heavy atoms in the order written. `smiles` is canonical, with stereochemistry and without isotopes."""
    limits.check(molecule.GetNumAtoms(), ATOMS, "atoms in one molecule")
    limits.check(molecule.GetNumBonds() - molecule.GetNumAtoms() + 1, RINGS, "rings in one molecule")
    if molecule.GetNumBonds() - molecule.GetNumAtoms() >= 12:  # fewer rings cannot have so many
        limits.check(_most_routes(molecule), ROUTES, "equally short ways round a ring of rings")
    with rdBase.BlockLogs():
        try:
            molecule = _cleaned(molecule, cleaning)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"Not a valid molecule: {' '.join(str(error).split())[:120].rstrip('.')}.") from error
    if not (size := molecule.GetNumAtoms()):
        raise InputError("The molecule has no heavy atoms.")
    smiles = Chem.MolToSmiles(molecule)
    if re.search(r"\[\d|:\d+\]", smiles):
        for atom in molecule.GetAtoms():
            atom.SetAtomMapNum(0)
            atom.SetIsotope(0)
        Chem.AssignStereochemistry(molecule, cleanIt=True, force=True)
        smiles = Chem.MolToSmiles(molecule)
    atoms = map(molecule.GetAtomWithIdx, range(size))
    labels, *details = zip(
        *[(a.GetSymbol(), a.GetIsAromatic(), a.GetFormalCharge(), a.GetTotalNumHs()) for a in atoms], strict=True
    )
    edges, bonds = _bonds(molecule)
    return Graph(
        size,
        edges,
        name,
        labels=labels,
        edge_labels=bonds,
        atoms=np.array(details).T.astype(np.int8, order="C"),
        smiles=smiles,
        stereo=_stereo(molecule) if re.search(r"[@/\\]", smiles) else None,
    )


def _cleaned(molecule: Chem.Mol, cleaning: Collection[str]) -> Chem.Mol:
    """Each step costs about as much as parsing, so it is left out where it would change nothing."""
    Chem.SanitizeMol(given := molecule)
    Chem.AssignStereochemistry(molecule, cleanIt=True, force=True)  # while hydrogens still hold directions
    if molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms():
        molecule = Chem.RemoveAllHs(molecule)
    if "desalt" in cleaning and len(Chem.GetMolFrags(molecule)) > 1:
        molecule = _largest_fragment().choose(molecule)
    if "neutralise" in cleaning and molecule.HasSubstructMatch(_CHARGED):
        molecule = rdMolStandardize.Uncharger().uncharge(molecule)
    if molecule is not given:
        Chem.AssignStereochemistry(molecule, cleanIt=True, force=True)  # cleaning can take a centre away
    return molecule


def _bonds(molecule: Chem.Mol) -> tuple[Array, tuple[str, ...]]:
    """The edges and their labels, from matrices: asking for each bond takes several times as long."""
    orders = Chem.GetAdjacencyMatrix(molecule, useBO=True, force=True)
    first, second = Chem.GetAdjacencyMatrix(molecule, force=True).nonzero()  # a bond may have the order 0
    first, second = first[once := first < second], second[once]
    names = tuple([_BOND_NAMES.get(order, "single") for order in orders[first, second].tolist()])
    return np.array([first, second], np.int32).T.copy(), names


def _most_routes(molecule: Chem.Mol) -> int:
    """The most shortest paths between two atoms of one ring system. RDKit lists each pair of them as a ring."""
    import igraph

    ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()]
    graph = Graph.from_pairs(molecule.GetNumAtoms(), ends)
    bridges = igraph.Graph(graph.num_nodes, graph.edges.tolist()).bridges()
    rings = graph.with_edges(np.setdiff1d(np.arange(graph.num_edges), bridges))
    adjacency = rings.adjacency()
    routes = frontier = (np.arange(graph.num_nodes)[:, None] == np.flatnonzero(rings.degrees > 2)).astype(float)
    while frontier.any():
        frontier = (adjacency @ frontier) * (routes == 0)
        routes = routes + frontier
    return int(routes.max(initial=0))


def _stereo(molecule: Chem.Mol) -> Array:
    """Each atom's Cahn-Ingold-Prelog label. The r and s of a ring's cis and trans count as R and S."""
    with suppress(RuntimeError):  # past its steps, some centres stay unnamed; the SMILES still tells them apart
        rdCIPLabeler.AssignCIPLabels(molecule, maxRecursiveIterations=CIP_STEPS)
    atoms = [molecule.GetAtomWithIdx(index) for index in range(molecule.GetNumAtoms())]
    bonds = [molecule.GetBondWithIdx(index) for index in range(molecule.GetNumBonds())]
    codes = np.zeros(len(atoms), np.int8)
    ends = [(bond, [bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]) for bond in bonds if bond.HasProp("_CIPCode")]
    for part, nodes in [*ends, *((atom, [atom.GetIdx()]) for atom in atoms if atom.HasProp("_CIPCode"))]:
        if (label := part.GetProp("_CIPCode").upper()) in STEREO:
            codes[nodes] = STEREO.index(label)
    return codes


def to_molecule(graph: Graph) -> Chem.Mol:
    """A molecule for drawing, whose atom i is node i. The labels must be elements; unknown bonds are single."""
    molecule = Chem.RWMol()
    for index, label in enumerate(graph.labels or ()):
        atom = Chem.Atom(label or "*")
        atom.SetNoImplicit(True)
        if graph.atoms is not None:
            aromatic, charge, hydrogens = graph.atoms[index].tolist()
            atom.SetIsAromatic(bool(aromatic))
            atom.SetFormalCharge(charge)
            atom.SetNumExplicitHs(hydrogens)
        molecule.AddAtom(atom)
    for (first, second), bond in zip(graph.edges.tolist(), graph.edge_labels or [""] * graph.num_edges, strict=True):
        molecule.AddBond(first, second, _BOND_TYPES.get(bond, Chem.BondType.SINGLE))
    molecule.UpdatePropertyCache(strict=False)
    return molecule.GetMol()
