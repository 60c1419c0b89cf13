"""The datasets that need no download."""

import csv
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Numbers
from capsmodel.errors import InputError

ACTIVE_FROM = 6.5
CHEMBL = (
    "1,017 close analogues from ChEMBL assay 2321810, as RDKit ships them. "
    f"Those with an activity of {ACTIVE_FROM} or more are active."
)
ACTIVITY = "The same 1,017 compounds as ChEMBL, with their measured activity to predict. Higher is more potent."
NO_ASSAY = "The ChEMBL compounds come with RDKit from PyPI, and this RDKit, perhaps from conda-forge, lacks them."
MOTIFS = (
    "600 generated graphs without labels. Each is a sparse random graph with one planted shape, which is its class, "
    "so the right explanation is known."
)
# Six nodes and nine edges each, so that a graph's size says nothing of its class.
SHAPES = {
    "fan": ((0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (1, 2), (2, 3), (3, 4), (4, 5)),
    "prism": ((0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (0, 3), (1, 4), (2, 5)),
    "sun": ((0, 1), (1, 2), (2, 0), (3, 0), (3, 1), (4, 1), (4, 2), (5, 2), (5, 0)),
}
SHAPE_NODES = 6


def assay_folder() -> Path | None:
    """Where RDKit keeps the assay, if it has it. RDKit itself is not imported."""
    package = find_spec("rdkit")
    folder = Path((package and package.origin) or "").parent / "Contrib" / "FreeWilson" / "data"
    return folder if (folder / "CHEMBL2321810.smi").exists() else None


def _assay() -> tuple[tuple[Graph, ...], Array]:
    from capsmodel.data.molecules import from_smiles  # RDKit is not needed once the dataset is cached

    if (folder := assay_folder()) is None:
        raise InputError(NO_ASSAY)
    table = csv.DictReader((folder / "CHEMBL2321810_act.csv").read_text("utf-8").splitlines())
    activities = {row["Name"]: float(row["Act"]) for row in table}
    rows = [line.split() for line in (folder / "CHEMBL2321810.smi").read_text("utf-8").splitlines()]
    # One compound alone has a stereocentre. Without it, every stored run of this set pairs with every other.
    graphs = tuple(from_smiles(smiles.replace("@", ""), name) for smiles, name in rows)
    return graphs, np.array([activities[graph.name] for graph in graphs])


def chembl() -> Dataset:
    graphs, activities = _assay()
    targets = (activities >= ACTIVE_FROM).astype(np.int64)
    return Dataset("ChEMBL", graphs, targets, ("inactive", "active"), "heavy atoms", CHEMBL)


def chembl_activity() -> Dataset:
    graphs, activities = _assay()
    targets = Numbers.between(activities)
    return Dataset("ChEMBL-activity", graphs, targets, ("activity",), "heavy atoms", ACTIVITY, target_kind="numbers")


def motifs() -> Dataset:
    random = np.random.RandomState(0)  # its stream is frozen across NumPy versions
    targets = np.arange(600, dtype=np.int64) % len(SHAPES)
    shapes, graphs = list(SHAPES.values()), []
    for index, target in enumerate(targets):
        size = SHAPE_NODES + int(random.randint(12, 29))
        tree = [(node, random.randint(SHAPE_NODES, node)) for node in range(SHAPE_NODES + 1, size)]
        chords = random.randint(SHAPE_NODES, size, (random.randint(3), 2)).tolist()
        bridge = (random.randint(SHAPE_NODES), random.randint(SHAPE_NODES, size))
        position = random.permutation(size)
        pairs = position[np.array([*shapes[target], *tree, *chords, bridge])]
        marked = np.isin(np.arange(size), position[:SHAPE_NODES])
        graphs.append(Graph.from_pairs(size, pairs, name=f"Motifs {index + 1}", marked=marked))
    return Dataset("Motifs", tuple(graphs), targets, tuple(SHAPES), "none", MOTIFS)
