"""The figures of the Studies page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import plotly.graph_objects as go

from capsmodel.plots import palette


@dataclass(frozen=True)
class Sized:
    """A network's mean figures at one size, such as "2-4-8"."""

    size: str
    capsules: bool
    parameters: int | None
    train: float
    test: float


def with_quoted(figure: go.Figure, quoted: Mapping[int, float]) -> go.Figure:
    """Add the paper's figures, by row, to a chart of `comparison.intervals`."""
    if not quoted:
        return figure
    return figure.add_scatter(
        x=list(quoted.values()),
        y=list(quoted),
        mode="markers",
        name="Quoted from the paper",
        marker={"color": palette.CLASSES[1], "size": 11, "symbol": "diamond-open", "line": {"width": 2}},
        hovertemplate="Quoted from the paper: %{x:.1f}<extra></extra>",
    )


def against_size(networks: Sequence[Sized], axis: str, form: str) -> go.Figure:
    """The paper's Figure 3: training and test figures of both kinds of network at each size."""
    figure = go.Figure()
    for capsules, colour in ((True, palette.ACCENT), (False, palette.MUTED)):
        # A line has a gap between the two widths of node capsule.
        widths = groupby((each for each in networks if each.capsules == capsules), lambda each: each.size[0])
        points = [each for _, same in widths for each in (*same, None)]
        for part, dash, symbol in (("test", "solid", "circle"), ("train", "dot", "circle-open")):
            figure.add_scatter(
                x=[each and each.size for each in points],
                y=[each and getattr(each, part) for each in points],
                customdata=[each and each.parameters for each in points],
                name=f"{'Capsules' if capsules else 'Scalars'}, {part}",
                mode="lines+markers",
                line={"color": colour, "dash": dash},
                marker={"size": 9, "symbol": symbol},
                hovertemplate=f"%{{y:{form}}} with %{{customdata:,}} parameters",
            )
    title = "Node capsule width – graph capsule width – graph capsules"
    return figure.update_layout(
        height=380,
        hovermode="x unified",
        legend={"orientation": "h", "y": 1.12},
        xaxis={"title": title, "type": "category", "categoryarray": list(dict.fromkeys(n.size for n in networks))},
        yaxis={"title": axis},
    )
