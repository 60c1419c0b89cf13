"""A Plotly figure, a sentence on how to read it, and its export."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from capsmodel.plots.paper import TEMPLATE, WIDTH, blank
from dashboard.components.export_menu import Table, caption_row, export_menu


def chart(
    figure: go.Figure,
    table: Table,
    *,
    key: str,
    title: str,
    caption: str = "",
    paper: Callable[[], go.Figure] | None = None,
    **options: Any,
) -> Any:
    """Show `figure`, whose data is `table`. `title` heads and names the exports.

    `paper` makes a figure to export in its place: one without a selection frame or shortened labels. `options`
    (`on_select`, `selection_mode`, ...) and the result are those of `st.plotly_chart`.
    """
    if figure.layout.margin.t is None:
        figure.update_layout(margin={"t": 36, "b": 8, "l": 8, "r": 8})
    config = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage", "autoScale2d", "zoomIn2d", "zoomOut2d"]}
    with st.container(gap="xsmall"):
        event = st.plotly_chart(figure, key=key, config=config, **options)
        chart_export(key, title, caption, table, paper)
    return event


def chart_export(key: str, title: str, caption: str, table: Table, paper: Callable[[], go.Figure] | None) -> None:
    """The line under a chart. The browser draws `paper`, or else the chart `key` as it stands."""
    files = {"SVG": lambda: blank(title)} | ({"figure": lambda: paper().to_json()} if paper else {})
    with caption_row(caption):
        drawn = {"key": key, "hasFigure": paper is not None, "template": TEMPLATE, "width": WIDTH}
        export_menu(key, title, table, files, chart=drawn)
