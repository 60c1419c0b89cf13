"""Charts of a dataset, and of how far its predictions can be trusted."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capsmodel.arrays import Array
from capsmodel.evaluation.calibration import Reliability
from capsmodel.plots import palette
from capsmodel.plots.text import chart_text

_LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0}


def sizes(counts: Array, targets: Array, class_names: Sequence[str], noun: str) -> go.Figure:
    """A histogram of each class's node or edge counts, stacked. A long tail goes into the last bar."""
    top = int(np.quantile(counts, 0.99))
    step = 1 + (top - counts.min()) // 40
    starts = np.arange(counts.min(), top + 1, step)
    bins = np.digitize(counts, starts) - 1
    figure = go.Figure(
        [
            go.Bar(
                x=starts + (step - 1) / 2,
                y=np.bincount(bins[targets == target], minlength=len(starts)),
                name=chart_text(name),
                marker={"color": palette.class_colour(target), "line_width": 0},
            )
            for target, name in enumerate(class_names)
        ]
    )
    layout = {"barmode": "stack", "bargap": 0.08, "legend": _LEGEND | {"traceorder": "normal"}, "height": 320}
    return figure.update_layout(layout, xaxis_title=f"{noun} in a graph", yaxis_title="Graphs")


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
