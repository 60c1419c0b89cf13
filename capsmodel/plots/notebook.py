"""Explanations and channel maps that draw themselves in a notebook. They ask nothing of a network."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import plotly.graph_objects as go

from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.explain.maps import channels_of, sample
from capsmodel.explain.tsne import tsne
from capsmodel.plots import paper
from capsmodel.plots.charts.maps import cells
from capsmodel.plots.drawing.figure import Figure, lay_out
from capsmodel.plots.drawing.shading import Shading, relative
from capsmodel.plots.drawing.sheet import Tile, sheet
from capsmodel.plots.targets import arguing, by_target
from capsmodel.training.trace import CapsuleLayer, Trace

_PERPLEXITY, _COLUMNS, _DRAWN = 30, 5, 10


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why a model gave one graph its scores: `contributions.sum(0) + remainder` equals the scores.

    Attributes:
        graph: The graph as the model saw it.
        warnings: What was changed in the graph, and why the answer may be doubted.
    """

    graph: Graph
    trace: Trace
    target: Target
    warnings: tuple[str, ...] = ()
    node_names: tuple[str, ...] = ()  # those that the training graphs share

    @property
    def attention(self) -> Array:
        """(nodes, channels): where the model looked. Each channel sums to 1."""
        return self.trace.measure.values

    @property
    def contributions(self) -> Array:
        """(nodes, outputs): each node's signed share of each score."""
        return self.trace.contributions

    @property
    def remainder(self) -> Array:
        """(outputs,): the part of each score that belongs to no node."""
        return self.trace.remainder

    @property
    def scores(self) -> Array:
        """(outputs,): the score of each class, label or number."""
        return self.trace.lengths

    @property
    def names(self) -> tuple[str, ...]:
        """The outputs, in the order of `scores` and of the columns of `contributions`."""
        return self.target.names

    def svg(self, name: str | None = None) -> str:
        """The contributions to one class, label or number, as an SVG file. Default: the predicted or wanted one."""
        predicted = name is None and self.target.exclusive
        column = int(self.scores.argmax()) if predicted else self.target.column_of(name)
        verdict = self.target.verdicts(self.scores[None], column)[0]
        title = f"Predicted {verdict}" if self.target.exclusive else f"{self.target.names[column]}: {verdict}"
        return self._drawn(title, arguing(self.target, self.contributions[:, column], column))

    @cached_property
    def _figure(self) -> Figure:
        return lay_out(self.graph, np.abs(self.contributions).max(axis=1), names=self.node_names)

    def _drawn(self, title: str, shading: Shading) -> str:
        tile = Tile(self._figure, "", shading=shading, unseen=~self.trace.seen)
        return sheet(" · ".join(filter(None, [title, self.graph.name])), [tile], numbered=True, cell=460)

    def __repr__(self) -> str:
        return f"Explanation({self.graph.name!r}, {self._scores_text()})"

    def _scores_text(self) -> str:
        return ", ".join(f"{name} {score:.3g}" for name, score in zip(self.names, self.scores, strict=True))

    def _repr_html_(self) -> str:
        name = self.trace.measure.name
        pictures = self.svg() + self._drawn(name, relative(name, self.attention.mean(axis=1)))
        lines = "".join(f"<p>{html.escape(line)}</p>" for line in (f"Scores: {self._scores_text()}.", *self.warnings))
        return f'<div style="display: flex; flex-wrap: wrap; gap: 8px">{pictures}</div>{lines}'


class Explanations(list[Explanation]):
    """A list that draws its first few."""

    def _repr_html_(self) -> str:
        rest = f"<p>And {len(self) - _DRAWN:,} more.</p>" if len(self) > _DRAWN else ""
        return "".join(explanation._repr_html_() for explanation in self[:_DRAWN]) + rest


@dataclass(frozen=True, eq=False, repr=False)
class ChannelMaps:
    """A t-SNE map of a dataset's graphs for each channel of a model, coloured by what was measured."""

    layers: Sequence[CapsuleLayer]
    dataset: Dataset

    @cached_property
    def graphs(self) -> Array:
        """The positions in the dataset of the graphs that are mapped: all, or a sample of 5,000."""
        return sample(np.arange(len(self.dataset)))

    @cached_property
    def points(self) -> dict[str, Array]:
        """By channel: (graphs, 2)."""
        channels = channels_of(self.layers).items()
        return {name: tsne(channel.vectors[self.graphs], _PERPLEXITY) for name, channel in channels}

    def figure(self, name: str | None = None) -> go.Figure:
        """The maps as a Plotly figure. Of several labels or numbers, `name` colours them; default: the wanted one."""
        target = self.dataset.target
        colouring = by_target(target, self.dataset.targets[self.graphs], target.column_of(name))
        known = np.isfinite(colouring.values) if target.continuous else slice(None)
        columns = min(len(self.points), _COLUMNS)
        height = 80 + min(440, paper.WIDTH // columns) * -(-len(self.points) // columns)
        maps = {channel: points[known] for channel, points in self.points.items()}
        figure = cells(maps, replace(colouring, values=colouring.values[known]), columns=columns, height=height)
        return figure.update_layout(template=paper.TEMPLATE, margin={"t": 40, "b": 8, "l": 8, "r": 8})

    def __repr__(self) -> str:
        return f"ChannelMaps({len(channels_of(self.layers))} channels, {len(self.graphs)} graphs)"

    def _repr_html_(self) -> str:
        """A frame of its own holds Plotly's script, which a notebook's module loader would otherwise take over."""
        figure = self.figure()
        page = figure.to_html(full_html=False, include_plotlyjs=True, config={"displayModeBar": False})
        style = "<style>body { margin: 0 } .shapelayer path { stroke-linecap: round }</style>"
        box = f'style="width: 100%; max-width: {paper.WIDTH}px; height: {figure.layout.height + 4}px; border: 0"'
        return f'<iframe sandbox="allow-scripts" {box} srcdoc="{html.escape(style + page)}"></iframe>'
