"""Every channel's map, with one enlarged."""

import numpy as np
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.explain import maps
from capsmodel.explain.maps import Channel
from capsmodel.plots import palette
from capsmodel.plots.charts.maps import Colouring, cells, enlarged
from capsmodel.store.runs import Run
from dashboard import layout, selection
from dashboard.components.channels.choices import channel_picker, graph_gallery
from dashboard.components.chart import chart
from dashboard.components.graph_picker import graph_titles
from dashboard.components.maps import PERPLEXITY, await_tsne, by_class, maps_now, points_table
from dashboard.queries import channels, runs

LASSO_TILES = 24
_COLUMNS = 4
_PLAIN_COLOURINGS = ("Class", "Mistakes", "Split")


def atlas(run: Run, fold: int) -> None:
    known = {name: channel for name, channel in channels.channels(run, fold).items() if channel.role != "view"}
    classes = range(len(run.class_names))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        channel = channel_picker(known)
        colour_by = st.selectbox("Colour by", [*_PLAIN_COLOURINGS, *channels.statistics(run)], width=160)
        wanted = st.multiselect(
            "Classes", classes, format_func=run.class_names.__getitem__, placeholder="All classes", width=300
        )
        perplexity = st.selectbox(
            "Perplexity",
            [5, 10, 20, PERPLEXITY, 50, 100],
            index=3,
            width=110,
            help="About how many neighbours t-SNE keeps near each graph. Low values show fine clusters.",
        )
        tool = st.segmented_control("Pointer", ["Click", "Lasso"], default="Click", required=True)
    graphs = maps.sample(np.flatnonzero(np.isin(runs.dataset(run).targets, wanted or classes)))
    if not len(graphs):
        layout.empty_state("No graph has these classes", "Choose others above.")
    drawn = maps_now({name: known[name].vectors[graphs] for name in (channel.name, *known)}, perplexity)
    colouring = _colouring(run, fold, graphs, colour_by)

    left, right = st.columns([6, 5])
    with left:
        picked = _enlarged(run, fold, channel, drawn[channel.name], graphs, colouring, lasso=tool == "Lasso")
    with right:
        names = list(known)

        def enlarge() -> None:
            for point in st.session_state["all-maps"].selection.points[:1]:
                selection.choose(channel=names[point["customdata"]])

        columns = _COLUMNS if len(names) <= 20 else _COLUMNS + 1
        points = {name: drawn[name].points for name in names}
        chart(
            cells(points, colouring, columns=columns, height=max(440, 80 * len(names) // columns), chosen=channel.name),
            lambda: points_table(drawn, graphs, colouring),
            key="all-maps",
            caption="Every channel of this fold. Click a map to enlarge it.",
            on_select=enlarge,
            selection_mode="points",
        )
    await_tsne(list(drawn.values()), perplexity)
    if len(picked) and tool == "Click":
        selection.go("inspect", graph=picked[0])
    if len(picked):
        caption = f"{min(len(picked), LASSO_TILES)} of the {len(picked):,} graphs in the lasso. Click one to open it."
        graph_gallery(run, fold, maps.sample(picked, LASSO_TILES), key="lasso", caption=caption)


def _enlarged(
    run: Run, fold: int, channel: Channel, drawn: maps.Map, graphs: Array, colouring: Colouring, lasso: bool
) -> Array:
    """Returns the graphs that are picked on it."""
    splits = runs.splits(run, fold)
    hover = [f"{title} · {splits[graph]}" for graph, title in graph_titles(run, fold, graphs.tolist()).items()]
    caption = (
        f"{'t-SNE' if drawn.is_tsne else 'PCA'} of {len(graphs):,} graphs; diamonds are test graphs. Neighbours have "
        "similar capsules, but long distances mean little. "
        + ("Draw around a region to see its graphs below." if lasso else "Click a point to open its graph.")
    )
    event = chart(
        enlarged(drawn.points, colouring, hover, splits[graphs] == "test", "lasso" if lasso else "pan"),
        lambda: points_table({channel.name: drawn}, graphs, colouring),
        key="lasso-map" if lasso else "map",
        caption=caption,
        on_select="rerun",
        selection_mode=["lasso", "box"] if lasso else "points",
    )
    return graphs[[point["customdata"] for point in event.selection.points if point["customdata"] < len(graphs)]]


def _colouring(run: Run, fold: int, graphs: Array, title: str) -> Colouring:
    if title == "Class":
        return by_class(run, graphs)
    if title == "Mistakes":
        wrong = (runs.result(run, fold).predictions != runs.dataset(run).targets)[graphs]
        return Colouring(title, np.where(wrong, "Wrong", "Right"), {"Right": palette.MUTED, "Wrong": palette.WRONG})
    if title == "Split":
        colours = {
            "unused": "#c8cad4",
            "train": palette.MUTED,
            "validation": palette.CLASSES[4],
            "test": palette.ACCENT,
        }
        return Colouring(title, runs.splits(run, fold)[graphs], colours)
    return Colouring(title, channels.statistics(run)[title].to_numpy()[graphs])
