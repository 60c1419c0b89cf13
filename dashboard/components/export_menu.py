"""The line under every picture: how to read it, and a menu that saves it or its data."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import pandas as pd
import streamlit as st

from capsmodel.data.spreadsheet import csv_bytes
from dashboard import scripts

Table: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]


def footer(
    key: str,
    caption: str,
    picture: Mapping[str, Any],
    table: Table,
    files: Mapping[str, Callable[[], str]] | None = None,
) -> None:
    """Offer `picture` (see download.js) as SVG and PNG, `table` as CSV, and other `files` by format name.

    Nothing is built until it is asked for. Files are named after `key`.
    """
    row = st.container(horizontal=True, wrap=False)
    row.caption(caption)
    with row.container(width="content"):
        _menu(key, picture, table, files or {})


@st.fragment
def _menu(key: str, picture: Mapping[str, Any], table: Table, files: Mapping[str, Callable[[], str]]) -> None:
    texts = {"CSV": lambda: csv_bytes(table() if callable(table) else table).decode(), **files}
    options = ["SVG", "PNG", *texts]
    chosen = st.menu_button(
        "Export", options, key=f"export-{key}", type="tertiary", icon=":material/download:", size="small"
    )
    if chosen:
        content = {"text": texts[chosen]()} if chosen in texts else picture
        request = {"id": uuid.uuid4().hex, "name": key, "format": chosen.lower(), **content}
        scripts.mount("download", f"download-{key}", request)
