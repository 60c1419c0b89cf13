"""Patterns and capsules as small drawings, and their figures in words."""

from collections.abc import Sequence

import numpy as np

from capsmodel.data.dataset import Dataset
from capsmodel.data.targets import Target
from capsmodel.explain.patterns.capsules import Source
from capsmodel.explain.patterns.evidence import Pattern
from capsmodel.plots import palette
from capsmodel.plots.drawing.figure import lay_out_part
from capsmodel.plots.drawing.shading import Shading
from capsmodel.plots.drawing.sheet import Tile


def colour_of(pattern: Pattern, target: Target, column: int) -> str:
    """As contributions are coloured."""
    if not target.exclusive:
        return palette.CLASSES[pattern.effect > 0]
    if pattern.effect > 0:
        return palette.class_colour(column)
    return palette.class_colour(1 - column) if len(target.names) == 2 else palette.MUTED


def direction(pattern: Pattern, target: Target, column: int) -> str:
    """Such as "argues for active" or "lowers pKi"."""
    verbs = ("lowers", "raises") if target.continuous else ("argues against", "argues for")
    return f"{verbs[pattern.effect > 0]} {target.names[column]}"


def effect_text(pattern: Pattern) -> str:
    return f"{pattern.effect:+.2g}" + (" ({:+.2g} to {:+.2g})".format(*pattern.interval) if pattern.interval else "")


def measured_text(value: float | None, target: Target) -> str:
    return "none" if value is None else f"{value:.3g}" if target.continuous else f"{value:.0%}"


def measured_title(target: Target, column: int) -> str:
    return f"{'Mean' if target.continuous else 'Share of'} {target.names[column]}"


def about_effects(target: Target, column: int, dataset: Dataset) -> str:
    name = target.names[column]
    score = (
        f"the lead of {name}"
        if target.exclusive
        else f"the predicted {name}"
        if target.continuous
        else f"the score for {name}"
    )
    if dataset.node_names:
        return (
            f"An effect is the change in {score} that is lost when a connection is removed or set to its usual weight."
        )
    return f"An effect is what a pattern's nodes add to {score} in a graph that has it, beyond as many average nodes."


def pattern_tile(pattern: Pattern, dataset: Dataset, column: int) -> Tile:
    """One match on its own. `dataset` is the run's."""
    (graph, nodes), colour = pattern.example, colour_of(pattern, dataset.target, column)
    figure = lay_out_part(dataset.graphs[graph], nodes, dataset.node_names)
    note = f"{pattern.effect:+.2g} in {pattern.graphs:,} graphs" + " ✓" * pattern.supported
    return Tile(figure, pattern.name, note, colour, _lit(figure.graph.num_nodes, nodes, colour))


def match_tile(pattern: Pattern, dataset: Dataset, column: int, graph: int, note: str) -> Tile:
    """A whole graph, with its matches marked."""
    whole, colour = dataset.graphs[graph], colour_of(pattern, dataset.target, column)
    shading = _lit(whole.num_nodes, pattern.matched(graph).tolist(), colour)
    return Tile(whole, whole.name or f"Graph {graph + 1}", note, shading=shading, names=dataset.node_names)


def source_tile(source: Source, names: Sequence[str]) -> Tile:
    note = f"{source.share:.0%} of its input, {source.usual:.0%} of nodes"
    shading = _lit(source.graph.num_nodes, source.nodes, palette.ACCENT)
    return Tile(lay_out_part(source.graph, source.nodes, names), source.name, note, shading=shading)


def _lit(nodes: int, marked: Sequence[int], colour: str) -> Shading:
    return Shading("Match", np.isin(np.arange(nodes), marked) * 1.0, 1.6, colour, legend=False)
