"""Maps of capsule channels: one enlarged, or many as the cells of one figure.

Thousands of SVG markers take seconds to draw, and so does starting WebGL without a graphics card. So dots of one colour
are one path of strokes without length, which `assets/page.css` gives round caps.
"""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from capsmodel.arrays import Array
from capsmodel.explain.maps import sample
from capsmodel.plots import palette
from capsmodel.plots.text import chart_text

CELL_POINTS = 400
NOT_MEASURED, FAINT = "not measured", palette.faded(palette.MUTED, 0.3)
_TITLE_LENGTH = 25
_SHADES = 16  # of a continuous colouring
_HIDDEN = {"visible": False, "fixedrange": True}
_SCALE = ["#6a3d9a", "#21918c", "#d8d219"]  # after Viridis, and unlike the colours of two classes
_SIGNED = [palette.CLASSES[0], "#a9aebf", palette.CLASSES[6]]
_FRAME = {"color": palette.faded(palette.MUTED, 0.3), "width": 1}
_LEGEND = {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0, "tracegroupgap": 0, "itemsizing": "constant"}


@dataclass(frozen=True, eq=False)
class Colouring:
    """A value a point: a key of `colours`, or without those a number, which is NaN where there is none."""

    title: str
    values: Array
    colours: Mapping[str, str] | None = None
    signed: bool = False  # numbers whose scale has 0 in the middle

    def markers(self, points: Array) -> Iterator[tuple[str, Array, dict[str, Any]]]:
        """A legend entry, the places in `points` that it covers, and their marker."""
        values = self.values[points]
        if self.colours is None:
            if not (known := np.isfinite(values)).all():
                yield NOT_MEASURED, np.flatnonzero(~known), {"color": FAINT}
            if known.any():
                yield self.title, np.flatnonzero(known), {"color": values[known], **self._scale()}
        for name, colour in (self.colours or {}).items():
            if (values == name).any():
                yield name, np.flatnonzero(values == name), {"color": colour}

    def _scale(self) -> dict[str, Any]:
        low, high = np.nanquantile(self.values.astype(float), [0.02, 0.98])
        if self.signed:
            return {"colorscale": _SIGNED, "cmin": -max(-low, high), "cmax": max(-low, high)}
        return {"colorscale": _SCALE, "cmin": low, "cmax": high}


def _colour_bar(title: str) -> dict[str, Any]:
    return {"title": {"text": chart_text(title), "side": "right"}, "thickness": 10, "len": 0.6}


