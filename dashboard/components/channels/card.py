"""One channel's meaning: what it tracks, what excites it, and what the model loses without it."""

import numpy as np
import streamlit as st

from capsmodel.explain import channels as analysis
from capsmodel.plots import palette
from capsmodel.plots.charts.channels import tracked_bars
from capsmodel.store.runs import Run
from dashboard import selection
from dashboard.components.channels.choices import channel_picker, graph_gallery
from dashboard.components.chart import chart
from dashboard.components.gallery import Tile, gallery
from dashboard.queries import channels, runs
from dashboard.text import literal

EXAMPLES = 3


def card(run: Run, fold: int) -> None:
    known = channels.channels(run, fold)
    offered = {name: known[name] for role in ("voting", "class") for name in known if known[name].role == role}
    left, right = st.columns([2, 3], gap="medium")
    with left:
        channel = channel_picker(offered)
        if flag := channels.flags(run, fold).get(channel.name):
            st.caption(f":material/info: {literal(flag)}.")
        if channel.role == "voting":
            whole, without = (channels.accuracy_without(run, fold, silenced) for silenced in ((), (channel.index,)))
            st.metric(
                "Held-out accuracy without it",
                f"{without:.1%}",
                f"{100 * (without - whole):+.1f} points from {whole:.1%}",
                delta_color="off",
                delta_arrow="off",
                border=True,
                help="The channel's capsules are set to zero and the rest is left as trained.",
            )
        explained = analysis.tracked(channel.vectors, channels.statistics(run), run.folds[fold]).head(8)
        chart(
            tracked_bars(explained),
            explained.rename("variance explained").rename_axis("statistic").reset_index(),
            key="tracked",
            caption="What it tracks: how much of each statistic can be read off the capsule, on held-out graphs.",
        )
    with right:
        strongest = np.argsort(-np.linalg.norm(channel.vectors, axis=1), kind="stable")[:EXAMPLES]
        graph_gallery(run, fold, strongest, key="exciting", caption="The graphs that make this capsule longest.")
        if channel.role != "voting":
            return
        model, dataset = runs.model(run, fold), runs.dataset(run)
        tiles = []
        for index in strongest:
            part = analysis.strongest_neighbourhood(model, dataset.graphs[index], channel.index)
            colour = palette.class_colour(dataset.targets[index])
            tiles.append(Tile(part, f"Around node {part.node_ids[0]}", part.name, colour, ringed=[0]))
        caption = "In each of them, two hops around the node (ringed) that feeds the capsule most."
        if (clicked := gallery(tiles, key="neighbourhoods", caption=caption, clickable=True)) is not None:
            selection.go("inspect", graph=strongest[clicked])
