"""Routing as a flow from node channels through the voting capsules to the classes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capsmodel.arrays import Array
from capsmodel.data.targets import Target
from capsmodel.plots import palette
from capsmodel.plots.text import chart_text
from capsmodel.training.trace import Trace

_ALONG = np.linspace(0, 1, 14)
_WIDTHS = 8  # lines of about one width share a trace: a trace each would take seconds to draw


def routing_flow(trace: Trace, target: Target, column: int, round_: int, chosen: int) -> go.Figure:
    """Line width is the coupling, on one scale for all rounds. A capsule's `customdata` is its channel.

    Classes have their own colours. Of labels and numbers, only `column` has one.
    """
    couplings, classes = trace.rounds[round_], len(target.names)
    middle, right = _heights(len(trace.voting_channels)), (_heights(classes) - 0.5) * min(1, 0.3 * classes) + 0.5
    colours = [palette.CLASSES[1] if k == column else palette.MUTED for k in range(classes)]
    colours = [palette.class_colour(k) for k in range(classes)] if target.exclusive else colours
    is_chosen = np.arange(len(middle)) == chosen
    figure = go.Figure()
    if couplings.to_voting is not None:
        left = _heights(len(couplings.to_voting))
        strongest = max(other.to_voting.max() for other in trace.rounds if other.to_voting is not None)
        strength = couplings.to_voting / strongest
        figure.add_traces(_lines(0, left, middle, strength * ~is_chosen, palette.faded(palette.MUTED, 0.15)))
        figure.add_traces(_lines(0, left, middle, strength * is_chosen, palette.faded(palette.ACCENT, 0.85)))
        figure.add_trace(
            _stops(0, left, _sources(trace, len(left)), "middle left", {"color": palette.MUTED, "size": 9})
        )
    for colour in dict.fromkeys(colours):
        strength = couplings.to_classes * (np.array(colours) == colour)
        figure.add_traces(_lines(1, middle, right, strength * ~is_chosen[:, None], palette.faded(colour, 0.3)))
        figure.add_traces(_lines(1, middle, right, strength * is_chosen[:, None], colour))
    sizes = np.full(classes, 22.0) if target.continuous else 10 + 24 * trace.lengths
    ends = {"color": colours, "size": sizes * min(1, 10 / classes), "opacity": 1}
    figure.add_trace(_stops(2, right, target.names, "middle right", ends))
    figure.add_scatter(
        x=np.ones(len(middle)),
        y=middle,
        mode="markers+text",
        text=[str(number + 1) for number in range(len(middle))],
        textfont={"color": "white", "size": 10},
        marker={"size": min(21, 340 / len(middle)), "color": np.where(is_chosen, palette.ACCENT, palette.MUTED)},
        unselected={"marker": {"opacity": 1}, "textfont": {"color": "white"}},
        customdata=list(range(len(middle))),
        hovertext=[chart_text(name) for name in trace.voting_channels],
        hoverinfo="text",
    )
    start = 0.9 if couplings.to_voting is None else -0.42
    figure.update_xaxes(visible=False, fixedrange=True, range=[start, 2.45])
    figure.update_yaxes(visible=False, fixedrange=True, range=[1, 0])
    return figure.update_layout(showlegend=False, height=420, margin={"t": 0, "b": 0, "l": 0, "r": 0})


def routing_table(trace: Trace, class_names: Sequence[str]) -> pd.DataFrame:
    rows = []
    for number, couplings in enumerate(trace.rounds, 1):
        steps = [(couplings.to_classes, trace.voting_channels, class_names)]
        if couplings.to_voting is not None:
            steps.insert(0, (couplings.to_voting, _sources(trace, len(couplings.to_voting)), trace.voting_channels))
        for matrix, children, parents in steps:
            rows += [(number, children[i], parents[j], value) for (i, j), value in np.ndenumerate(matrix)]
    return pd.DataFrame(rows, columns=["round", "from", "to", "coupling"])


def _sources(trace: Trace, count: int) -> tuple[str, ...]:
    named = trace.measure.channels
    return named if len(named) == count else tuple(f"Channel {number + 1}" for number in range(count))


def _heights(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


def _stops(x: int, heights: Array, names: Sequence[str], side: str, marker: dict[str, object]) -> go.Scatter:
    text = [chart_text(name) for name in names]
    look = {"mode": "markers+text", "textposition": side, "marker": marker, "unselected": {"marker": {"opacity": 1}}}
    return go.Scatter(x=[x] * len(heights), y=heights, text=text, hoverinfo="skip", **look)


def _lines(x: int, starts: Array, ends: Array, strength: Array, colour: str) -> list[go.Scatter]:
    """An S-curve from each start to each end, as wide as `strength` (starts, ends), from 0 to 1, says."""
    along = np.append(_ALONG, np.nan)  # the gap between two curves of one trace
    levels = np.rint(strength * _WIDTHS).astype(int)
    lines = []
    for level in np.unique(levels[levels > 0]):
        first, second = np.nonzero(levels == level)
        y = starts[first, None] + (ends[second] - starts[first])[:, None] * along**2 * (3 - 2 * along)
        line = {"color": colour, "width": 5 * level / _WIDTHS, "shape": "spline"}
        lines.append(go.Scatter(x=np.tile(x + along, len(y)), y=y.ravel(), mode="lines", line=line, hoverinfo="skip"))
    return lines
