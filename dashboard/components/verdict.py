"""A prediction and the scores behind it."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data.targets import Target
from capsmodel.plots.palette import CLASSES, MUTED, class_colour
from dashboard.text import literal

ROWS = 8
_ABOUT = {
    "classes": "The highest score is the prediction. Scores run from 0 to 1, and are not probabilities.",
    "labels": "Each label has a score from 0 to 1. One over 0.5 says yes.",
    "numbers": "Each target's value, in its own units.",
}
_SOURCE = "Each is read from a capsule; a blend averages that with its kernel model's answer."


def verdict_card(
    target: Target,
    scores: Array,
    column: int | None = None,
    *,
    truth: Array | None = None,
    note: str = "",
    before: Array | None = None,
) -> None:
    """`truth` is the graph's row of the targets, `note` is Markdown, and `before` are earlier scores."""
    column = target.wanted if column is None else column
    error = np.nan if truth is None else target.errors(scores[None], truth[None])[0, column]
    with st.card("Prediction", help=f"{_ABOUT[target.kind]} {_SOURCE}", height="content") as card:
        if not target.continuous and error == 0:
            card.header_extras.badge("Correct", icon=":material/check:", color="green")
        elif not target.continuous and error > 0:
            card.header_extras.badge("Mistake", icon=":material/close:", color="red")
        headline(target, scores, column, before)
        if len(scores) > 1 or not target.continuous:
            score_bars(target, scores, column, before)
        facts = [] if truth is None else [literal_truth(target, truth, column)]
        if target.continuous and np.isfinite(error):
            facts.append(f"error {error:+.3g}")
        if line := " · ".join(filter(None, [*facts, note])):
            st.caption(line)


def literal_truth(target: Target, truth: Array, column: int) -> str:
    """Markdown for what is known of a graph."""
    (text,) = target.truths(truth[None], column)
    return f"{'True class' if target.exclusive else 'Measured'}: **{literal(text)}**" if text else "Not measured"


def headline(target: Target, scores: Array, column: int, before: Array | None = None) -> None:
    (verdict,) = target.verdicts(scores[None], column)
    if target.exclusive:
        text = f'<i style="background:{class_colour(int(scores.argmax()))}"></i>{escape(verdict)}'
    else:
        earlier = "" if before is None else f"{target.verdicts(before[None], column)[0]} → "
        text = f"{earlier}{verdict} <small>{escape(target.names[column])}</small>"
    st.html(f'<div class="verdict-name">{text}</div>')


def score_bars(target: Target, scores: Array, column: int, before: Array | None = None) -> None:
    """In their own order: the highest scores, or the first numbers, and always that of `column`. Numbers get no bar."""

    def text(values: Array, k: int) -> str:
        return target.verdicts(values[None], k)[0] if target.continuous else f"{values[k]:.2f}"

    order = list(range(len(scores))) if target.continuous else (-scores).argsort().tolist()
    rows = []
    for k in sorted(list(dict.fromkeys(order if target.exclusive else [column, *order]))[:ROWS]):
        colour = class_colour(k) if target.exclusive else CLASSES[1] if k == column else MUTED
        figure = " → ".join(text(values, k) for values in (before, scores) if values is not None)
        rows.append((target.names[k], None if target.continuous else float(scores[k]), colour, figure))
    bars(rows)


def bars(rows: Sequence[tuple[str, float | None, str, str]]) -> None:
    """A small bar chart. A row is a name, a share of the full width, a colour and the figure to print."""

    def track(share: float | None, colour: str) -> str:
        if share is None:
            return "<div></div>"
        return f'<div class="track"><div style="width:{share:.1%};background:{colour}"></div></div>'

    cells = (
        f"<span>{escape(name)}</span>{track(share, colour)}<span>{escape(figure)}</span>"
        for name, share, colour, figure in rows
    )
    st.html(f'<div class="bars">{"".join(cells)}</div>')
