"""The routing round by round, and the nodes that feed one capsule."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st

from capsmodel.plots.charts.routing import routing_flow, routing_table
from capsmodel.plots.drawing.shading import relative
from dashboard import view
from dashboard.components.chart import chart
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect.colouring import Arguing
from dashboard.components.run_picker import CHANNEL, RUN
from dashboard.queries.traces import Explained
from dashboard.text import literal

ROUND = view.Choice("round", within=RUN)


def routing(subject: Explained, key: str) -> None:
    trace, target, arguing = subject.trace, subject.target, Arguing(*subject.question)
    channels, parts = trace.voting_channels, arguing.of(trace.voting_contributions)
    flow, drawing = st.columns(2, gap="medium")

    with drawing:
        order = np.argsort(-(np.abs(parts) if target.continuous else parts))
        titles = {channels[p]: f"{channels[p]} ({parts[p]:+.3f})" for p in order}
        chosen = channels.index(CHANNEL.selectbox("Capsule", titles, label_visibility="collapsed", width=280))
        feeds = trace.feeds[:, chosen]
        graph_view(
            subject.figure,
            relative(f"Feeding {channels[chosen]}", feeds / (feeds.sum() or 1)),
            key=f"{key}-feeds",
            title=subject.titled(f"The nodes that feed {channels[chosen]}"),
            unseen=~trace.seen,
            caption=f"The nodes that feed this capsule after the last round. It adds {parts[chosen]:+.3f} to "
            f"{literal(arguing.whole(subject))}.",
        )

    def choose(point: Mapping[str, Any]) -> None:
        if "customdata" in point:
            CHANNEL.set(channels[point["customdata"]])

    with flow:
        rounds = {number: f"Round {number}" for number in range(1, len(trace.rounds) + 1)}
        number = ROUND.segmented("Round", rounds, len(rounds), label_visibility="collapsed")
        chart(
            routing_flow(trace, target, subject.column, number - 1, chosen),
            lambda: routing_table(trace, target.names),
            key=f"{key}-routing",
            title=subject.titled(f"Routing in round {number}, through {channels[chosen]}"),
            caption="A thicker line is a stronger coupling. Each round moves the couplings to the parents "
            "that agree with their vote. Click a numbered capsule to light up its nodes.",
            **view.on_point(f"{key}-routing", choose),
        )
