"""The chemist's floor: Morgan fingerprints with counts, in a random forest."""

import zlib
from collections.abc import Sequence

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

from capsmodel.baselines import costs
from capsmodel.baselines.counts import Counts
from capsmodel.baselines.forests import ForestMethod
from capsmodel.baselines.settings import FingerprintSettings
from capsmodel.data.graph import BONDS, Graph
from capsmodel.training.task import Task


class Fingerprints(ForestMethod):
    view, most_nodes = "Fingerprint", costs.ATOMS

    def count(self, graphs: Sequence[Graph], settings: FingerprintSettings, task: Task) -> Counts:
        generator, found = GetMorganGenerator(radius=settings.radius, fpSize=settings.bits), []
        for row, graph in enumerate(graphs):
            task.stop_if_asked()
            task.progress(row / len(graphs))
            with rdBase.BlockLogs():
                molecule = graph.smiles and Chem.MolFromSmiles(graph.smiles)
            molecule, invariants = (molecule, []) if molecule else _stand_in(graph)
            bits = generator.GetCountFingerprint(molecule, customAtomInvariants=invariants).GetNonzeroElements()
            found.append((np.array([*bits]), np.array([*bits.values()])))
        return Counts.join(found)


def _stand_in(graph: Graph) -> tuple[Chem.Mol, list[int]]:
    """For a graph without a SMILES string: blank atoms, each described by its node's label and degree."""
    molecule = Chem.RWMol()
    for _ in range(graph.num_nodes):
        molecule.AddAtom(Chem.Atom(0))
    for ends, bond in zip(graph.edges.tolist(), graph.edge_labels or [""] * graph.num_edges, strict=True):
        molecule.AddBond(*ends, Chem.BondType.names[bond.upper() if bond in BONDS else "SINGLE"])
    nodes = zip(graph.labels or [""] * graph.num_nodes, graph.degrees, strict=True)
    return molecule, [zlib.crc32(f"{label} {degree}".encode()) for label, degree in nodes]


FINGERPRINT = Fingerprints()
