"""The enlarged map and the grid of all maps, on canvases. Streamlit builds a Plotly chart anew for each channel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.plots.charts import maps as charts
from capsmodel.plots.charts.maps import Colouring
from capsmodel.plots.drawing import svg
from capsmodel.plots.drawing.sheet import Tile, scenes
from dashboard import scripts
from dashboard.components.chart import chart_export
from dashboard.components.export_menu import Table


def map_view(
    points: Array,
    colouring: Colouring,
    hover: Sequence[str],
    is_test: Array,
    table: Table,
    *,
    title: str,
    caption: str,
    lasso: bool,
    on_pick: Callable[[list[int]], object],
) -> None:
    """Test graphs are diamonds. `on_pick` gets the row of a clicked point, or the rows inside the `lasso`."""
    data = {
        "points": _placed(points),
        "groups": _groups(colouring),
        "legend": colouring.legend(),
        "size": charts.dot_size(len(points)),
        "diamonds": np.flatnonzero(is_test).tolist(),
        "hover": hover,
        "label": title,
        "lasso": lasso,
    }
    with st.container(gap="xsmall"):
        scripts.mount("map_view", "map", data, lambda clicked: on_pick(clicked["rows"]))
        chart_export("map", title, caption, table, lambda: charts.enlarged(points, colouring, is_test))


def map_grid(
    maps: Mapping[str, Array],
    colouring: Colouring,
    table: Table,
    *,
    title: str,
    caption: str,
    chosen: str,
    on_pick: Callable[[str], object],
    meanings: Mapping[str, Tile],
) -> None:
    """A map that has a meaning goes by its title, and shows its drawing."""
    shown = charts.thinned(len(colouring.values), len(maps))
    data = {
        "maps": [
            {"name": name, "points": _placed(points[shown]), **_label(name, meanings.get(name))}
            for name, points in maps.items()
        ],
        "groups": _groups(replace(colouring, values=colouring.values[shown])),
        "chosen": chosen,
    }
    with st.container(gap="xsmall"):
        scripts.mount("map_grid", "all-maps", data, on_pick)
        chart_export("all-maps", title, caption, table, lambda: charts.on_paper(maps, colouring))


def _label(name: str, meaning: Tile | None) -> dict[str, str]:
    if meaning is None:
        return {"title": name, "picture": ""}
    (scene,) = scenes([meaning])
    picture = svg.picture(scene.cropped(), 60, "var(--st-background-color)")
    return {"title": f"{name.rpartition(' ')[2]} · {meaning.title}", "picture": picture}


def _placed(points: Array) -> list[list[float]]:
    return charts.in_unit_square(points.astype(float)).round(4).tolist()


def _groups(colouring: Colouring) -> list[tuple[str, list[int]]]:
    return [(colour, rows.tolist()) for colour, rows in colouring.groups()]
