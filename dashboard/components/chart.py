"""A Plotly figure, a sentence on how to read it, and its export."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from dashboard.components.export_menu import Table, footer


def chart(figure: go.Figure, table: Table, *, key: str, caption: str = "", **options: Any) -> Any:
    """Show `figure`, whose data is `table`. `key` ("loss-curves") also names the exported files.

    `options` (`on_select`, `selection_mode`, ...) and the result are those of `st.plotly_chart`.
    """
    if figure.layout.margin.t is None:
        figure.update_layout(margin={"t": 36, "b": 8, "l": 8, "r": 8})
    config = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage", "autoScale2d", "zoomIn2d", "zoomOut2d"]}
    with st.container(gap="xsmall"):
        event = st.plotly_chart(figure, key=key, config=config, **options)
        footer(key, caption, {"chart": key}, table)
    return event
