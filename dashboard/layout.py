"""What pages are built of: a header, links, tabs, and something to show when there is nothing to show."""

from collections.abc import Mapping
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard import navigation, view
from dashboard.text import literal


def header(title: str, question: str) -> DeltaGenerator:
    """The title and the question that the page answers. Returns the room on their right, for pickers."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row.container(gap=None):
        st.title(title, anchor=False)
        st.caption(question)
    return row.container(horizontal=True, horizontal_alignment="right", vertical_alignment="bottom", width="content")


def link(page: str, label: str, **chosen: object) -> None:
    """A link to a view of a page: `link("inspect", "Open", run=run.id, graph=7)`."""
    st.page_link(navigation.page(page), label=label, query_params=_query(chosen))


def go(page: str, **chosen: object) -> NoReturn:
    """Open a view of a page: `go("inspect", graph=7)`. The run and fold follow unless others are given."""
    st.switch_page(navigation.page(page), query_params=_query(chosen))


def _query(chosen: Mapping[str, object]) -> dict[str, str]:
    return {name: str(value) for name, value in chosen.items() if value is not None}


def broken_link(error: view.GoneError) -> None:
    with st.container(border=True, horizontal_alignment="center", key="broken-link"):
        st.space("medium")
        st.subheader(":material/link_off: Not found", anchor=False, text_alignment="center")
        st.markdown(literal(error), text_alignment="center")
        st.button("Go on without it", on_click=error.param.set, args=(None,))
        st.space("medium")


def empty_state(title: str, advice: str, page: str | None = None, action: str = "") -> NoReturn:
    """End the page with what is missing, what to do about it, and a link to the `page` where that is done."""
    with st.container(border=True, horizontal_alignment="center"):
        st.space("medium")
        st.subheader(title, anchor=False, text_alignment="center")
        st.caption(advice, text_alignment="center")
        if page:
            link(page, action)
        st.space("medium")
    st.stop()
