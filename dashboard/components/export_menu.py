"""One small menu that saves a picture or the data behind it."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from capsmodel.data.spreadsheet import csv_bytes
from dashboard import scripts

Table = pd.DataFrame | Callable[[], pd.DataFrame]


@st.fragment
def export_menu(
    key: str, picture: Mapping[str, Any], table: Table, files: Mapping[str, Callable[[], str]] | None = None
) -> None:
    """Offer `picture` (see download.js) as SVG and PNG, `table` as CSV, and other `files` by format name.

    Nothing is built until it is asked for. Files are named after `key`.
    """
    texts = {"CSV": lambda: csv_bytes(table() if callable(table) else table).decode(), **(files or {})}
    options = ["SVG", "PNG", *texts]
    chosen = st.menu_button(
        "Export", options, key=f"export-{key}", type="tertiary", icon=":material/download:", size="small"
    )
    if chosen:
        content = {"text": texts[chosen]()} if chosen in texts else picture
        request = {"id": uuid.uuid4().hex, "name": key, "format": chosen.lower(), **content}
        scripts.mount("download", f"download-{key}", request)
