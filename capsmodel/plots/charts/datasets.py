"""Charts of a dataset, and of how far its predictions can be trusted."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capsmodel.arrays import Array
from capsmodel.evaluation.calibration import Reliability
from capsmodel.plots import palette
from capsmodel.plots.text import chart_text

_LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0}


def _stacked(figure: go.Figure, **layout: Any) -> go.Figure:
    legend = _LEGEND | {"traceorder": "normal"}
    return figure.update_layout({"barmode": "stack", "bargap": 0.08, "legend": legend, "height": 320}, **layout)


def _bars(name: str, colour: str, **data: Any) -> go.Bar:
    return go.Bar(name=chart_text(name), marker={"color": colour, "line_width": 0}, **data)


def sizes(counts: Array, groups: Array, colours: Mapping[str, str], noun: str) -> go.Figure:
    """A histogram of node or edge counts, stacked by each graph's group. A long tail goes into the last bar."""
    top = int(np.quantile(counts, 0.99))
    step = 1 + (top - counts.min()) // 40
    starts = np.arange(counts.min(), top + 1, step)
    bins = np.digitize(counts, starts) - 1
    heights = {name: np.bincount(bins[groups == name], minlength=len(starts)) for name in colours}
    bars = [_bars(name, colours[name], x=starts + (step - 1) / 2, y=own) for name, own in heights.items() if own.any()]
    return _stacked(go.Figure(bars), xaxis_title=f"{noun} in a graph", yaxis_title="Graphs")


def values(measured: Array, bounded: Array, name: str) -> go.Figure:
    """A histogram of a column of numbers, NaN where there is none. A bound stands at its value."""
    known = np.isfinite(measured)
    edges = np.histogram_bin_edges(measured[known], min(40, 2 + int(known.sum() ** 0.5)))
    kinds = (("Measured", palette.ACCENT, known & ~bounded), ("Bounds", palette.MUTED, bounded))
    bars = [
        _bars(kind, colour, x=(edges[1:] + edges[:-1]) / 2, y=np.histogram(measured[rows], edges)[0])
        for kind, colour, rows in kinds
        if rows.any()
    ]
    return _stacked(go.Figure(bars), xaxis_title=chart_text(name), yaxis_title="Graphs")


def answers(counts: pd.DataFrame) -> go.Figure:
    """A bar for each label, from a table with the columns Label, Yes, No and Empty."""
    rows = list(range(len(counts)))
    colours = {"Yes": palette.CLASSES[1], "No": palette.CLASSES[0], "Empty": palette.faded(palette.MUTED, 0.35)}
    bars = [_bars(a, colours[a], x=counts[a], y=rows, orientation="h") for a in colours if counts[a].any()]
    axis = {"tickvals": rows, "ticktext": [chart_text(name) for name in counts["Label"]], "autorange": "reversed"}
    layout = {"yaxis": axis | {"showgrid": False, "automargin": True}, "xaxis_title": "Graphs", "bargap": 0.25}
    return _stacked(go.Figure(bars)).update_layout(layout, height=130 + 24 * len(counts))


def similarities(groups: Mapping[str, Array], stressed: str) -> go.Figure:
    """A box of Tanimoto similarities for each group of molecules."""
    figure = go.Figure(
        [
            go.Box(
                x=values, name=name, boxpoints=False, line_color=palette.ACCENT if name == stressed else palette.MUTED
            )
            for name, values in groups.items()
        ]
    )
    axis = {"title": "Similarity to the nearest training compound", "range": [0, 1.02], "showgrid": True}
    return figure.update_layout(xaxis=axis, yaxis_autorange="reversed", showlegend=False, height=320)


def long_form(groups: Mapping[str, Array]) -> pd.DataFrame:
    """The data of `similarities`."""
    rows = [(name, value) for name, values in groups.items() for value in values]
    return pd.DataFrame(rows, columns=["compounds", "similarity"])


def reliability(curves: Mapping[str, Reliability], class_name: str) -> go.Figure:
    """Observed share against predicted probability. The last curve is the stressed one."""
    diagonal = {"color": palette.MUTED, "dash": "dot", "width": 1}
    figure = go.Figure(go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=diagonal, showlegend=False, hoverinfo="skip"))
    for position, (name, curve) in enumerate(curves.items(), 1):
        interval = {"array": curve.high - curve.observed, "arrayminus": curve.observed - curve.low}
        figure.add_scatter(
            x=curve.predicted,
            y=curve.observed,
            name=name,
            mode="lines+markers",
            line_color=palette.ACCENT if position == len(curves) else palette.MUTED,
            line_dash="dash" if 1 < position < len(curves) else "solid",
            error_y=interval | {"thickness": 1, "width": 0},
            customdata=curve.graphs,
            hovertemplate="%{customdata} graphs: %{x:.0%} predicted, %{y:.0%} observed<extra></extra>",
        )
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    return figure.update_layout(
        xaxis=axis | {"title": f"Predicted probability of {chart_text(class_name)}"},
        yaxis=axis | {"title": "Observed share"},
        legend=_LEGEND,
        showlegend=len(curves) > 1,
        height=320,
    )
