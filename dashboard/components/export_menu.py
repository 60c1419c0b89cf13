"""The line under every picture: how to read it, and a menu that saves it or its data."""

from collections.abc import Callable
from typing import Any, TypeAlias

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capsmodel.data.spreadsheet import csv_bytes
from dashboard import downloads, export, scripts

Table: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]


def caption_row(caption: str) -> DeltaGenerator:
    """Returns the room on the caption's right."""
    row = st.container(horizontal=True, wrap=False)
    row.caption(caption)
    return row.container(horizontal=True, width="content", vertical_alignment="center", wrap=False)


def export_menu(key: str, title: str, table: Table, files: downloads.Files, **chart: Any) -> None:
    """Offer a picture as SVG and PNG, `table` as CSV, and other `files`, all named after `title`.

    `files["SVG"]` is the picture, or the sheet that the browser adds a `chart` to. Nothing is built until it is asked
    for, and the menu lives in the browser, so that no rerun can lose a click.
    """
    files = {"CSV": lambda: csv_bytes(table() if callable(table) else table), **files}
    formats = ["SVG", "PNG", *(name for name in files if name not in ("SVG", "figure"))]
    data = {"address": downloads.offer(key, files), "name": export.file_name(title), "formats": formats, **chart}
    with st.container(width=76):
        scripts.mount("export_menu", f"export-{key}", data)
