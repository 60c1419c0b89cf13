"""How alike molecules are: Tanimoto similarity of Morgan fingerprints, clusters and scaffolds."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from rdkit.SimDivFilters import rdSimDivPickers

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold

CLUSTER_SIMILARITIES = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
LARGEST_CLUSTER = 0.1  # one fold's share
CLUSTERED_MOLECULES = 50_000  # clustering compares all pairs at worst
_morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
_fingerprints: WeakKeyDictionary[Graph, Any] = WeakKeyDictionary()


def fingerprints(graphs: Sequence[Graph]) -> list[Any]:
    for graph in graphs:
        if graph not in _fingerprints:
            _fingerprints[graph] = _morgan.GetFingerprint(Chem.MolFromSmiles(graph.smiles) or Chem.Mol())
    return [_fingerprints[graph] for graph in graphs]


def nearest(queries: Sequence[Graph], references: Sequence[Graph]) -> tuple[Array, Array]:
    """For each query, the position of the most similar reference and that similarity."""
    known = fingerprints(references)
    positions, similarities = np.zeros(len(queries), np.int64), np.zeros(len(queries))
    for index, query in enumerate(fingerprints(queries)):
        row = DataStructs.BulkTanimotoSimilarity(query, known)
        similarities[index] = best = max(row)
        positions[index] = row.index(best)
    return positions, similarities


def held_out(graphs: Sequence[Graph], folds: Sequence[Fold]) -> Array:
    """Each test molecule's similarity to the nearest training molecule of its fold. Large folds are sampled."""
    tests = ([graphs[index] for index in fold.test[:: 1 + len(fold.test) // 500]] for fold in folds)
    trains = ([graphs[index] for index in fold.train] for fold in folds)
    return np.concatenate([nearest(test, train)[1] for test, train in zip(tests, trains, strict=True)])


def clusters(graphs: Sequence[Graph]) -> Array:
    """A cluster number for each molecule, by sphere exclusion: each joins the nearest of a set of unlike leaders.

    The threshold is the loosest at which no cluster outgrows a fold, so one series of analogues divides too.
    """
    limits.check(len(graphs), CLUSTERED_MOLECULES, "molecules for cluster folds (scaffold folds have no limit)")
    ordered = sorted(graphs, key=lambda graph: graph.smiles or "")  # the file's order must not matter
    for similarity in CLUSTER_SIMILARITIES:
        leaders = rdSimDivPickers.LeaderPicker().LazyBitVectorPick(fingerprints(ordered), len(graphs), 1 - similarity)
        members, _ = nearest(graphs, [ordered[index] for index in leaders])
        if np.bincount(members).max() <= LARGEST_CLUSTER * len(graphs):
            break
    return members


def scaffolds(graphs: Sequence[Graph]) -> Array:
    """Each molecule's Bemis-Murcko scaffold. One without rings is its own."""
    cores = (Chem.MurckoDecompose(Chem.MolFromSmiles(graph.smiles) or Chem.Mol()) for graph in graphs)
    return np.array([Chem.MolToSmiles(core) or graph.smiles for core, graph in zip(cores, graphs, strict=True)])
