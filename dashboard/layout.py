"""What pages are built of: a header, links, tabs, and something to show when there is nothing to show."""

from collections.abc import Callable, Mapping
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard import navigation


def header(title: str, question: str) -> DeltaGenerator:
    """The title and the question that the page answers. Returns the room on their right, for pickers."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row.container(gap=None):
        st.title(title, anchor=False)
        st.caption(question)
    return row.container(horizontal=True, horizontal_alignment="right", vertical_alignment="bottom", width="content")


def link(page: str, label: str, **chosen: str | int) -> None:
    """A link to a page, which may change the selection: `link("inspect", "Open", run=run.id, graph=7)`."""
    st.page_link(navigation.page(page), label=label, query_params={name: str(value) for name, value in chosen.items()})


def lazy_tabs(views: Mapping[str, Callable[[], object]], key: str) -> None:
    """A tab for each view. Only the open one is called."""
    for tab, view in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                view()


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
