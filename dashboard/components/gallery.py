"""Many graphs as small still pictures."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from capsmodel.plots.drawing import svg
from capsmodel.plots.drawing.figure import MAX_TILE_NODES
from capsmodel.plots.drawing.sheet import Tile, scenes, sheet
from dashboard import scripts
from dashboard.components.export_menu import Table, caption_row, export_menu

__all__ = ["MAX_TILE_NODES", "Tile", "gallery"]


def gallery(
    tiles: Sequence[Tile],
    *,
    key: str,
    title: str,
    caption: str = "",
    on_click: Callable[[int], object] | None = None,
    chosen: int | None = None,
    width: int = 190,
    table: Table | None = None,
) -> None:
    """Show `tiles` in a grid of cells at least `width` wide. `on_click` and `chosen` go by their positions.

    Shaded tiles share the first one's legend, so give them one limit. `title` heads and names the exports, and `table`
    is the data to export.
    """
    if not tiles:
        return
    cells = [
        {
            "picture": svg.picture(scene, 220, "var(--st-background-color)"),
            "title": f"{tile.title} (part)" if tile.figure.omission else tile.title,
            "note": tile.note,
            "dot": tile.colour,
            "omission": tile.figure.omission,
        }
        for tile, scene in zip(tiles, scenes(tiles), strict=True)
    ]
    legend = svg.legend_markup(tiles[0].shading, [tile.figure for tile in tiles])
    if table is None:
        table = pd.DataFrame([(tile.title, tile.note) for tile in tiles], columns=["graph", "note"])
    with st.container(gap="xsmall"):
        data = {"tiles": cells, "legend": legend, "clickable": bool(on_click), "width": width, "chosen": chosen}
        scripts.mount("gallery", key, data, on_click)
        with caption_row(caption):
            export_menu(key, title, table, {"SVG": lambda: sheet(title, tiles)})
