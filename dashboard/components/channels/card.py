"""One channel's meaning: what it tracks, what excites it, and what the model loses without it."""

import math

import numpy as np
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.explain import channels as analysis
from capsmodel.explain.maps import Channel
from capsmodel.plots.charts.channels import tracked_bars
from capsmodel.plots.drawing.figure import lay_out_part, node_name
from capsmodel.store.runs import Run
from dashboard import layout
from dashboard.components.channels.choices import capsule_channels, dot_colours, graph_gallery
from dashboard.components.chart import chart
from dashboard.components.gallery import Tile, gallery
from dashboard.components.run_picker import CHANNEL
from dashboard.export import titled
from dashboard.queries import channels, runs
from dashboard.text import literal

EXAMPLES = 3


def card(run: Run, fold: int, column: int) -> None:
    known = capsule_channels(run, fold)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        offered = sorted(known, key=lambda name: ("voting", "class", "joined").index(known[name].role))
        channel = known[CHANNEL.selectbox("Channel", offered, width=260)]
        if flag := channels.flags(run, fold).get(channel.name):
            st.caption(f":material/info: {literal(flag)}.")
        if channel.role == "voting":
            _without(run, fold, column, channel)
        explained = analysis.tracked(channel.vectors, channels.statistics(run), run.folds[fold]).head(8)
        if len(explained):
            chart(
                tracked_bars(explained),
                (100 * explained).rename("variance explained (%)").rename_axis("statistic").reset_index(),
                key="tracked",
                title=titled(f"What {channel.name} tracks", run, fold),
                caption="What it tracks: how much of each statistic can be read off the capsule, on held-out graphs.",
            )
    with right:
        strength, what = np.linalg.norm(channel.vectors, axis=1), f"that make {channel.name} longest"
        if run.target.continuous and channel.role != "voting":  # a number is not read from its capsule's length
            column = channel.index if channel.role == "class" else column
            strength, what = (
                runs.result(run, fold).scores[:, column],
                f"with the highest predicted {run.target.names[column]}",
            )
        strongest, title = np.argsort(-strength, kind="stable")[:EXAMPLES], titled(f"The graphs {what}", run, fold)
        graph_gallery(run, fold, column, strongest, key="exciting", title=title, caption=f"The graphs {literal(what)}.")
        if channel.role == "voting":
            _neighbourhoods(run, fold, column, channel, strongest)


def _without(run: Run, fold: int, column: int, channel: Channel) -> None:
    whole, without = (channels.score_without(run, fold, column, silenced) for silenced in ((), (channel.index,)))
    if math.isnan(whole):
        return
    metric = run.target.metric
    unit, points = ("%", " points") if metric.scale == 100 else ("", "")
    st.metric(
        f"{metric.title} without it, on held-out graphs",
        metric.text(without) + unit,
        f"{metric.text(without - whole, '+')}{points} from {metric.text(whole)}{unit}",
        delta_color="off",
        delta_arrow="off",
        border=True,
        help="The channel's capsules are set to zero and the rest is left as trained.",
    )


def _neighbourhoods(run: Run, fold: int, column: int, channel: Channel, graphs: Array) -> None:
    model, dataset, tiles = runs.model(run, fold), runs.dataset(run), []
    for index, colour in zip(graphs, dot_colours(run, column, graphs), strict=True):
        graph = dataset.graphs[index]
        nodes = analysis.strongest_neighbourhood(model, graph, channel.index)
        part = lay_out_part(graph, nodes, dataset.node_names)
        tiles.append(Tile(part, f"Around {node_name(graph, nodes[0])}", graph.name, colour, ringed=nodes[:1].tolist()))
    caption = "In each of them, two hops around the node (ringed) that feeds the capsule most."
    title = titled(f"The neighbourhoods that feed {channel.name} most", run, fold)
    if (clicked := gallery(tiles, key="neighbourhoods", title=title, caption=caption, clickable=True)) is not None:
        layout.go("inspect", graph=graphs[clicked])
