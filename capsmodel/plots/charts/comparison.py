"""The figures of the Compare page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from capsmodel.arrays import Array
from capsmodel.plots import palette
from capsmodel.plots.text import chart_text

_LABEL_LENGTH = 44


@dataclass(frozen=True)
class Row:
    """A mean, an interval around it and the folds behind it."""

    label: str
    mean: float
    low: float
    high: float
    folds: Sequence[float]
    stressed: bool

    @property
    def colour(self) -> str:
        return palette.ACCENT if self.stressed else palette.MUTED


def _short(label: str, whole: bool = False) -> str:
    half = _LABEL_LENGTH // 2
    return chart_text(label if whole or len(label) <= _LABEL_LENGTH else f"{label[:half]}…{label[-half:]}")


def _figure(value: float, form: str) -> str:
    return "undefined" if math.isnan(value) else format(value, form)


def intervals(
    rows: Sequence[Row], axis: str, reference: float, reference_name: str, form: str = ".1f", whole: bool = False
) -> go.Figure:
    """A line per row, from the top, with a dashed line at `reference`. `whole` leaves long labels uncut."""
    figure = go.Figure()
    for stressed in (False, True):
        placed = [(place, row) for place, row in enumerate(rows) if row.stressed == stressed]
        if not placed:
            continue
        colour = placed[0][1].colour
        figure.add_scatter(
            x=[value for _, row in placed for value in row.folds],
            y=[place + 0.13 * (n % 3 - 1) for place, row in placed for n in range(len(row.folds))],
            mode="markers",
            marker={"color": palette.faded(colour, 0.6), "size": 5},
            hovertemplate=f"%{{x:{form}}}<extra></extra>",
        )
        figure.add_scatter(
            x=[end for _, row in placed for end in (row.low, row.high, None) if math.isfinite(row.high)],
            y=[place for place, row in placed for _ in range(3) if math.isfinite(row.high)],
            mode="lines",
            line={"color": palette.faded(colour, 0.28), "width": 13},
            hoverinfo="skip",
        )
        figure.add_scatter(
            x=[row.mean for _, row in placed],
            y=[place for place, _ in placed],
            mode="markers",
            marker={"color": colour, "size": 13},
            text=[chart_text(row.label) for _, row in placed],
            hovertemplate=f"%{{text}}: %{{x:{form}}}<extra></extra>",
        )
    if math.isfinite(reference):
        figure.add_vline(reference, line={"color": palette.MUTED, "width": 1, "dash": "dash"})
        figure.add_annotation(x=reference, y=1, yref="paper", yanchor="bottom", text=reference_name, showarrow=False)
    return figure.update_layout(
        showlegend=False,
        height=110 + max(4 * 48, 32 * len(rows)),
        xaxis={"title": axis, "showgrid": True, "zeroline": False},
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": [f"{_short(row.label, whole)}  <b>{_figure(row.mean, form)}</b>" for row in rows],
            "range": [len(rows) - 0.4, -0.5],
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        },
    )


def against_time(rows: Sequence[Row], seconds: Sequence[float], axis: str, sign: int, whole: bool = False) -> go.Figure:
    """Each mean over its time a fold, and a staircase through those that nothing quicker beats by `sign` × mean."""
    times, means = np.maximum(seconds, 0.01), np.array([row.mean for row in rows])
    order = np.lexsort((-sign * means, times))
    front = order[sign * means[order] >= np.fmax.accumulate(sign * means[order])]
    figure = go.Figure()
    figure.add_scatter(
        x=times[front],
        y=means[front],
        mode="lines",
        line={"color": palette.faded(palette.MUTED, 0.5), "shape": "hv", "dash": "dot"},
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=times,
        y=means,
        mode="markers+text",
        marker={"color": [row.colour for row in rows], "size": 12},
        text=[_short(row.label, whole) for row in rows],
        textposition=[
            "top center" if (place in front) == (sign > 0) else "bottom center" for place in range(len(rows))
        ],
        cliponaxis=False,
        hovertemplate="%{text}: %{y:.3~g} in %{x:.3~g} s<extra></extra>",
    )
    xaxis = {"title": "CPU seconds a fold", "type": "log", "dtick": 1, "showgrid": True}
    return figure.update_layout(showlegend=False, height=400, xaxis=xaxis, yaxis={"title": axis})


def confusion(counts: Array, class_names: Sequence[str], chosen: tuple[int, int] | None) -> go.Figure:
    """Cells shaded by their share of the row. Without a `chosen` cell it is for paper, and cuts no name short.

    Heat maps cannot be clicked, so each cell carries an unseen point.
    """
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    true, predicted = np.indices(counts.shape).reshape(2, -1)
    figure = go.Figure()
    figure.add_heatmap(
        z=np.where(np.eye(len(counts)), shares, -shares),
        zmin=-1.5,
        zmax=1.5,
        colorscale=palette.diverging(palette.WRONG, palette.ACCENT),
        showscale=False,
        hoverinfo="skip",
        xgap=3,
        ygap=3,
    )
    figure.add_scatter(
        x=predicted,
        y=true,
        mode="markers+text" if len(counts) <= 12 else "markers",
        marker={"opacity": 0, "size": 240 / len(counts)},
        text=counts.ravel(),
        textfont={"size": 18 if len(counts) <= 4 else 12},
        hovertemplate="%{text} graphs<extra></extra>",
    )
    if chosen:
        row, column = chosen
        figure.add_shape(x0=column - 0.5, x1=column + 0.5, y0=row - 0.5, y1=row + 0.5, line={"color": palette.MUTED})
    ticks = {"tickvals": list(range(len(counts))), "ticktext": [_short(name, not chosen) for name in class_names]}
    axis = {**ticks, "showgrid": False, "zeroline": False, "fixedrange": True}
    return figure.update_layout(
        height=380,
        showlegend=False,
        xaxis={**axis, "title": "Predicted", "side": "top", "range": [-0.52, len(counts) - 0.48]},
        yaxis={**axis, "title": "True", "range": [len(counts) - 0.48, -0.52]},
    )
