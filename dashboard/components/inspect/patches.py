"""The nodes that a patch model chose, and what each one's patch covers."""

import numpy as np
import streamlit as st

from capsmodel.plots.charts.patch_row import patch_grid, patch_row
from capsmodel.plots.drawing.figure import node_name
from capsmodel.plots.drawing.shading import Shading
from dashboard import view
from dashboard.components.chart import chart
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect.scope import OF_GRAPH
from dashboard.components.run_picker import FOLD
from dashboard.queries import runs
from dashboard.queries.traces import Explained

PATCH = view.Choice("patch", default=1, within=(*OF_GRAPH, FOLD))


def patches(subject: Explained, key: str) -> None:
    graph, table, unseen = subject.graph, subject.trace.patches, ~subject.trace.seen
    assert table is not None
    centres = [node for node in table[:, 0].tolist() if node >= 0]
    titles = {number: f"Patch {number}, around {node_name(graph, node)}" for number, node in enumerate(centres, 1)}
    with st.container(horizontal=True, vertical_alignment="center"):
        row = PATCH.selectbox("Patch", titles, label_visibility="collapsed", width=280) - 1
        st.caption(
            f"The model chose {len(centres):,} of {graph.num_nodes:,} nodes and read the {table.shape[1]} nearest to "
            f"each. Nodes in no patch, which it never saw: {unseen.sum():,}."
        )
    covered = np.isin(np.arange(graph.num_nodes), table[row]) * 0.5
    covered[centres[row]] = 1
    drawing, tensor = st.columns([3, 2], gap="medium")
    with drawing:
        graph_view(
            subject.figure,
            Shading("In the patch", covered, 1, legend=False),
            key=f"{key}-patch-drawing",
            title=subject.titled(titles[row + 1]),
            ringed=centres,
            unseen=unseen,
            on_click=lambda node: PATCH.set(centres.index(node) + 1) if node in centres else None,
            caption="Chosen nodes have a ring: click one. Its receptive field is coloured, and itself most strongly. "
            "Dashed nodes are in no patch.",
        )
    with tensor:
        marks = patch_row(graph, table[row], runs.model(subject.run, subject.fold).known_labels)
        caption = "This patch's row of the input tensor: a slot for each node, nearest first, with its label marked."
        title = subject.titled(f"The labels in patch {row + 1}")
        chart(patch_grid(marks), marks.reset_index(names="slot"), key=f"{key}-patch-row", title=title, caption=caption)
