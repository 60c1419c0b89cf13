"""The drawing, the verdict, and one node in detail."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.plots.drawing.figure import node_name
from capsmodel.plots.drawing.shading import Shading
from capsmodel.plots.palette import ACCENT
from dashboard import export
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect.colouring import colouring_picker
from dashboard.components.inspect.scope import NODE
from dashboard.components.verdict import bars
from dashboard.queries.traces import Explained
from dashboard.text import literal

LISTED = 6  # of more scores, a node's card has only the one that is explained


def overview(subject: Explained, key: str, verdict: Callable[[], None]) -> None:
    node = NODE.optional(range(subject.graph.num_nodes))
    drawing, details = st.columns([2, 1], gap="medium")
    with drawing:
        with st.container(horizontal=True, vertical_alignment="center"):
            colouring = colouring_picker(subject)
        shading, unseen = colouring.shading(subject), ~subject.trace.seen
        hollow = f" The model never saw the {unseen.sum():,} dashed nodes." if unseen.any() else ""
        graph_view(
            subject.figure,
            shading,
            key=f"{key}-drawing",
            title=subject.titled(colouring.name(subject)),
            caption=colouring.caption(subject) + hollow,
            chosen=[] if node is None else [node],
            unseen=unseen,
            on_click=lambda clicked: NODE.set(clicked if clicked >= 0 else None),
            files={"GraphML": lambda: export.graphml(subject.graph, _weights(subject))},
        )
    with details:
        verdict()
        if node is None:
            _strongest(subject, shading)
        else:
            _node_card(subject, node)


def _strongest(subject: Explained, shading: Shading) -> None:
    shares = np.minimum(np.abs(shading.values) / (shading.limit or 1), 1)
    rows = [
        (node_name(subject.graph, node), shares[node], shading.tint(node), shading.reading(node))
        for node in np.argsort(-np.abs(shading.values))[:6]
    ]
    with st.card("Strongest nodes", height="content"):
        bars(rows)
        st.caption("Click a node in the drawing for its details.")


def _node_card(subject: Explained, node: int) -> None:
    graph, trace = subject.graph, subject.trace
    with st.card(literal(node_name(graph, node)), height="content") as card:
        card.header_extras.caption(f"Degree {graph.degrees[node]}")
        if not trace.seen[node]:
            st.caption("The model never saw this node, so it has no part in the prediction.")
            return
        names, first = subject.target.names, subject.question[0]
        columns = range(len(names)) if len(names) <= LISTED else [first]
        listed = ", ".join(f"{literal(names[k])} **{trace.contributions[node, k]:+.2g}**" for k in columns)
        st.caption(f"Contribution to {listed}. {literal(trace.measure.name)} by channel:")
        multiples = trace.measure.values[node] * graph.num_nodes
        top = max(2.0, multiples.max())
        bars([(name, x / top, ACCENT, f"{x:.2f}×") for name, x in zip(trace.measure.channels, multiples, strict=True)])


def _weights(subject: Explained) -> pd.DataFrame:
    trace, measure = subject.trace, subject.trace.measure
    names = [f"{measure.name.lower()}: {channel}" for channel in measure.channels]
    names += [f"contribution: {name}" for name in subject.target.names]
    return pd.DataFrame(np.hstack([measure.values, trace.contributions]), columns=names, dtype=float)
