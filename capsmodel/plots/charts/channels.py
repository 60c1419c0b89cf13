"""What channels track, what a decoder makes of them, and whether explanations hold up."""

import pandas as pd
import plotly.graph_objects as go

from capsmodel.plots import palette
from capsmodel.plots.text import chart_text

_DASHES = ("solid", "dash", "dot")  # hues are kept for classes


def tracked_bars(explained: pd.Series) -> go.Figure:
    bars = go.Bar(
        x=explained.to_numpy(),
        y=[chart_text(name) for name in explained.index],
        orientation="h",
        marker_color=palette.ACCENT,
        texttemplate="%{x:.0%}",
        textposition="outside",
        hoverinfo="skip",
    )
    return go.Figure(bars).update_layout(
        height=300,
        xaxis={"range": [0, 1.12], "tickformat": ".0%", "tickvals": [0, 0.5, 1]},
        yaxis={"autorange": "reversed", "type": "category"},
        margin={"t": 8, "b": 8, "l": 8, "r": 8},
    )


def sweep_lines(decoded: pd.DataFrame, own: float) -> go.Figure:
    """A line for each entry's change, against the swept value. `own` is the graph's real value."""
    figure = go.Figure()
    for place, (name, column) in enumerate(decoded.items()):
        line = {
            "color": (palette.ACCENT, palette.MUTED)[place // len(_DASHES) % 2],
            "dash": _DASHES[place % len(_DASHES)],
        }
        figure.add_scatter(x=decoded.index, y=column, name=chart_text(name), mode="lines", line=line)
    figure.add_vline(own, line={"dash": "dot", "color": palette.MUTED}, annotation_text="this graph")
    return figure.update_layout(
        height=380,
        xaxis_title="Value of the dimension",
        yaxis={"title": "Change in the reconstruction", "hoverformat": "+.3f"},
        hovermode="x unified",
    )


def deletion_lines(curves: pd.DataFrame, lead_title: str) -> go.Figure:
    """The mean lead of the original prediction as nodes go, for each order of deletion."""
    figure = go.Figure()
    styles = (
        {"color": palette.ACCENT},
        {"color": palette.ACCENT, "dash": "dash"},
        {"color": palette.MUTED, "dash": "dot"},
    )
    for (order, rows), line in zip(curves.groupby("order", sort=False), styles, strict=False):
        lead = rows.groupby("deleted")["lead"].mean()
        figure.add_scatter(x=lead.index, y=lead, name=chart_text(order), mode="lines+markers", line=line)
    return figure.update_layout(
        height=380,
        xaxis={"title": "Nodes deleted, most important first", "tickformat": ".0%"},
        yaxis={"title": chart_text(lead_title), "hoverformat": ".3g"},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        hovermode="x unified",
    )


def effect_bars(effects: pd.Series, axis: str, colours: tuple[str, str]) -> go.Figure:
    """A bar for each named edge. `colours` are for a positive and a negative effect."""
    bars = go.Bar(
        x=effects.to_numpy(),
        y=list(range(len(effects))),
        orientation="h",
        marker_color=[colours[int(effect < 0)] for effect in effects],
        hovertemplate="%{x:+.3g}<extra></extra>",
    )
    names = {"tickvals": list(range(len(effects))), "ticktext": [chart_text(name) for name in effects.index]}
    return go.Figure(bars).update_layout(
        height=420,
        xaxis={"title": chart_text(axis), "zeroline": True},
        yaxis={"autorange": "reversed", "showgrid": False, "zeroline": False, **names},
        margin={"t": 8, "b": 8, "l": 8, "r": 8},
    )
