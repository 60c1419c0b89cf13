"""The routing round by round, and the nodes that feed one capsule."""

import numpy as np
import streamlit as st

from capsmodel.plots.charts.routing import routing_flow, routing_table
from capsmodel.plots.drawing.shading import relative
from dashboard import selection
from dashboard.components.chart import chart
from dashboard.components.graph_view import graph_view
from dashboard.queries.traces import Explained
from dashboard.text import literal


def routing(subject: Explained, key: str) -> None:
    trace, names, (predicted, rival) = subject.trace, subject.run.class_names, subject.rivals
    channels, last = trace.voting_channels, len(trace.rounds) - 1
    lead = trace.voting_contributions[:, predicted] - trace.voting_contributions[:, rival]
    flow, drawing = st.columns(2, gap="medium")

    with drawing:
        titles = {channels[p]: f"{channels[p]} ({lead[p]:+.3f})" for p in np.argsort(-lead)}
        chosen = channels.index(selection.picker("channel", "Capsule", titles, label_visibility="collapsed", width=280))
        feeds = trace.feeds[:, chosen]
        graph_view(
            subject.figure,
            relative(f"Feeding {channels[chosen]}", feeds / (feeds.sum() or 1)),
            key=f"{key}-feeds",
            unseen=~trace.seen,
            caption=f"The nodes that feed this capsule after the last round. It adds {lead[chosen]:+.3f} to the lead "
            f"of {literal(names[predicted])} over {literal(names[rival])}.",
        )

    def choose_clicked() -> None:
        for point in st.session_state[f"{key}-routing"].selection.points:
            if "customdata" in point:
                selection.choose(channel=channels[point["customdata"]])

    with flow:
        round_ = st.segmented_control(
            "Round",
            range(last + 1),
            format_func=lambda number: f"Round {number + 1}",
            default=last,
            required=True,
            label_visibility="collapsed",
        )
        chart(
            routing_flow(trace, names, round_, chosen),
            lambda: routing_table(trace, names),
            key=f"{key}-routing",
            caption="A thicker line is a stronger coupling. Couplings start even, and move each round to the parents "
            "that agree with their vote. Click a numbered capsule to light up its nodes.",
            on_select=choose_clicked,
            selection_mode="points",
        )
