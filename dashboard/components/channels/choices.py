"""Choosing a channel or a graph, on any tab."""

from collections.abc import Mapping

from capsmodel.arrays import Array
from capsmodel.explain.maps import Channel
from capsmodel.plots import palette
from capsmodel.store.runs import Run
from dashboard import selection
from dashboard.components.gallery import Tile, gallery
from dashboard.components.graph_picker import graph_titles
from dashboard.queries import runs


def channel_picker(offered: Mapping[str, Channel]) -> Channel:
    return offered[selection.picker("channel", "Channel", {name: name for name in offered}, width=260)]


def graph_gallery(run: Run, fold: int, graphs: Array, *, key: str, caption: str) -> None:
    """Pictures of the dataset's graphs that open in Inspect."""
    dataset, splits = runs.dataset(run), runs.splits(run, fold)
    tiles = [
        Tile(dataset.graphs[index], title, f"{splits[index]} graph", palette.class_colour(dataset.targets[index]))
        for index, title in graph_titles(run, fold, graphs.tolist()).items()
    ]
    if (clicked := gallery(tiles, key=key, caption=caption, clickable=True)) is not None:
        selection.go("inspect", graph=graphs[clicked])
