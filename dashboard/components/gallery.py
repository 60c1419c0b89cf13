"""Many graphs as small still pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from capsmodel.data.graph import Graph
from capsmodel.plots.drawing.scene import Figure, lay_out, scene
from capsmodel.plots.drawing.shading import Shading
from dashboard import scripts
from dashboard.components.export_menu import Table, footer

MAX_TILE_NODES = 500


@dataclass(frozen=True, eq=False)
class Tile:
    """One picture. Its title and note are shown as they are, never as Markdown."""

    graph: Graph | Figure
    title: str
    note: str = ""
    colour: str | None = None  # of a dot before the note, usually `palette.class_colour`
    shading: Shading | None = None
    ringed: Sequence[int] = ()


def gallery(
    tiles: Sequence[Tile],
    *,
    key: str,
    caption: str = "",
    clickable: bool = False,
    width: int = 190,
    table: Table | None = None,
) -> int | None:
    """Show `tiles` in a grid of cells at least `width` wide. Returns the position of a tile that was just clicked.

    Shaded tiles share the first one's legend, so give them one limit. `table` is the data to export with them.
    """
    if not tiles:
        return None
    scenes = []
    for tile in tiles:
        figure = tile.graph
        if isinstance(figure, Graph):
            figure = lay_out(figure, abs(tile.shading.values) if tile.shading else None, MAX_TILE_NODES)
        title = f"{tile.title} (part)" if figure.omission else tile.title
        scenes.append(
            scene(figure, tile.shading, tile.ringed) | {"title": title, "note": tile.note, "dot": tile.colour}
        )
    if table is None:
        table = pd.DataFrame([(tile.title, tile.note) for tile in tiles], columns=["graph", "note"])
    with st.container(gap="xsmall"):
        clicked: int | None = scripts.mount("gallery", key, {"scenes": scenes, "clickable": clickable, "width": width})
        footer(key, caption, {"scenes": scenes}, table)
    return clicked
