"""Learning curves."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from capsmodel.training.task import Epoch
from dashboard import palette

Histories = Mapping[int, Sequence[Epoch]]  # by fold
_COLOURS = {"train": palette.MUTED, "validation": palette.ACCENT}


def curves(histories: Histories, front: int, epochs: int, majority: float) -> go.Figure:
    """Loss and accuracy by epoch: the fold `front` in bold, the others faint behind it."""
    figure = make_subplots(cols=2, horizontal_spacing=0.07)
    for fold in sorted(histories, key=lambda fold: fold == front):
        for split, colour in _COLOURS.items():
            for column, (measure, shown) in enumerate({"loss": ".3f", "accuracy": ".1%"}.items(), 1):
                line = go.Scatter(
                    x0=1,
                    y=[getattr(epoch, f"{split}_{measure}") for epoch in histories[fold]],
                    mode="lines" if len(histories[fold]) > 1 else "markers",
                    line={"color": colour, "width": 2.5 if fold == front else 1},
                    opacity=1 if fold == front else 0.3,
                    name=f"{split.capitalize()}, fold {front + 1}",
                    legendgroup=split,
                    showlegend=fold == front and column == 1,
                    hovertemplate=f"Fold {fold + 1}, epoch %{{x}}<br>{split} {measure} %{{y:{shown}}}<extra></extra>",
                )
                figure.add_trace(line, row=1, col=column)
    floor = {"color": palette.MUTED, "width": 1, "dash": "dot"}
    figure.add_scatter(
        x=[0, epochs + 1], y=[majority] * 2, mode="lines", line=floor, name="Always the largest class", row=1, col=2
    )
    figure.update_xaxes(title="Epoch", range=[0.5, epochs + 0.5], dtick=1 if epochs < 12 else None)
    figure.update_yaxes(title="Loss", rangemode="tozero", col=1)
    figure.update_yaxes(title="Accuracy", tickformat=".0%", col=2)
    return figure.update_layout(height=290, legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"})


def curves_table(histories: Histories) -> pd.DataFrame:
    return pd.DataFrame(
        {"fold": fold + 1, "epoch": number, **asdict(epoch)}
        for fold, history in histories.items()
        for number, epoch in enumerate(history, 1)
    )
