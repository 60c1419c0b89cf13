"""Learning curves."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd
import plotly.graph_objects as go

from capsmodel.plots import palette
from capsmodel.training.task import Epoch

Histories = Mapping[int, Sequence[Epoch]]  # by fold
_PANELS = {"loss": ({}, ".3f"), "accuracy": ({"xaxis": "x2", "yaxis": "y2"}, ".1%")}
_COLOURS = {"train": palette.MUTED, "validation": palette.ACCENT}


def curves(histories: Histories, front: int, epochs: int, majority: float) -> go.Figure:
    """Loss and accuracy by epoch: the fold `front` in bold, the others faint behind it."""
    behind = [history for fold, history in histories.items() if fold != front]
    lines = []
    for measure, (axes, shown) in _PANELS.items():
        for split, colour in _COLOURS.items():
            name = f"{split}_{measure}"
            # One trace with gaps for all the other folds, because this chart is redrawn as training goes on.
            faint = go.Scatter(
                x=[number for history in behind for number in (*range(1, len(history) + 1), None)],
                y=[epoch and getattr(epoch, name) for history in behind for epoch in (*history, None)],
                mode="lines",
                line={"color": palette.faded(colour, 0.3), "width": 1},
                hoverinfo="skip",
                showlegend=False,
                legendgroup=split,
                **axes,
            )
            bold = go.Scatter(
                x0=1,
                y=[getattr(epoch, name) for epoch in histories[front]],
                mode="lines" if len(histories[front]) > 1 else "markers",
                line={"color": colour, "width": 2.5},
                name=f"{split.capitalize()}, fold {front + 1}",
                hovertemplate=f"Epoch %{{x}}: {split} {measure} %{{y:{shown}}}<extra></extra>",
                showlegend=measure == "loss",
                legendgroup=split,
                **axes,
            )
            lines += [faint, bold]
    floor = go.Scatter(
        x=[0, epochs + 1],
        y=[majority, majority],
        mode="lines",
        line={"color": palette.MUTED, "width": 1, "dash": "dot"},
        name="Always the largest class",
        **_PANELS["accuracy"][0],
    )
    along = {"title": "Epoch", "range": [0.5, epochs + 0.5], "dtick": 1 if epochs < 12 else None}
    layout = go.Layout(
        xaxis=along | {"domain": [0, 0.465]},
        xaxis2=along | {"domain": [0.535, 1], "anchor": "y2"},
        yaxis={"title": "Loss", "rangemode": "tozero"},
        yaxis2={"title": "Accuracy", "tickformat": ".0%", "anchor": "x2"},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        height=290,
    )
    return go.Figure([*lines, floor], layout)


def curves_table(histories: Histories) -> pd.DataFrame:
    return pd.DataFrame(
        {"fold": fold + 1, "epoch": number, **asdict(epoch)}
        for fold, history in histories.items()
        for number, epoch in enumerate(history, 1)
    )
