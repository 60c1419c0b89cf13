"""Learning curves."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from capsmodel.data.targets import Metric
from capsmodel.plots import palette
from capsmodel.training.task import Epoch

Histories = Mapping[str, Sequence[Epoch]]  # by the fold as it is shown
_COLOURS = {"train": palette.MUTED, "validation": palette.ACCENT}
_SECOND = {"xaxis": "x2", "yaxis": "y2"}


def curves(histories: Histories, epochs: int, metric: Metric, floor: float, floor_title: str) -> go.Figure:
    """Loss and `metric` by epoch: the last fold in bold, the others faint behind it."""
    *behind, front = histories.values()
    percent = metric.scale == 100
    panels = {"loss": ({}, "loss", ".3f"), "score": (_SECOND, metric.word, ".1%" if percent else ".3f")}
    lines = []
    for measure, (axes, word, shown) in panels.items():
        for part, colour in _COLOURS.items():
            name = f"{part}_{measure}"
            # One trace with gaps for all the other folds, because this chart is redrawn as training goes on.
            faint = go.Scatter(
                x=[number for history in behind for number in (*range(1, len(history) + 1), None)],
                y=[epoch and getattr(epoch, name) for history in behind for epoch in (*history, None)],
                mode="lines",
                line={"color": palette.faded(colour, 0.3), "width": 1},
                hoverinfo="skip",
                showlegend=False,
                legendgroup=part,
                **axes,
            )
            bold = go.Scatter(
                x0=1,
                y=[getattr(epoch, name) for epoch in front],
                mode="lines" if len(front) > 1 else "markers",
                line={"color": colour, "width": 2.5},
                name=f"{part.capitalize()}, fold {list(histories)[-1]}",
                hovertemplate=f"Epoch %{{x}}: {part} {word} %{{y:{shown}}}<extra></extra>",
                showlegend=measure == "loss",
                legendgroup=part,
                **axes,
            )
            lines += [faint, bold]
    if not math.isnan(floor):
        style = {"color": palette.MUTED, "width": 1, "dash": "dot"}
        name = f"Floor: {floor_title.lower()}"
        lines.append(go.Scatter(x=[0, epochs + 1], y=[floor, floor], mode="lines", line=style, name=name, **_SECOND))
    along = {"title": "Epoch", "range": [0.5, epochs + 0.5], "dtick": 1 if epochs < 12 else None}
    layout = go.Layout(
        xaxis=along | {"domain": [0, 0.475]},
        xaxis2=along | {"domain": [0.525, 1], "anchor": "y2"},
        yaxis={"title": "Loss", "rangemode": "tozero"},
        yaxis2={"title": metric.title, "tickformat": ".0%" if percent else None, "anchor": "x2", "side": "right"},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        height=290,
    )
    return go.Figure(lines, layout)


def curves_table(histories: Histories, metric: Metric) -> pd.DataFrame:
    return pd.DataFrame(
        {"fold": fold, "epoch": number}
        | {f"{part} loss": getattr(epoch, f"{part}_loss") for part in _COLOURS}
        | {f"{part} {metric.word}{metric.unit}": metric.scale * getattr(epoch, f"{part}_score") for part in _COLOURS}
        for fold, history in histories.items()
        for number, epoch in enumerate(history, 1)
    )