def _dots(points: Array, name: str, marker: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Shapes that look like these markers, and hide with the legend entry `name`."""
    if "colorscale" in marker:
        places = np.digitize(marker["color"], np.linspace(marker["cmin"], marker["cmax"], _SHADES + 1)[1:-1])
        colours = np.array(sample_colorscale(list(marker["colorscale"]), _SHADES))[places]
    else:
        colours = np.full(len(points), marker["color"])
    return [
        {
            "type": "path",
            "path": "".join(f"M{x:.4f},{y:.4f}Z" for x, y in points[colours == colour].tolist()),
            "line": {"color": colour, "width": marker["size"]},
            "opacity": marker["opacity"],
            "layer": "below",
            "legendgroup": name,
        }
        for colour in np.unique(colours).tolist()
    ]


def enlarged(points: Array, colouring: Colouring, hover: Sequence[str], is_test: Array, drag: str) -> go.Figure:
    """A point's `customdata` is its row of `points`. Test graphs are diamonds."""
    size, figure, dots = float(np.clip(220 / np.sqrt(len(points)), 4, 10)), go.Figure(), []
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    texts, listed = np.array([chart_text(text) for text in hover], dtype=object), set()
    for part, symbol, scale in ((np.flatnonzero(~is_test), "circle", 1), (np.flatnonzero(is_test), "diamond", 1.3)):
        for name, places, marker in colouring.markers(part):
            rows, first = part[places], name not in listed
            listed.add(name)
            marker |= {"size": size * scale, "symbol": symbol, "opacity": 0.8, "line": {"width": 0}}
            if "colorscale" in marker and first:
                marker["colorbar"] = _colour_bar(name)
            if symbol == "circle":
                dots += _dots(points[rows], name, marker)
                marker["maxdisplayed"] = 1  # the others still answer to hover, click and lasso
            figure.add_scatter(
                x=points[rows, 0],
                y=points[rows, 1],
                name=chart_text(name),
                legendgroup=name,
                mode="markers",
                marker=marker,
                unselected={"marker": {"opacity": marker["opacity"]}},
                customdata=rows.astype(object),  # a numeric array would be packed, and lost to selections
                hovertext=texts[rows],
                hoverinfo="text",
                showlegend="colorscale" not in marker and first,
            )
    axis = {"visible": False, "range": [-0.04, 1.04]}
    return figure.update_layout(height=440, xaxis=axis, yaxis=axis, legend=_LEGEND, dragmode=drag, shapes=dots)


def cells(
    maps: Mapping[str, Array],
    colouring: Colouring,
    *,
    columns: int,
    height: int,
    chosen: str | None = None,
    newcomer: Mapping[str, Array] | None = None,
    whole_titles: bool = False,
) -> go.Figure:
    """Every map, thinned, in a cell of its own; a click's `customdata` is its cell. `newcomer` adds a star to each.

    A `chosen` map has a frame. It is shown elsewhere with the legend, which is then left out here.
    """
    shown = sample(np.arange(len(colouring.values)), max(CELL_POINTS, 6000 // len(maps)))
    placed, stars, frames, titles = [], [], [], []
    for cell, (name, points) in enumerate(maps.items()):
        left, bottom = cell % columns, -(cell // columns)
        low, span = points.min(axis=0), np.maximum(np.ptp(points, axis=0), 1e-9)
        stretch, corner = np.array([0.84, 0.68]) / span, np.array([left + 0.08, bottom + 0.08])
        placed.append(corner + (points[shown] - low) * stretch)
        if newcomer:
            stars.append(corner + (newcomer[name] - low) * stretch)
        line = {"color": palette.ACCENT, "width": 2} if name == chosen else _FRAME
        frames.append({"x0": left + 0.02, "x1": left + 0.98, "y0": bottom + 0.02, "y1": bottom + 0.98, "line": line})
        short = name if len(name) <= _TITLE_LENGTH else name[: _TITLE_LENGTH - 1] + "…"
        title = "<br>".join(map(chart_text, textwrap.wrap(name, _TITLE_LENGTH) if whole_titles else [short]))
        titles.append({"x": left + 0.5, "y": bottom + 0.87, "text": title, "showarrow": False, "font": {"size": 11}})
    figure, everywhere, dots = go.Figure(), np.concatenate(placed), []
    for name, rows, marker in colouring.markers(np.tile(shown, len(maps))):
        dots += _dots(everywhere[rows], name, marker | {"size": 3 if len(maps) > 6 else 4, "opacity": 0.7})
        key = {"x": [None], "name": chart_text(name), "legendgroup": name, "mode": "markers"}
        if "colorscale" not in marker:
            figure.add_scatter(**key, marker=marker)
        elif chosen is None:
            figure.add_scatter(**key, marker=marker | {"color": [0], "colorbar": _colour_bar(name)}, showlegend=False)
    order = np.arange(len(maps))
    figure.add_scatter(
        x=order % columns + 0.5,
        y=0.5 - order // columns,
        customdata=order.astype(object),
        mode="markers",
        marker={"color": "rgba(0, 0, 0, 0)"},
        hoverinfo="none",
        showlegend=False,
    )
    if stars:
        x, y = np.transpose(stars)
        star = {"symbol": "star", "size": 17, "color": palette.WRONG, "line": {"color": "white", "width": 1}}
        figure.add_scatter(x=x, y=y, name="Your graph", mode="markers", marker=star, hoverinfo="skip")
    return figure.update_layout(
        height=height,
        xaxis=_HIDDEN | {"range": [0, columns]},
        yaxis=_HIDDEN | {"range": [-((len(maps) - 1) // columns), 1]},
        shapes=[{"type": "rect", "layer": "below", **frame} for frame in frames] + dots,
        annotations=titles,
        legend=_LEGEND,
        showlegend=chosen is None,
        dragmode=False,
        hoverdistance=-1,
    )
