"""Maps of capsule channels: one enlarged, or many as the cells of one figure.

Thousands of SVG markers take seconds to draw, and so does starting WebGL without a graphics card. So a cell's dots of
one colour are one path of strokes without length, which `assets/page.css` gives round caps.
"""

import textwrap
from collections.abc import Iterator, Mapping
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

    def groups(self) -> list[tuple[str, Array]]:
        """Each colour with the points that have it, in the order of painting."""
        markers = self.markers(np.arange(len(self.values)))
        return [(colour, rows[alike]) for _, rows, marker in markers for colour, alike in _shades(marker, len(rows))]

    def legend(self) -> list[dict[str, Any]]:
        """For each entry its `name` and `colours`, and for a scale the values at its `ends`."""
        return [
            {"name": name, "colours": marker["colorscale"], "ends": [_figure(marker[end]) for end in ("cmin", "cmax")]}
            if "colorscale" in marker
            else {"name": name, "colours": [marker["color"]]}
            for name, _, marker in self.markers(np.arange(len(self.values)))
        ]

    def _scale(self) -> dict[str, Any]:
        low, high = np.nanquantile(self.values.astype(float), [0.02, 0.98])
        if self.signed:
            return {"colorscale": _SIGNED, "cmin": -max(-low, high), "cmax": max(-low, high)}
        return {"colorscale": _SCALE, "cmin": low, "cmax": high}


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"


def _colour_bar(title: str) -> dict[str, Any]:
    return {"title": {"text": chart_text(title), "side": "right"}, "thickness": 10, "len": 0.6}


def _shades(marker: Mapping[str, Any], count: int) -> list[tuple[str, Array]]:
    """The colours of `count` such markers, each with a mask of those that have it."""
    if "colorscale" not in marker:
        return [(marker["color"], np.ones(count, bool))]
    places = np.digitize(marker["color"], np.linspace(marker["cmin"], marker["cmax"], _SHADES + 1)[1:-1])
    colours = sample_colorscale(list(marker["colorscale"]), _SHADES)
    return [(colours[place], places == place) for place in np.unique(places)]


def _dots(points: Array, name: str, marker: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Shapes that look like these markers, and hide with the legend entry `name`."""
    return [
        {
            "type": "path",
            "path": "".join(f"M{x:.4f},{y:.4f}Z" for x, y in points[alike].tolist()),
            "line": {"color": colour, "width": marker["size"]},
            "opacity": marker["opacity"],
            "layer": "below",
            "legendgroup": name,
        }
        for colour, alike in _shades(marker, len(points))
    ]


def in_unit_square(points: Array) -> Array:
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)


def dot_size(count: int) -> float:
    """In pixels, on an enlarged map of so many points."""
    return float(np.clip(220 / np.sqrt(count), 4, 10))


def thinned(count: int, maps: int) -> Array:
    """Which of `count` points a cell shows."""
    return sample(np.arange(count), max(CELL_POINTS, 6000 // maps))


def enlarged(points: Array, colouring: Colouring, is_test: Array) -> go.Figure:
    """One map with a marker a point, for an export. Test graphs are diamonds."""
    figure, points = go.Figure(), in_unit_square(points)
    for name, rows, marker in colouring.markers(np.arange(len(points))):
        sizes, symbols = dot_size(len(points)) * (1 + 0.3 * is_test[rows]), np.where(is_test[rows], "diamond", "circle")
        marker |= {"size": sizes, "symbol": symbols.tolist(), "opacity": 0.8, "line": {"width": 0}}
        marker |= {"colorbar": _colour_bar(name)} if (is_scale := "colorscale" in marker) else {}
        x, y = points[rows].T
        figure.add_scatter(x=x, y=y, name=chart_text(name), mode="markers", marker=marker, showlegend=not is_scale)
    axis = {"visible": False, "range": [-0.04, 1.04]}
    return figure.update_layout(height=600, xaxis=axis, yaxis=axis, legend=_LEGEND)


def on_paper(maps: Mapping[str, Array], colouring: Colouring, newcomer: Mapping[str, Array] | None = None) -> go.Figure:
    """`cells` for an export."""
    height = 60 + 190 * -(-len(maps) // 4)
    return cells(maps, colouring, columns=4, height=height, newcomer=newcomer, whole_titles=True)


def cells(
    maps: Mapping[str, Array],
    colouring: Colouring,
    *,
    columns: int,
    height: int,
    newcomer: Mapping[str, Array] | None = None,
    whole_titles: bool = False,
) -> go.Figure:
    """Every map, thinned, in a cell of its own. `newcomer` adds a star to each."""
    shown = thinned(len(colouring.values), len(maps))
    placed, stars, frames, titles = [], [], [], []
    for cell, (name, points) in enumerate(maps.items()):
        left, bottom = cell % columns, -(cell // columns)
        low, span = points.min(axis=0), np.maximum(np.ptp(points, axis=0), 1e-9)
        stretch, corner = np.array([0.84, 0.68]) / span, np.array([left + 0.08, bottom + 0.08])
        placed.append(corner + (points[shown] - low) * stretch)
        if newcomer:
            stars.append(corner + (newcomer[name] - low) * stretch)
        frames.append({"x0": left + 0.02, "x1": left + 0.98, "y0": bottom + 0.02, "y1": bottom + 0.98, "line": _FRAME})
        short = name if len(name) <= _TITLE_LENGTH else name[: _TITLE_LENGTH - 1] + "…"
        title = "<br>".join(map(chart_text, textwrap.wrap(name, _TITLE_LENGTH) if whole_titles else [short]))
        titles.append({"x": left + 0.5, "y": bottom + 0.87, "text": title, "showarrow": False, "font": {"size": 11}})
    figure, everywhere, dots = go.Figure(), np.concatenate(placed), []
    for name, rows, marker in colouring.markers(np.tile(shown, len(maps))):
        dots += _dots(everywhere[rows], name, marker | {"size": 3 if len(maps) > 6 else 4, "opacity": 0.7})
        key = {"x": [None], "name": chart_text(name), "legendgroup": name, "mode": "markers"}
        if "colorscale" not in marker:
            figure.add_scatter(**key, marker=marker)
        else:
            figure.add_scatter(**key, marker=marker | {"color": [0], "colorbar": _colour_bar(name)}, showlegend=False)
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
        showlegend=True,
        dragmode=False,
    )
