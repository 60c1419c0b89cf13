"""A laid-out graph with its shading, as marks. `svg.py` writes them down and `assets/graph_view.js` paints them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from capsmodel.arrays import Array
from capsmodel.plots import palette
from capsmodel.plots.drawing import edges
from capsmodel.plots.drawing.figure import Figure, lay_out, lay_out_like, lay_out_part, node_name
from capsmodel.plots.drawing.marks import UNIT, Disc, Stroke, Text, text_width
from capsmodel.plots.drawing.shading import FULL, Shading

__all__ = ["Figure", "Scene", "lay_out", "lay_out_like", "lay_out_part", "node_name", "scene"]

_ELEMENT_COLOURS = {"N": "#3f6ff0", "O": "#e5383b", "S": "#b89400", "P": "#e07b00", "Br": "#b5562f", "I": "#a24bc4"}
_ELEMENT_COLOURS |= {"F": "#1fa37a", "Cl": "#2fa336", "H": palette.MUTED}
_INSIDE = 3  # characters of a label that fit on a node
_COMPASS = np.array([(np.cos(angle), np.sin(angle)) for angle in np.radians(np.arange(-60, 300, 30))])


@dataclass(frozen=True, eq=False)
class Scene:
    discs: list[Disc]
    strokes: list[Stroke]
    texts: list[Text]
    frame: tuple[float, float, float, float]  # left, top, width, height
    is_molecule: bool  # bonds lie over the discs, and other edges under them

    def cropped(self) -> "Scene":
        """For an icon, in which a tiny graph is blown up."""
        return replace(self, frame=_frame(self.discs, self.texts, (70, 70)))


def scene(
    figure: Figure,
    shading: Shading | None = None,
    ringed: Collection[int] = (),
    unseen: Array | None = None,
    *,
    numbered: bool = False,
    heaviest: float | None = None,
) -> Scene:
    """`ringed` nodes are outlined, and those that are True in `unseen` (N,) are dashed.

    `numbered` writes each node's number or name beside it. Give drawings one `heaviest` to put weights on one scale.
    """
    nodes, is_molecule = figure.nodes, figure.formula is not None
    labels = figure.part.labels or ("",) * len(nodes)
    if shading:
        tints, strengths = [shading.tint(node) for node in nodes], np.abs(shading.tones[nodes]).astype(float)
        radii = 9 + (9 if is_molecule else 7) * strengths**0.7
    else:
        tints = [palette.ACCENT if figure.is_circle else _label_colour(label) for label in labels]
        strengths, radii = np.full(len(nodes), 0.0 if is_molecule else 0.7), np.full(len(nodes), 12.0)
    has_ring = np.isin(nodes, list(ringed))
    dashed = np.zeros(len(nodes), bool) if unseen is None else unseen[nodes]
    outlines = np.where(has_ring, 1, np.where(dashed | (not is_molecule), 0.4, 0))
    columns = (*(figure.points * UNIT).round(1).T, radii.round(1), np.array(tints), (FULL * strengths).round(2))
    columns += (outlines, np.where(has_ring, 2.2, 1), dashed)
    discs = [Disc(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]

    ids, fits = figure.graph.node_ids, is_molecule or max(map(len, labels)) <= _INSIDE
    texts = _symbols(figure, labels, strengths) if fits else []
    asides = []
    for node, label in zip(nodes, labels, strict=True):
        unnamed = figure.is_circle and not label
        number = ids[node] if (numbered or unnamed) and ids[node] != label else ""
        asides.append(" ".join(filter(None, [number, "" if fits else label])))
    texts += _beside(figure, asides, radii)
    strokes = edges.strokes(figure, radii, heaviest or edges.heaviest(figure))
    return Scene(discs, strokes, texts, _frame(discs, texts), is_molecule)


def _label_colour(label: str) -> str:
    return palette.class_colour(sum(label.encode()) + 2) if label else palette.ACCENT


def _symbols(figure: Figure, labels: tuple[str, ...], strengths: Array) -> list[Text]:
    if not figure.formula:
        return [Text(row, 0, 0, label, 11) for row, label in enumerate(labels) if label]
    return [  # on a strong tint, an element's own colour would not be legible
        Text(row, 0, 0, symbol, 15, _ELEMENT_COLOURS.get(labels[row], "") if strengths[row] < 0.4 else "")
        for row, symbol in enumerate(figure.formula.symbols)
        if symbol
    ]


def _beside(figure: Figure, asides: list[str], radii: Array) -> list[Text]:
    """Texts like the spokes of a circle, or else each in the direction furthest from its node's edges."""
    if not any(asides):
        return []
    if figure.is_circle:
        ways = figure.points / np.linalg.norm(figure.points, axis=1, keepdims=True)
    else:
        here, there = np.concatenate([figure.part.edges, figure.part.edges[:, ::-1]]).T
        along = figure.points[there] - figure.points[here]
        crowding = np.full((len(asides), len(_COMPASS)), -1.0)
        np.maximum.at(crowding, here, along @ _COMPASS.T / np.maximum(np.linalg.norm(along, axis=1), 1e-9)[:, None])
        ways = _COMPASS[crowding.round(1).argmin(axis=1)]
    if figure.formula:  # a carbon's number hugs its corner
        radii = np.array([9 + 2.5 * len(symbol) if symbol else 3 for symbol in figure.formula.symbols])
    texts = []
    for row, (aside, (x, y), radius) in enumerate(zip(asides, ways.tolist(), radii.tolist(), strict=True)):
        spoke = figure.is_circle and len(aside) > _INSIDE
        anchor = "middle" if not spoke and abs(x) < 0.4 else "start" if x >= 0 else "end"
        angle = round(float(np.degrees(np.arctan2(y if x >= 0 else -y, abs(x)))), 1) if spoke else 0.0
        reach, size = radius + (8 if anchor == "middle" else 4), 14 if figure.is_circle else 10
        if aside:
            texts.append(Text(row, round(x * reach, 1), round(y * reach, 1), aside, size, "", anchor, angle, True))
    return texts


def _frame(
    discs: list[Disc], texts: list[Text], least: tuple[int, int] = (260, 180)
) -> tuple[float, float, float, float]:
    """Around the nodes and their texts; by default never so small that a tiny graph is blown up."""
    centres = np.array([disc[:2] for disc in discs])
    corners = [centres.min(axis=0) - 28, centres.max(axis=0) + 28]
    for text in texts:
        if text.is_aside:
            way = np.array([np.cos(np.radians(text.angle)), np.sin(np.radians(text.angle))])
            span = {"start": (0, 1), "middle": (-0.5, 0.5), "end": (-1, 0)}[text.anchor]
            ends = centres[text.disc] + (text.x, text.y) + np.outer(span, way) * text_width(text.text, text.size)
            corners += [ends.min(axis=0) - text.size, ends.max(axis=0) + text.size]
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    size = np.maximum(high - low, least)
    left, top, width, height = np.concatenate([(low + high - size) / 2, size]).round(1).tolist()
    return left, top, width, height
