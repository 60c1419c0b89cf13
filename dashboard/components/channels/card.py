"""One channel's meaning: what it tracks, what excites it, and what the model loses without it."""

import math

import numpy as np
import streamlit as st

from capsmodel.explain import channels as analysis
from capsmodel.explain.maps import Channel
from capsmodel.plots.charts.channels import tracked_bars
from capsmodel.store.runs import Run
from dashboard.components.channels.choices import capsule_channels, graph_gallery, source_gallery
from dashboard.components.chart import chart
from dashboard.components.run_picker import CHANNEL
from dashboard.export import titled
from dashboard.queries import channels, patterns, runs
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
        if channel.role == "voting" and (sources := patterns.sources(run, fold)):
            source_gallery(run, fold, channel.name, sources[channel.name])
        strength, what = np.linalg.norm(channel.vectors, axis=1), f"that make {channel.name} longest"
        if run.target.continuous and channel.role != "voting":  # a number is not read from its capsule's length
            column = channel.index if channel.role == "class" else column
            strength, what = (
                runs.result(run, fold).scores[:, column],
                f"with the highest predicted {run.target.names[column]}",
            )
        strongest, title = np.argsort(-strength, kind="stable")[:EXAMPLES], titled(f"The graphs {what}", run, fold)
        graph_gallery(run, fold, column, strongest, key="exciting", title=title, caption=f"The graphs {literal(what)}.")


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
