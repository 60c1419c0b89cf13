"""The graph beside one from the dataset, on one scale."""

import numpy as np
import streamlit as st

from capsmodel.analysis import predict
from capsmodel.arrays import Array
from capsmodel.plots.drawing.shading import on_one_scale
from dashboard import layout, view
from dashboard.components.graph_picker import MAX_OPTIONS, errors, graph_titles, truths
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect.colouring import colouring_picker
from dashboard.components.inspect.scope import OF_GRAPH
from dashboard.components.run_picker import FOLD, RUN, TARGET
from dashboard.components.verdict import literal_truth, score_bars
from dashboard.queries import runs, traces
from dashboard.queries.traces import Explained
from dashboard.text import literal

BESIDE = view.Choice("beside", within=(RUN, TARGET))
OTHER = view.Choice("other", within=(*OF_GRAPH, FOLD, TARGET, BESIDE))


def side_by_side(subject: Explained, key: str, truth: Array | None) -> None:
    run, fold, column, target = subject.run, subject.fold, subject.column, subject.target
    dataset = runs.dataset(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        colouring = colouring_picker(subject)
        st.space("stretch")
        ranked, _ = predict.neighbours(run, fold, subject.graph, np.flatnonzero(_candidates(subject)))
        if not target.continuous:
            ranked = ranked[errors(run, fold, column)[ranked].argsort(kind="stable")]
        members = [index for index in ranked[:MAX_OPTIONS].tolist() if dataset.graphs[index] is not subject.graph]
        if members:
            titles = graph_titles(run, fold, column, members)
            index = OTHER.selectbox("Other graph", titles, label_visibility="collapsed", width=300)
    if not members:
        layout.empty_state("No other graph is like that", "Choose other graphs above to put beside this one.")
    other = traces.explained(run, fold, dataset.graphs[index], column)
    sides = {"left": (subject, truth), "right": (other, dataset.targets[index])}
    shadings = on_one_scale([colouring.shading(subject), colouring.shading(other)])
    for half, shading, (side, (shown, known)) in zip(st.columns(2), shadings, sides.items(), strict=True):
        with half:
            facts = [f"Predicted: **{literal(target.verdicts(shown.trace.lengths[None], column)[0])}**"]
            graph_view(
                shown.figure,
                shading,
                key=f"{key}-{side}",
                title=shown.titled(colouring.name(shown)),
                height=340,
                unseen=~shown.trace.seen,
                caption=" · ".join(facts + ([] if known is None else [literal_truth(target, known, column)])),
            )
            if not target.continuous:
                score_bars(target, shown.trace.lengths, column)
    order = "" if target.continuous else ", with the model's mistakes last"
    st.caption(f"Both are on one scale. The list is ordered by distance in capsule space{order}.")


def _candidates(subject: Explained) -> Array:
    """(B,) bool: at first, the graphs that are what this one was not predicted to be."""
    target, column, scores = subject.target, subject.column, subject.trace.lengths
    known = truths(subject.run, column)
    if target.continuous:
        measured = target.measured(runs.dataset(subject.run).targets)[:, column]
        groups = {"any": known != "", "lower": measured < scores[column], "higher": measured > scores[column]}
        titles = {"any": "Beside any value"} | {side: f"Beside a {side} value" for side in ("lower", "higher")}
        first = "any"
    else:
        answers = target.names if target.exclusive else ("yes", "no")
        groups, titles = {name: known == name for name in answers}, {name: f"Beside {name}" for name in answers}
        rival = subject.question[1]
        first = answers[int(scores[column] > 0.5) if rival is None else rival]
    titles = {name: f"{title}, nearest first" for name, title in titles.items()}
    return groups[BESIDE.selectbox("Beside", titles, first, label_visibility="collapsed", width=270)]
