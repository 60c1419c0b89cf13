"""Drawings as a figure for a paper: on white, under a title and over their legends, with no text cut."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.plots.drawing import edges, svg
from capsmodel.plots.drawing.figure import MAX_TILE_NODES, Figure, lay_out
from capsmodel.plots.drawing.marks import text_width
from capsmodel.plots.drawing.scene import Scene, scene
from capsmodel.plots.drawing.shading import Shading
from capsmodel.plots.drawing.svg import element

INK, PAPER = "#1c2030", "#ffffff"
_MARGIN, _LINE = 16, 18


@dataclass(frozen=True, eq=False)
class Tile:
    """One picture. Its title and note are shown as they are, never as Markdown."""

    graph: Graph | Figure
    title: str
    note: str = ""
    colour: str | None = None  # of a dot before the note, usually `palette.class_colour`
    shading: Shading | None = None
    ringed: Collection[int] = ()
    unseen: Array | None = None
    names: Sequence[str] = ()  # `Dataset.node_names`

    @cached_property
    def figure(self) -> Figure:
        if isinstance(self.graph, Figure):
            return self.graph
        return lay_out(self.graph, abs(self.shading.values) if self.shading else None, MAX_TILE_NODES, self.names)


def scenes(tiles: Sequence[Tile], numbered: bool = False) -> list[Scene]:
    """With the weights of all on one scale."""
    heaviest = max(edges.heaviest(tile.figure) for tile in tiles)
    return [scene(t.figure, t.shading, t.ringed, t.unseen, numbered=numbered, heaviest=heaviest) for t in tiles]


def sheet(title: str, tiles: Sequence[Tile], numbered: bool = False, cell: int | None = None) -> str:
    """An SVG file, with each picture `cell` wide. Shaded tiles share the first one's legend."""
    columns, drawn = min(len(tiles), 4), scenes(tiles, numbered)
    cell = cell or (330 if columns > 1 else 760)
    tall = cell * min(1 if columns == 1 else 0.75, max(0.4, *(each.frame[3] / each.frame[2] for each in drawn)))
    keys = svg.legends(tiles[0].shading, [tile.figure for tile in tiles])
    width = max(columns * cell, sum(needed for needed, _ in keys))
    y, parts = heading(title, width)
    for first in range(0, len(tiles), columns):
        lines = 0
        for column, tile in enumerate(tiles[first : first + columns]):
            left = _MARGIN + column * cell
            parts.append(svg.picture(drawn[first + column], cell, x=left, y=y, width=cell, height=tall))
            caption = _caption(tile, left + cell / 2, y + tall, cell - 2 * _MARGIN)
            parts, lines = parts + caption, max(lines, len(caption))
        y += tall + _LINE * lines + 12
    x = float(_MARGIN)
    for needed, key in keys:
        parts.append(element("g", key, transform=f"translate({x} {y})", font_size=12))
        x += needed
    return on_paper(parts, width + 2 * _MARGIN, y + (svg.LEGEND_HEIGHT + 12 if keys else 0))


def heading(title: str, width: float) -> tuple[float, list[str]]:
    """The height and the elements of a title."""
    lines = wrapped(title, 15.5, width)
    look = {"x": _MARGIN, "font_size": 15, "font_weight": 600}
    return 22 + 20 * len(lines), [element("text", (), line, y=28 + 20 * n, **look) for n, line in enumerate(lines)]


def on_paper(parts: Sequence[str], width: float, height: float) -> str:
    width, height = round(width), round(height)
    paper = element("rect", width="100%", height="100%", fill=PAPER)
    box = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
    look = {"font_family": svg.FONT, "color": INK, "fill": INK}
    return element("svg", [paper, *parts], xmlns="http://www.w3.org/2000/svg", **box, **look)


def wrapped(text: str, size: float, width: float) -> list[str]:
    """Lines that fit `width`, broken at spaces, or inside a word that is too long, such as a SMILES."""
    lines: list[str] = []
    line, used = "", 0.0
    for character in " ".join(text.split()):
        line, used = line + character, used + text_width(character, size)
        if used > width:
            done, line = line.rsplit(" ", 1) if " " in line else (line[:-1], character)
            lines.append(done)
            used = text_width(line, size)
    return [*lines, line] if line else lines


def _caption(tile: Tile, x: float, y: float, width: float) -> list[str]:
    """An element for each line under a picture."""
    lines = [(line, {"font_weight": 600}, "") for line in wrapped(tile.title, 13.5, width)]
    dot = element("tspan", (), "●\u2002", fill=tile.colour) if tile.colour else ""
    lines += [(line, {}, "" if n else dot) for n, line in enumerate(wrapped(tile.note, 13, width - 16))]
    lines += [(line, {}, "") for line in wrapped(tile.figure.omission, 13, width)]
    return [
        element("text", [mark], line, x=x, y=y + 12 + _LINE * n, font_size=13, text_anchor="middle", **look)
        for n, (line, look, mark) in enumerate(lines)
    ]
