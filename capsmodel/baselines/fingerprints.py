"""The chemist's floor: Morgan fingerprints with counts, in a random forest."""

import zlib

import numpy as np
from rdkit import Chem
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

from capsmodel.arrays import Arrays
from capsmodel.baselines.features import store, tally
from capsmodel.baselines.forests import Forest
from capsmodel.baselines.settings import FingerprintSettings
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import BONDS, Graph
from capsmodel.training.task import Task

fit = Forest.fit


def prepare(dataset: Dataset, settings: FingerprintSettings, task: Task) -> Arrays:
    generator, found = GetMorganGenerator(radius=settings.radius, fpSize=settings.bits), []
    for row, graph in enumerate(dataset.graphs):
        task.stop_if_asked()
        task.progress(row / len(dataset))
        molecule = Chem.MolFromSmiles(graph.smiles) if dataset.statistics.molecules else None
        molecule, invariants = (molecule, []) if molecule else _stand_in(graph)
        bits = generator.GetCountFingerprint(molecule, customAtomInvariants=invariants).GetNonzeroElements()
        found += [(row, bit, count) for bit, count in bits.items()]
    rows, bits, counts = np.array(found).T
    return store([tally(rows, bits, counts, len(dataset))])


def _stand_in(graph: Graph) -> tuple[Chem.Mol, list[int]]:
    """For a graph without a SMILES string: blank atoms, each described by its node's label and degree."""
    molecule = Chem.RWMol()
    for _ in range(graph.num_nodes):
        molecule.AddAtom(Chem.Atom(0))
    for ends, bond in zip(graph.edges.tolist(), graph.edge_labels or [""] * graph.num_edges, strict=True):
        molecule.AddBond(*ends, Chem.BondType.names[bond.upper() if bond in BONDS else "SINGLE"])
    nodes = zip(graph.labels or [""] * graph.num_nodes, graph.degrees, strict=True)
    return molecule, [zlib.crc32(f"{label} {degree}".encode()) for label, degree in nodes]
