"""How alike molecules are: Tanimoto similarity of Morgan fingerprints, clusters and scaffolds."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from scipy.sparse import csr_array

from capsmodel import progress
from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import Graph
from capsmodel.data.kept import kept
from capsmodel.data.splits import Fold

BITS = 2048
CLUSTER_SIMILARITIES = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
LARGEST_CLUSTER = 0.1  # one fold's share
CANDIDATES = 50_000  # leaders are picked among so many molecules at most, so the time for more is linear
KEPT_FROM = 5000  # molecules; fewer have their fingerprints in a second or so
TILE = 512  # molecules compared at once: their bits stay in the processor's cache
_morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=BITS)


@lru_cache(20_000)
def _bits(smiles: str | None) -> Array:
    return np.flatnonzero(_morgan.GetFingerprintAsNumPy(Chem.MolFromSmiles(smiles) or Chem.Mol())).astype(np.int32)


def fingerprints(graphs: Sequence[Graph]) -> csr_array:
    """(B, BITS), with a 1 for each bit that is set."""
    rows = [np.empty(0, np.int32), *(_bits(graph.smiles) for graph in progress.track(graphs, "Making fingerprints"))]
    ends = np.cumsum(list(map(len, rows)), dtype=np.int32)
    return csr_array((np.ones(ends[-1], np.int16), np.concatenate(rows), ends), (len(graphs), BITS))


def stored_fingerprints(graphs: Sequence[Graph], smiles: Sequence[str | None]) -> csr_array:
    """The same for a dataset with these SMILES. Those of a large one are kept in the cache."""
    if len(graphs) <= KEPT_FROM:
        return fingerprints(graphs)

    def arrays() -> Arrays:
        prints = fingerprints(graphs)
        return {"bits": prints.indices.astype(np.int16), "ends": prints.indptr}

    found = kept("fingerprints", smiles, arrays)
    return csr_array((np.ones(len(found["bits"]), np.int16), found["bits"], found["ends"]), (len(graphs), BITS))


class _Tile:
    """A few fingerprints, laid out to be compared with many."""

    def __init__(self, prints: csr_array) -> None:
        self.columns, self.sizes = prints.T.toarray(order="C"), _sizes(prints)

    def tanimoto(self, others: csr_array) -> Array:
        """(others, own). Single precision tells apart any two fractions of at most BITS."""
        both = others @ self.columns
        return both / (np.maximum(_sizes(others), 1)[:, None] + self.sizes - both).astype(np.float32)


def _sizes(prints: csr_array) -> Array:
    return np.diff(prints.indptr).astype(np.int16)


def _tiles(prints: csr_array) -> list[tuple[slice, csr_array]]:
    return [(rows := slice(start, start + TILE), prints[rows]) for start in range(0, prints.shape[0], TILE)]


def _nearest(queries: csr_array, references: csr_array) -> Array:
    """The position of each query's most similar reference; of equals, the first."""
    positions, best, parts = np.zeros(queries.shape[0], np.int64), np.zeros(queries.shape[0]), _tiles(queries)
    for columns, prints in progress.track(_tiles(references), "Comparing molecules"):
        tile = _Tile(prints)
        for rows, part in parts:
            similarities = tile.tanimoto(part)
            found = similarities.argmax(axis=1)
            most = similarities[np.arange(len(found)), found]
            positions[rows] = np.where(most > best[rows], columns.start + found, positions[rows])
            best[rows] = np.maximum(most, best[rows])
    return positions


def nearest(asked: csr_array, known: csr_array) -> tuple[Array, Array]:
    """For each of the fingerprints `asked`, the position of the most similar of those `known`, and that similarity."""
    positions = _nearest(asked, known)
    both = (asked * known[positions]).sum(axis=1)
    return positions, both / np.maximum(_sizes(asked) + _sizes(known)[positions] - both, 1)


def held_out(graphs: Sequence[Graph], folds: Sequence[Fold]) -> Array:
    """Each test molecule's similarity to the nearest training molecule of its fold. Large folds are sampled."""
    prints = fingerprints(graphs)
    parts = ((prints[fold.test[:: 1 + len(fold.test) // 500]], prints[fold.train]) for fold in folds)
    return np.concatenate([nearest(test, train)[1] for test, train in parts])


def _leaders(prints: csr_array, similarity: float) -> Array:
    """In order, each molecule that is less similar than `similarity` to every leader before it."""
    free, leaders = np.ones(prints.shape[0], bool), []
    for rows, _ in progress.track(_tiles(prints), "Picking cluster leaders"):
        if not len(candidates := rows.start + np.flatnonzero(free[rows])):
            continue
        close = _Tile(own := prints[candidates]).tanimoto(own) >= np.float32(similarity)
        new = []
        for position, candidate in enumerate(candidates):
            if free[candidate]:
                new.append(candidate)
                free[candidates[close[position]]] = False
        tile, later = _Tile(prints[new]), rows.stop + np.flatnonzero(free[rows.stop :])
        for part, others in _tiles(prints[later]):
            free[later[part]] = tile.tanimoto(others).max(axis=1) < np.float32(similarity)
        leaders += new
    return np.array(leaders)


def clusters(graphs: Sequence[Graph]) -> Array:
    """A cluster number for each molecule, by sphere exclusion: each joins the nearest of a set of unlike leaders.

    The threshold is the loosest at which no cluster outgrows a fold, so one series of analogues divides too.
    """
    prints = fingerprints(graphs)
    ordered = sorted(range(len(graphs)), key=lambda k: graphs[k].smiles or "")  # the file's order must not matter
    candidates = np.array(ordered[:: 1 + (len(graphs) - 1) // CANDIDATES])
    for similarity in CLUSTER_SIMILARITIES:
        leaders, members = candidates[_leaders(prints[candidates], similarity)], np.full(len(graphs), -1)
        members[leaders] = np.arange(len(leaders))
        others = np.flatnonzero(members < 0)
        members[others] = _nearest(prints[others], prints[leaders])
        if np.bincount(members).max() <= LARGEST_CLUSTER * len(graphs):
            break
    return members


def scaffolds(graphs: Sequence[Graph]) -> Array:
    """Each molecule's Bemis-Murcko scaffold, without stereochemistry. One without rings is its own."""

    flat = partial(Chem.MolToSmiles, isomericSmiles=False)

    def scaffold(graph: Graph) -> str | None:
        molecule = Chem.MolFromSmiles(graph.smiles) or Chem.Mol()
        return flat(Chem.MurckoDecompose(molecule)) or (graph.smiles if graph.stereo is None else flat(molecule))

    return np.array(list(map(scaffold, progress.track(graphs, "Finding scaffolds"))))
