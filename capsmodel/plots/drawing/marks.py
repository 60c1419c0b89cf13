"""What a drawing is made of, in pixels. An empty colour is the ink of the theme, so a drawing suits any background."""

import unicodedata
from typing import NamedTuple

from capsmodel.arrays import Array

UNIT = 40  # pixels between neighbours


class Disc(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str
    opacity: float
    outline: float  # the opacity of its ink
    outline_width: float
    dashed: bool


class Stroke(NamedTuple):
    path: str  # as in SVG
    width: float  # 0 for a filled shape
    opacity: float
    colour: str = ""
    dashed: bool = False


class Text(NamedTuple):
    disc: int  # it lies this far from that disc's centre, and moves with it
    x: float
    y: float
    text: str
    size: float
    colour: str = ""
    anchor: str = "middle"
    angle: float = 0.0  # degrees, clockwise
    is_aside: bool = False  # beside its disc and lighter, rather than on it


def path(template: str, points: Array) -> str:
    """`template`, such as "M{} {}L{} {}", filled with each row of `points`."""
    rows = points.reshape(len(points), template.count("{}")).round(1).tolist()
    return "".join(template.format(*row) for row in rows)


def text_width(text: str, size: float) -> float:
    """No less than the text takes in Arial or Helvetica, since the viewer's font cannot be measured from here."""

    def ems(character: str) -> float:
        if character in "MWmw@%…←→" or unicodedata.east_asian_width(character) in "WF":
            return 1.0
        return 0.34 if character in " .,:;·ijlft()-" else 0.78 if character.isupper() else 0.62

    return size * sum(map(ems, text))
