"""A chart as a figure for a paper. The browser draws it: see `assets/export_menu.js`."""

from typing import Any

from capsmodel.plots import palette
from capsmodel.plots.drawing import sheet, svg

WIDTH = 900
_AXIS = {"automargin": True, "gridcolor": "#e6e8ef", "linecolor": "#e6e8ef", "zerolinecolor": "#c8cad4"}
_AXIS |= {"title": {"standoff": 12}}
TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": svg.FONT, "size": 13, "color": sheet.INK},
        "paper_bgcolor": sheet.PAPER,
        "plot_bgcolor": sheet.PAPER,
        "colorway": list(palette.CLASSES),
        "xaxis": _AXIS | {"showgrid": False},
        "yaxis": _AXIS,
    }
}


def blank(title: str) -> str:
    """An SVG that holds the title, and ends where the chart begins."""
    height, parts = sheet.heading(title, WIDTH)
    return sheet.on_paper(parts, WIDTH + 32, height)
