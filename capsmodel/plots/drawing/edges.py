"""Edges as strokes: a weight is a width, a negative one is red and dashed, and a direction is an arrow."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.plots import palette
from capsmodel.plots.drawing.figure import Figure
from capsmodel.plots.drawing.marks import UNIT, Stroke, path

_LINE, _CURVE, _HEAD = "M{} {}L{} {}", "M{} {}Q{} {} {} {}", "M{} {}L{} {}L{} {}Z"
_LEVELS = 8  # of width; edges of one level are one path


def heaviest(figure: Figure) -> float:
    """The largest size of a weight that is drawn; 0 without weights."""
    weights = figure.part.weights
    return 0.0 if weights is None else float(np.abs(weights).max(initial=0))


def weighted(share: float, along: str = "") -> Stroke:
    """The look of a weight that is `share`, from -1 to 1, of the heaviest."""
    size = abs(share)
    if share < 0:
        return Stroke(along, 0.6 + 3.9 * size, 0.3 + 0.6 * size, palette.WRONG, dashed=True)
    return Stroke(along, 0.6 + 3.9 * size, 0.2 + 0.5 * size)


def strokes(figure: Figure, radii: Array, limit: float) -> list[Stroke]:
    """`radii` (n,) are those of the nodes, where arrows end, and `limit` is the weight of the widest line."""
    if formula := figure.formula:
        inked = ((formula.stubs, 0.3), (formula.bonds, 0.88))
        return [Stroke(path(_LINE, ends * UNIT), 1.6, opacity) for ends, opacity in inked if len(ends)]
    part = figure.part
    edge, way = np.nonzero(part.arcs) if part.arcs is not None else (np.arange(part.num_edges), 0)
    tails, heads = part.edges[edge, way], part.edges[edge, 1 - way]
    starts, ends = figure.points[tails] * UNIT, figure.points[heads] * UNIT
    # The two ways of a pair bow apart, and chords bow inwards so that those between neighbours clear the nodes.
    bends = (starts + ends) / 2
    if figure.is_circle:
        bends *= 0.55
    if part.arcs is not None:
        bends += part.arcs[edge].prod(axis=1, keepdims=True) * 14 * _across(_unit(ends - starts))

    if part.weights is None:
        crowding = min(1, part.num_edges / part.num_nodes / 8)
        opacity = 0.42 - 0.24 * crowding + (0 if part.arcs is None else 0.15)
        levels, looks = np.zeros(len(edge)), {0: Stroke("", 1.5 - 0.7 * crowding, opacity)}
    else:
        shares = part.weights[edge, way] / (limit or 1)
        levels = np.sign(shares) * np.ceil(np.minimum(np.abs(shares), 1) * _LEVELS)
        looks = {level: weighted(level / _LEVELS) for level in sorted(set(levels.tolist()), key=abs)}
    found = []
    for level, look in looks.items():
        rows = levels == level
        start, bend, end = starts[rows], bends[rows], ends[rows]
        if part.arcs is not None:
            along, length = _unit(end - bend), 6.5 + 1.3 * look.width
            tip = end - along * (radii[heads[rows], None] + 1)
            end, wing = tip - along * length, _across(along) * length * 0.42
            arrows = path(_HEAD, np.hstack([tip, end + wing, end - wing]))
            found.append(Stroke(arrows, 0, min(1, look.opacity + 0.2), look.colour))
        if part.arcs is None and not figure.is_circle:
            found.append(look._replace(path=path(_LINE, np.hstack([start, end]))))
        else:
            found.append(look._replace(path=path(_CURVE, np.hstack([start, bend, end]))))
    return found


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _across(vectors: Array) -> Array:
    return vectors[:, ::-1] * (-1, 1)
