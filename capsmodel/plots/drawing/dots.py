"""A map as plain SVG, for a page without scripts."""

from capsmodel.arrays import Array
from capsmodel.plots.charts.maps import Colouring, in_unit_square
from capsmodel.plots.drawing.marks import text_width
from capsmodel.plots.drawing.svg import element


def picture(points: Array, colouring: Colouring) -> str:
    placed = (in_unit_square(points) * (190, -140) + (5, 145)).round().astype(int)
    layers = [
        element("g", [f'<circle cx="{x}" cy="{y}" r="1.8"/>' for x, y in placed[rows].tolist()], fill=colour)
        for colour, rows in colouring.groups()
    ]
    return element("svg", layers, viewBox="0 0 200 150", fill_opacity=0.75, role="img")


def legend(colouring: Colouring) -> str:
    """An SVG for each entry, so that they can wrap."""
    entries = []
    for entry in colouring.legend():
        dots = [element("circle", cx=6 + 11 * k, cy=9, r=5, fill=colour) for k, colour in enumerate(entry["colours"])]
        text, left = (
            entry["name"] + (": {} to {}".format(*entry["ends"]) if "ends" in entry else ""),
            5 + 11 * len(dots),
        )
        words = element("text", (), text, x=left, y=13, font_size=13)
        entries.append(element("svg", [*dots, words], width=left + text_width(text, 13) + 16, height=20))
    return "".join(entries)
