"""Buttons that change something. Each names its object when it is drawn, and acts once however it is clicked."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from capsmodel.errors import CapsError
from dashboard.text import literal
from dashboard.view.address import redraw_page


def button(label: str, act: Callable[[], object], *, on: object, **look: Any) -> None:
    """`act` is called before the page is drawn again. `on` identifies its object, such as a run's id."""
    st.button(label, **_once(label, act, on), **look)


def confirmed(
    label: str, act: Callable[[], object], *, on: object, question: str, answer: str = "", **look: Any
) -> None:
    """The same behind a `question` (Markdown) that says what will be lost. `answer` is the button that does it."""
    once = _once(label, act, on)
    with st.popover(label, key=f"{once['key']}-question", **look):
        st.markdown(question, width=320)
        st.button(answer or f"Yes, {label[0].lower()}{label[1:]}", type="primary", **once)


def _once(label: str, act: Callable[[], object], on: object) -> dict[str, Any]:
    """assets/history.js knows an action by its key, and keeps the second click of a double click from it."""
    uses, name = st.session_state.setdefault("action-uses", {}), f"action-{label}-{on}"
    drawn_after = uses.setdefault(name, 0)

    def clicked() -> None:
        if uses[name] != drawn_after:
            return
        uses[name] += 1
        try:
            act()
        except CapsError as error:
            st.session_state["action-refusal"] = str(error)
        redraw_page()

    return {"key": f"{name}-{drawn_after}", "on_click": clicked}


def show_refusal() -> None:
    """Why the last action could not be done, if it could not."""
    if refusal := st.session_state.pop("action-refusal", None):
        st.toast(literal(refusal), icon=":material/error:", duration="long")
