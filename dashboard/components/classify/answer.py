"""The verdict on a new graph, with its probabilities or intervals."""

import numpy as np
import streamlit as st

from capsmodel import store
from capsmodel.data.elements import labels_of, node_kind
from capsmodel.estimators.prediction import Prediction
from capsmodel.plots import palette
from capsmodel.store.runs import Run
from dashboard.components.verdict import ROWS, bars, headline
from dashboard.text import literal

_PROBABILITIES = (
    "Probabilities are calibrated on validation graphs. The verdict goes by the model's own scores, so that of a rare "
    "class or label can come with a probability under a half."
)
_INTERVALS = "Nine in ten validation graphs had an error smaller than half the interval's width."


def answer(run: Run, fold: int, prediction: Prediction, column: int) -> None:
    target, graph = run.target, prediction.graph
    with st.card("Prediction", help=_INTERVALS if target.continuous else _PROBABILITIES, height="content"):
        headline(target, prediction.lengths, column)
        if target.continuous:
            _numbers(prediction, column)
        else:
            _probabilities(prediction, column)
        st.caption(" · ".join(_judges(run, fold, prediction)))
    if prediction.warnings:
        st.warning("\n\n".join(map(literal, prediction.warnings)), icon=":material/warning:")
    if graph.edge_labels is None and node_kind(labels_of([graph])).endswith("atoms"):
        st.caption("The file gives no bond types, so every bond is drawn as a single one.")


def _numbers(prediction: Prediction, column: int) -> None:
    target, intervals = prediction.target, prediction.intervals or {}

    def span(k: int) -> str:
        ends = intervals[target.names[k]]
        return " to ".join(target.verdicts(np.array(ends)[:, None], 0)) if ends else ""

    st.markdown(f"90% interval: **{span(column)}**" if span(column) else "Too few validation graphs for an interval.")
    if others := [k for k in range(len(target.names)) if k != column][:ROWS]:
        values = [target.verdicts(prediction.lengths[None], k)[0] + (span(k) and f" ({span(k)})") for k in others]
        bars([(target.names[k], None, "", value) for k, value in zip(others, values, strict=True)])


def _probabilities(prediction: Prediction, column: int) -> None:
    """The likeliest few in their own order, and always that of `column`."""
    target, chances = prediction.target, list((prediction.probabilities or {}).values())
    shown = sorted(list(dict.fromkeys([column, *np.argsort(chances)[::-1].tolist()]))[:ROWS])

    def colour(k: int) -> str:
        return palette.class_colour(k) if target.exclusive else palette.CLASSES[1] if k == column else palette.MUTED

    st.caption("Probability" if len(shown) == len(chances) else f"Probability, {len(shown)} of {len(chances)} shown")
    bars([(target.names[k], chances[k], colour(k), f"{chances[k]:.2f}") for k in shown])


def _judges(run: Run, fold: int, prediction: Prediction) -> list[str]:
    count = len(prediction.fold_lengths)
    if run.has_final:
        judges = "By the final model"
    elif count == 1:
        judges = "By one fold"
    else:
        judges = (
            f"{prediction.agreeing} of {count} folds agree" if run.target.exclusive else f"The mean of {count} folds"
        )
    is_the_judge = fold == store.FINAL or (count == 1 and not run.has_final)
    return (
        [judges] if is_the_judge or not run.has_capsules else [judges, f"explained by {run.fold_title(fold).lower()}"]
    )
