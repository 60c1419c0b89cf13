"""The graph beside one from the dataset, on one scale."""

import streamlit as st

from dashboard.components.explanation.colouring import colouring_picker
from dashboard.components.graph_picker import MAX_OPTIONS, graph_titles
from dashboard.components.graph_view import graph_view
from dashboard.components.verdict import verdict_card
from dashboard.drawing.shading import on_one_scale
from dashboard.queries import runs, traces
from dashboard.queries.traces import Explained


def side_by_side(subject: Explained, key: str, truth: int | None) -> None:
    run, fold = subject.run, subject.fold
    dataset = runs.dataset(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        colouring = colouring_picker(subject, key)
        st.space("stretch")
        target = st.selectbox(
            "Class of the other graph",
            range(len(run.class_names)),
            index=subject.rivals[1],
            format_func=lambda k: f"Beside {run.class_names[k]}, nearest first",
            label_visibility="collapsed",
            width=250,
        )
        ranked = traces.by_likeness(subject)
        members = ranked[dataset.targets[ranked] == target][:MAX_OPTIONS].tolist()
        titles = graph_titles(run, fold, [i for i in members if dataset.graphs[i] is not subject.graph] or members)
        index = st.selectbox("Other graph", titles, format_func=titles.get, label_visibility="collapsed", width=300)
    other = traces.explained(run, fold, dataset.graphs[index])
    sides = {"left": (subject, truth, ""), "right": (other, target, f"a {runs.splits(run, fold)[index]} graph")}
    shadings = on_one_scale([colouring.shading(subject), colouring.shading(other)])
    for column, shading, (side, (shown, known, note)) in zip(st.columns(2), shadings, sides.items(), strict=True):
        with column:
            graph_view(shown.figure, shading, key=f"{key}-{side}", height=320, unseen=~shown.trace.seen)
            verdict_card(run.class_names, shown.trace.lengths, truth=known, note=note)
    st.caption("Both drawings are on one scale. Nearness is measured between the capsules that vote for the classes.")
