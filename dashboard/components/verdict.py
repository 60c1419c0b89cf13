"""The predicted class and the capsule lengths behind it."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from capsmodel.arrays import Array
from capsmodel.plots.palette import class_colour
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
        st.html(f'<div class="verdict-name">{name}</div>')
        length_bars(class_names, lengths, before)
        facts = [] if truth is None else [f"True class: **{literal(class_names[truth])}**"]
        if line := " · ".join(filter(None, [*facts, note])):
            st.caption(line)


def length_bars(class_names: Sequence[str], lengths: Array, before: Array | None = None) -> None:
    """The eight longest class capsules, in class order."""
    shown = sorted((-lengths).argsort()[:8].tolist())
    earlier = ["" if before is None else f"{before[k]:.2f} → " for k in range(len(lengths))]
    bars([(class_names[k], lengths[k], class_colour(k), f"{earlier[k]}{lengths[k]:.2f}") for k in shown])


def bars(rows: Sequence[tuple[str, float, str, str]]) -> None:
    """A small bar chart. A row is a name, a share of the full width, a colour and the figure to print."""
    cells = "".join(
        f'<span>{escape(name)}</span><div class="track"><div style="width:{share:.1%};background:{colour}"></div></div>'
        f"<span>{escape(figure)}</span>"
        for name, share, colour, figure in rows
    )
    st.html(f'<div class="bars">{cells}</div>')
