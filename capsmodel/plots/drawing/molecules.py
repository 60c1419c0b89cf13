"""Skeletal formulas: bonds as strokes, and symbols for the atoms that a chemist would write out."""

from collections.abc import Iterator

import numpy as np
from rdkit import Chem, rdBase

from capsmodel.arrays import Array
from capsmodel.data.elements import ELEMENTS
from capsmodel.data.graph import BONDS, Graph
from capsmodel.data.molecules import to_molecule

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_GAP = 0.27  # between a bond and the symbol at its end, in bond lengths


def has_molecule_shape(graph: Graph) -> bool:
    """Small and sparse enough for RDKit's layout, which also suits compounds whose elements are unknown."""
    valence = 8 if graph.edge_labels and set(graph.edge_labels) <= set(BONDS) else 4
    return (
        graph.num_nodes <= 450 and graph.num_edges <= 1.25 * graph.num_nodes and max(graph.degrees.tolist()) <= valence
    )


def is_molecule(graph: Graph) -> bool:
    """A skeletal formula has no room for weights or direction."""
    plain = graph.weights is None and graph.arcs is None
    return plain and graph.labels is not None and set(graph.labels) <= ELEMENTS | {"*"} and has_molecule_shape(graph)


def symbols(graph: Graph) -> list[str]:
    """Such as "NH₂" or "O⁻"; nothing for an ordinary carbon."""
    assert graph.labels is not None
    details = np.zeros((graph.num_nodes, 3), int) if graph.atoms is None else graph.atoms
    written = []
    for element, degree, (_, charge, hydrogens) in zip(graph.labels, graph.degrees, details.tolist(), strict=True):
        attached = {0: "", 1: "H"}.get(hydrogens, f"H{hydrogens}".translate(_SUBSCRIPTS))
        sign = {0: "", 1: "+", -1: "-"}.get(charge, f"{abs(charge)}{'+' if charge > 0 else '-'}")
        implied = element == "C" and degree > 0 and not charge
        written.append("" if implied else element + attached + sign.translate(_SUPERSCRIPTS))
    return written


def strokes(graph: Graph, points: Array, written: list[str]) -> tuple[Array, Array]:
    """(S, 2, 2): the two ends of every stroke of every bond; and (S,) the edge that each belongs to."""
    molecule = to_molecule(graph)
    # The smallest set: its symmetric completion, which Kekulize would otherwise ask for, can be exponentially large.
    rings = sorted((set(ring) for ring in Chem.GetSSSR(molecule)), key=lambda ring: abs(len(ring) - 6))
    alternating = Chem.RWMol(molecule)
    try:
        with rdBase.BlockLogs():
            Chem.Kekulize(alternating)
        molecule = alternating
    except Chem.MolSanitizeException:
        pass  # without hydrogen counts some rings have no alternating form; their bonds stay aromatic
    found: list[list[Array]] = []
    for bond in molecule.GetBonds():
        pair = [bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]
        ring = next((list(ring) for ring in rings if ring.issuperset(pair)), None)
        gaps = [_GAP + 0.05 * (len(written[atom]) - 1) if written[atom] else 0.0 for atom in pair]
        centre = None if ring is None else points[ring].mean(axis=0)
        found.append(list(_bond(points[pair], gaps, bond.GetBondTypeAsDouble(), centre)))
    ends = np.array([stroke for bond in found for stroke in bond]).reshape(-1, 2, 2)
    return ends, np.repeat(np.arange(len(found)), [len(bond) for bond in found])


def _bond(ends: Array, gaps: list[float], order: float, ring_centre: Array | None) -> Iterator[Array]:
    along = (ends[1] - ends[0]) / (np.linalg.norm(ends[1] - ends[0]) or 1)
    across = np.array([-along[1], along[0]])

    def stroke(offset: float, inset: float = 0.0) -> Array:
        return ends + across * offset + np.outer([max(gaps[0], inset), -max(gaps[1], inset)], along)

    if order == 2 and ring_centre is None:
        yield from (stroke(-0.075), stroke(0.075))
        return
    yield stroke(0)
    inward = 0.17 if ring_centre is None or (ring_centre - ends[0]) @ across > 0 else -0.17
    if order == 3:
        yield from (stroke(-0.14), stroke(0.14))
    elif order == 2:
        yield stroke(inward, 0.13)
    elif order == 1.5:
        start, end = stroke(inward, 0.13)
        yield from np.linspace(start, end, 6).reshape(3, 2, 2)  # dashed
