"""The predicted class and the capsule lengths behind it."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from capsmodel.arrays import Array
from dashboard.palette import class_colour
from dashboard.text import literal

_ABOUT = "The longest class capsule is the prediction. Lengths run from 0 to 1, and are not probabilities."


def verdict_card(
    class_names: Sequence[str], lengths: Array, *, truth: int | None = None, note: str = "", before: Array | None = None
) -> None:
    """`truth` is the known class, `note` Markdown such as "9 of 10 folds agree", `before` earlier lengths."""
    predicted = int(lengths.argmax())
    with st.card("Prediction", help=_ABOUT, height="content") as card:
        if truth == predicted:
            card.header_extras.badge("Correct", icon=":material/check:", color="green")
        elif truth is not None:
            card.header_extras.badge("Mistake", icon=":material/close:", color="red")
        name = f'<i style="background:{class_colour(predicted)}"></i>{escape(class_names[predicted])}'
        rows = [_row(k, class_names[k], lengths[k], None if before is None else before[k]) for k in _shown(lengths)]
        st.html(f'<div class="verdict-name">{name}</div>')
        st.html(f'<div class="lengths">{"".join(rows)}</div>')
        facts = [] if truth is None else [f"True class: **{literal(class_names[truth])}**"]
        if line := " · ".join(filter(None, [*facts, note])):
            st.caption(line)


def _shown(lengths: Array) -> list[int]:
    """The eight longest, in class order."""
    return sorted((-lengths).argsort()[:8].tolist())


def _row(index: int, name: str, length: float, before: float | None) -> str:
    bar = f'<div class="bar" style="width:{length:.1%};background:{class_colour(index)}"></div>'
    mark = "" if before is None else f'<div class="before" style="left:{before:.1%}"></div>'
    figures = f"{length:.2f}" if before is None else f"{before:.2f} → <b>{length:.2f}</b>"
    return f'<span>{escape(name)}</span><div class="track">{bar}{mark}</div><span>{figures}</span>'
