"""Predicted numbers against measured ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from capsmodel.plots import palette
from capsmodel.plots.text import chart_text

_KINDS = {
    "": ("Test graph", "circle"),
    ">": ("At least this", "triangle-right"),
    "<": ("At most this", "triangle-left"),
}


@dataclass(frozen=True)
class Points:
    """One item for each graph."""

    names: Sequence[str]
    truths: Sequence[str]  # such as "6.2" or ">10"
    measured: Sequence[float]
    predicted: Sequence[float]
    errors: Sequence[float]  # none on the right side of a bound


def against_measured(points: Points, name: str, half_width: float | None, residuals: bool = False) -> go.Figure:
    """Predictions, or their errors, in a band of `half_width`. A point's `customdata` starts with its position."""
    x, y = np.array(points.measured), np.array(points.errors if residuals else points.predicted)
    low, high = (x.min(), x.max()) if residuals else (min(x.min(), y.min()), max(x.max(), y.max()))
    ends = np.array([low, high]) + np.array([-0.04, 0.04]) * (high - low or 1)
    exact = np.zeros(2) if residuals else ends
    figure = go.Figure()
    if half_width is not None:
        figure.add_scatter(
            x=[*ends, *ends[::-1]],
            y=[*(exact - half_width), *(exact + half_width)[::-1]],
            mode="none",
            fill="toself",
            fillcolor=palette.faded(palette.MUTED, 0.15),
            name="90% interval",
            hoverinfo="skip",
        )
    line = {"color": palette.MUTED, "width": 1, "dash": "dash"}
    figure.add_scatter(x=ends, y=exact, mode="lines", line=line, showlegend=False, hoverinfo="skip")
    sides = np.array([truth[0] if truth[0] in "<>" else "" for truth in points.truths])
    for side, (title, symbol) in _KINDS.items():
        if rows := np.flatnonzero(sides == side).tolist():
            colour = palette.faded(palette.CLASSES[1] if side else palette.ACCENT, 0.65)
            figure.add_scatter(
                x=x[rows],
                y=y[rows],
                mode="markers",
                marker={"color": colour, "size": 9 if side else 7, "symbol": symbol},
                name=title,
                customdata=[[row, chart_text(points.truths[row]), points.predicted[row]] for row in rows],
                text=[chart_text(points.names[row]) for row in rows],
                hovertemplate="%{text}<br>Measured %{customdata[1]}, predicted %{customdata[2]:.3~g}<extra></extra>",
            )
    up = "Predicted minus measured" if residuals else f"Predicted {chart_text(name)}"
    return figure.update_layout(
        height=420,
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        xaxis={"title": f"Measured {chart_text(name)}", "range": ends, "showgrid": True, "zeroline": False},
        yaxis={"title": up, "range": None if residuals else ends, "zeroline": False},
    )
