"""The URL's parameters as text. assets/history.js makes one history entry of all the writes that follow a click."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

Address = dict[str, list[str]]


@dataclass
class Visit:
    """What has happened since the page was opened, or since Back or Forward."""

    page: str
    trail: list[Address] = field(default_factory=list)  # the latest addresses
    moved: bool = False  # the user has changed a control


def read() -> Address:
    """A browser that is clicked twice in quick succession sends, the second time, an address that has been replaced."""
    address = {name: st.query_params.get_all(name) for name in st.query_params}
    trail = visit().trail
    if address in trail and address != trail[-1]:
        st.query_params.from_dict(address := trail[-1])
    return address


def write(changes: Mapping[str, list[str] | None]) -> None:
    """None takes a parameter out."""
    before = read()
    after = {name: texts for name, texts in (before | dict(changes)).items() if texts is not None}
    if after != before:
        trail = visit().trail
        trail[:] = [*trail[-20:], before, after]
        st.query_params.from_dict(after)


def family(prefix: str) -> dict[str, str]:
    """The parameters whose names start with `prefix`, by the rest of their names."""
    return {name.removeprefix(prefix): texts[-1] for name, texts in read().items() if name.startswith(prefix)}


def forget(prefix: str) -> None:
    write({prefix + name: None for name in family(prefix)})


def visit() -> Visit:
    context, visit = get_script_run_ctx(), st.session_state.get("view-visit")
    page = context.page_script_hash if context else ""
    if visit is None or visit.page != page or (context and context.is_history_navigation):
        st.session_state["view-visit"] = visit = Visit(page)
    return visit


def redraw_page() -> None:
    """For the end of a callback: a click inside a fragment would redraw only that."""
    if (context := get_script_run_ctx()) and context.fragment_ids_this_run:
        st.rerun()
