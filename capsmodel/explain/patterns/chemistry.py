"""Candidates in molecules: named groups, and the dataset's own commonest substituents, ring systems and linkers.

Each is a SMARTS, and occurs just where that matches. Nothing here looks at a target or a model.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files

import igraph
import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdSubstructLibrary

from capsmodel import limits, progress
from capsmodel.errors import InputError
from capsmodel.explain.maps import sample
from capsmodel.explain.patterns.compounds import Compound
from capsmodel.explain.patterns.places import FEWEST, Candidate, Places

MINED, MINED_FROM = 200, 1500  # fragments, and the molecules that they are counted in
SUBSTITUENT_ATOMS, SYSTEM_ATOMS = range(2, 13), range(3, 25)
SMARTS_LENGTH = 400
_CUT = Chem.MolFromSmarts("[!D1]-!@[!D1]")
_RING_BOND = Chem.MolFromSmarts("*@*")
# After Ertl (2017): heteroatoms and multiply bonded carbons outside aromatic rings, where they adjoin.
_LINKER_BOND = Chem.MolFromSmarts("[A;!#6,$(C=,#*)]~[A;!#6,$(C=,#*)]")


def named_groups() -> dict[str, str]:
    """Names by SMARTS."""
    table = csv.DictReader((files(__package__) / "groups.csv").read_text("utf-8").splitlines())
    return {row["smarts"]: row["name"] for row in table}


def groups_in(compounds: Sequence[Compound]) -> Places:
    chosen = [compounds[place] for place in sample(np.arange(len(compounds)), MINED_FROM)]
    counts: Counter[str] = Counter()
    mined: dict[str, str] = {}
    for each in progress.track(chosen, "Finding fragments"):
        fragments = dict(_fragments(each.molecule))
        counts.update(fragments.keys())
        mined |= fragments
    named = named_groups()
    common = {smarts: mined[smarts] for smarts, _ in counts.most_common(MINED) if smarts not in named}
    return matches(compounds, named | common, FEWEST)


def matches(compounds: Sequence[Compound], names: Mapping[str, str], fewest: int = 1) -> Places:
    """Where these SMARTS, with their names, match. An atom's hydrogens go with it."""
    library = rdSubstructLibrary.SubstructLibrary(rdSubstructLibrary.MolHolder())
    for each in compounds:
        library.AddMol(each.molecule)
    starts = np.cumsum([0, *(len(each.heavy) for each in compounds)])
    pairs = zip(compounds, starts, strict=False)
    atom_of = np.concatenate([np.where(each.atom_of < 0, -1, each.atom_of + start) for each, start in pairs])
    found = {}
    for smarts in progress.track(names, "Matching groups"):
        if (query := Chem.MolFromSmarts(smarts, mergeHs=True)) is None:  # a mined one with an exotic aromatic atom
            continue
        hits = list(library.GetMatches(query, useChirality=False, numThreads=1, maxResults=len(compounds)))
        if len(hits) >= fewest:
            own = {hit: compounds[hit].molecule.GetSubstructMatches(query) for hit in hits}
            inside, first = np.zeros(starts[-1] + 1, bool), starts.tolist()
            inside[[first[hit] + atom for hit, each in own.items() for match in each for atom in match]] = True
            smallest = min(hits, key=lambda hit: len(compounds[hit].heavy))
            atoms = tuple(compounds[smallest].heavy[list(own[smallest][0])].tolist())
            found[Candidate(names[smarts], smallest, atoms, smarts)] = np.flatnonzero(inside[atom_of])
    return Places.of(found, len(atom_of))


def check_smarts(text: str) -> None:
    limits.check(len(text), SMARTS_LENGTH, "characters in one SMARTS")
    # RDKit would read the part before a space or a non-ASCII character and drop the rest.
    with rdBase.BlockLogs():
        if not re.fullmatch(r"[!-~]+", text) or Chem.MolFromSmarts(text, mergeHs=True) is None:
            raise InputError(f"{text[:60]!r} is not valid SMARTS.")
    if "." in text:  # every combination of its pieces would be tried
        raise InputError("A pattern must be one connected piece, so its SMARTS cannot have a dot.")


def _fragments(molecule: Chem.Mol) -> Iterator[tuple[str, str]]:
    """SMARTS and names."""
    atoms = molecule.GetNumAtoms()

    def written(part: list[int], **options: object) -> str:
        return str(Chem.MolFragmentToSmiles(molecule, part, isomericSmiles=False, **options))

    for kind, bond in (("Ring system", _RING_BOND), ("Group", _LINKER_BOND)):
        for part in igraph.Graph(atoms, molecule.GetSubstructMatches(bond)).components():
            if len(part) in SYSTEM_ATOMS:
                yield (smiles := written(part)), f"{kind} {smiles}"
    adjacency, closed = Chem.GetAdjacencyMatrix(molecule), list(map(_closed, molecule.GetAtoms()))
    neighbours = [np.flatnonzero(row).tolist() for row in adjacency]
    for ends in molecule.GetSubstructMatches(_CUT):
        for root, rest in (ends, ends[::-1]):
            part = _side(neighbours, root, rest)
            if len(part) in SUBSTITUENT_ATOMS and 2 * len(part) <= atoms:
                yield written(part, atomSymbols=closed), f"Substituent R–{_from_its_root(molecule, part)}"


def _from_its_root(molecule: Chem.Mol, part: list[int]) -> str:
    """SMILES that starts at the first atom of `part`. RDKit's `rootedAtAtom` refuses salts and odd valences."""
    reordered = Chem.RenumberAtoms(molecule, list(dict.fromkeys([*part, *range(molecule.GetNumAtoms())])))
    return str(Chem.MolFragmentToSmiles(reordered, list(range(len(part))), isomericSmiles=False, canonical=False))


def _closed(atom: Chem.Atom) -> str:
    """SMARTS for this kind of atom with just as many neighbours, so that nothing more can hang on a substituent."""
    symbol = atom.GetSymbol().lower() if atom.GetIsAromatic() else atom.GetSymbol()
    charge = f"{atom.GetFormalCharge():+}" if atom.GetFormalCharge() else ""
    return f"[{symbol}H{atom.GetTotalNumHs()}D{atom.GetDegree()}{charge}]"


def _side(neighbours: list[list[int]], root: int, rest: int) -> list[int]:
    """The atoms on `root`'s side of a bond, or more than any substituent has."""
    part = [root]
    for atom in part:
        if len(part) >= SUBSTITUENT_ATOMS.stop:
            break
        part += [other for other in neighbours[atom] if other != rest and other not in part]
    return part
