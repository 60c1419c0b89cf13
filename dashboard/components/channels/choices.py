"""Choosing a channel or a graph, on any tab."""

from collections.abc import Sequence

import streamlit as st

from capsmodel.arrays import Array
from capsmodel.explain.maps import Channel
from capsmodel.explain.patterns.capsules import Source
from capsmodel.plots.patterns import source_tile
from capsmodel.plots.targets import by_target
from capsmodel.store.runs import Run
from dashboard import layout
from dashboard.components.gallery import Tile, gallery
from dashboard.components.graph_picker import graph_titles
from dashboard.export import titled
from dashboard.queries import channels, runs
from dashboard.text import literal


def capsule_channels(run: Run, fold: int) -> dict[str, Channel]:
    return {name: channel for name, channel in channels.channels(run, fold).items() if channel.role != "view"}


def dot_colours(run: Run, column: int, graphs: Array) -> list[str | None]:
    """The colours of these graphs' classes or labels. Numbers have none."""
    colouring = by_target(run.target, runs.dataset(run).targets[graphs], column)
    return [(colouring.colours or {}).get(value) for value in colouring.values]


def graph_gallery(run: Run, fold: int, column: int, graphs: Array, *, key: str, title: str, caption: str) -> None:
    """Pictures of the dataset's graphs that open in Inspect."""
    dataset, splits = runs.dataset(run), runs.splits(run, fold)
    titles, colours = graph_titles(run, fold, column, graphs.tolist()), dot_colours(run, column, graphs)
    tiles = [
        Tile(dataset.graphs[index], name, f"{splits[index]} graph", colour, names=dataset.node_names)
        for (index, name), colour in zip(titles.items(), colours, strict=True)
    ]
    gallery(tiles, key=key, title=title, caption=caption, on_click=lambda k: layout.go("inspect", graph=graphs[k]))


def source_gallery(run: Run, fold: int, channel: str, sources: Sequence[Source]) -> None:
    """The substructures that a capsule is named after."""
    if not sources:
        st.caption("No substructure feeds this capsule much more than the other nodes do.")
    gallery(
        [source_tile(each, runs.dataset(run).node_names) for each in sources],
        key="sources",
        title=titled(f"What feeds {channel}", run, fold),
        caption=f"What feeds {literal(channel)}, in a sample of the dataset.",
    )
