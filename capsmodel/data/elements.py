"""What kind of thing a set of node labels is."""

from collections.abc import Collection, Iterable

from capsmodel.data.dataset import NodeKind
from capsmodel.data.graph import Graph

_TABLE = """H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr
Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl
Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr"""
SYMBOLS = {str(number): symbol for number, symbol in enumerate(_TABLE.split(), 1)}  # by atomic number
ELEMENTS = frozenset(SYMBOLS.values())


def labels_of(graphs: Iterable[Graph]) -> set[str]:
    return {label for graph in graphs for label in graph.labels or ()} - {""}


def node_kind(labels: Collection[str]) -> NodeKind:
    if not labels:
        return "none"
    if "C" in labels and all(label in ELEMENTS or label == "*" for label in labels):
        return "all atoms" if "H" in labels else "heavy atoms"
    return "codes" if all(label.removeprefix("-").isdecimal() for label in labels) else "categories"
