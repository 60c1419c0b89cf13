"""The graph beside one from the dataset, on one scale."""

import numpy as np
import streamlit as st

from capsmodel.analysis import predict
from capsmodel.plots.drawing.shading import on_one_scale
from dashboard.components.graph_picker import MAX_OPTIONS, graph_titles
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect.colouring import colouring_picker
from dashboard.components.verdict import length_bars
from dashboard.queries import runs, traces
from dashboard.queries.traces import Explained
from dashboard.text import literal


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
        ranked, _ = predict.neighbours(run, fold, subject.graph, np.flatnonzero(dataset.targets == target))
        mistaken = runs.result(run, fold).predictions[ranked] != target
        members = ranked[mistaken.argsort(kind="stable")][:MAX_OPTIONS].tolist()
        titles = graph_titles(run, fold, [i for i in members if dataset.graphs[i] is not subject.graph] or members)
        index = st.selectbox(
            "Other graph", titles, format_func=titles.__getitem__, label_visibility="collapsed", width=300
        )
    other = traces.explained(run, fold, dataset.graphs[index])
    sides = {"left": (subject, truth), "right": (other, target)}
    shadings = on_one_scale([colouring.shading(subject), colouring.shading(other)])
    for column, shading, (side, (shown, known)) in zip(st.columns(2), shadings, sides.items(), strict=True):
        with column:
            caption = f"Predicted **{literal(run.class_names[shown.rivals[0]])}**"
            caption += "" if known is None else f" · true class {literal(run.class_names[known])}"
            graph_view(
                shown.figure, shading, key=f"{key}-{side}", height=340, unseen=~shown.trace.seen, caption=caption
            )
            length_bars(run.class_names, shown.trace.lengths)
    st.caption(
        "Both are on one scale. The list is ordered by distance in capsule space, with the model's mistakes last."
    )
