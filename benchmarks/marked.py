"""Datasets in which the nodes that decide the class are known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem

from capsmodel.data.dataset import PARTS, Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles

WORDS = ("ABCD", "BADC", "CADB")  # the same letters, and none is another read backwards


def words(size: int = 1500) -> Dataset:
    """Rings of random letters with up to three chords. One word runs along the ring, and no other path spells any.

    The word's place is independent of the chords and its letters are as common as any, so no input of a node tells
    whether it is in the word.
    """
    random = np.random.RandomState(0)  # its stream is frozen across NumPy versions
    graphs: list[Graph] = []
    while len(graphs) < size:
        nodes, word = int(random.randint(16, 29)), WORDS[len(graphs) % len(WORDS)]
        ring, chords = np.arange(nodes), random.randint(nodes, size=(random.randint(4), 2))
        place, letters = np.roll(ring, random.randint(nodes))[: len(word)], random.choice(sorted(word), nodes)
        letters[place] = list(word)
        pairs = np.concatenate([np.column_stack([ring, np.roll(ring, 1)]), chords])
        name, labels = f"Words {len(graphs) + 1}", tuple(letters.tolist())
        graph = Graph.from_pairs(nodes, pairs, name=name, labels=labels, marked=np.isin(ring, place))
        if sum(spellings(graph, each) for each in WORDS) == 1:
            graphs.append(graph)
    return Dataset("Words", tuple(graphs), np.arange(size, dtype=np.int64) % len(WORDS), WORDS, "categories")


def spellings(graph: Graph, word: str) -> int:
    """How many paths spell a word of distinct letters."""
    letters, adjacency = np.array(graph.labels), graph.adjacency()
    paths = letters == word[0]
    for letter in word[1:]:
        paths = (adjacency @ paths) * (letters == letter)
    return int(paths.sum())


def logic(file: Path) -> Dataset:
    """A table of `mol_id`, `smiles`, `label`, `split`, and `marked`: positions among the atoms of the SMILES."""
    table, graphs = pd.read_csv(file, dtype=str, keep_default_na=False), []
    for name, smiles, marked in zip(table["mol_id"], table["smiles"], table["marked"], strict=True):
        heavy = [atom.GetIdx() for atom in Chem.MolFromSmiles(smiles).GetAtoms() if atom.GetAtomicNum() > 1]
        graphs.append(replace(from_smiles(smiles, name), marked=np.isin(heavy, np.array(marked.split(), dtype=int))))
    split, labels = np.array([PARTS.index(part) for part in table["split"]], np.int8), table["label"].to_numpy(np.int64)
    return Dataset(file.stem, tuple(graphs), labels, ("0", "1"), "heavy atoms", fold_scheme="split", split=split)
