"""One graph in pyvis's network view: hover, click, zoom, a legend and export."""

from collections.abc import Callable, Collection
from typing import Any

import pandas as pd
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.plots.drawing import svg
from capsmodel.plots.drawing.figure import Figure, lay_out, node_name
from capsmodel.plots.drawing.scene import scene
from capsmodel.plots.drawing.shading import Shading, Sorting
from capsmodel.plots.drawing.sheet import Tile, sheet
from dashboard import downloads, scripts, view
from dashboard.components.export_menu import caption_row, export_menu

NUMBERS = view.Flag("numbers")
_LIVE_EDGES = 200  # up to here the nodes of a plain graph can be dragged; other edges are painted as a few paths


def graph_view(
    graph: Graph | Figure,
    shading: Shading | None = None,
    *,
    key: str,
    title: str,
    caption: str = "",
    height: int = 420,
    ringed: Collection[int] = (),
    chosen: Collection[int] = (),
    unseen: Array | None = None,
    on_click: Callable[[int], None] | None = None,
    files: downloads.Files | None = None,
) -> None:
    """Draw `graph`, by its labels unless there is a `shading`. `on_click` gets a node, or -1 for the background.

    `title` heads and names the exports. They keep the `ringed` nodes, while the `chosen` have a ring on screen only.
    """
    figure = graph if isinstance(graph, Figure) else lay_out(graph, abs(shading.values) if shading else None)
    numbered = NUMBERS.get()
    data = {
        "scene": vars(scene(figure, shading, [*ringed, *chosen], unseen, numbered=numbered)),
        "legend": svg.legend_markup(shading, [figure]),
        "label": f"Drawing of {len(figure.nodes)} nodes. {shading.title if shading else ''}",
        "height": height,
        "numbered": numbered,
        "network": _network(figure, shading),
    }
    tile = Tile(figure, "", shading=shading, ringed=ringed, unseen=unseen)
    files = {"SVG": lambda: sheet(title, [tile], numbered), **(files or {})}

    def clicked(what: int | dict[str, bool]) -> None:
        if isinstance(what, dict):
            NUMBERS.set(what["numbered"])
        elif on_click:
            on_click(what)

    with st.container(gap="xsmall"):
        scripts.mount("graph_view", key, data, clicked)
        with caption_row(f"{caption} {figure.omission}"):
            export_menu(key, title, lambda: _table(figure.graph, shading), files)


def _network(figure: Figure, shading: Shading | None) -> dict[str, Any]:
    from pyvis.edge import Edge  # pyvis imports IPython, which takes most of a second
    from pyvis.network import Network
    from pyvis.node import Node

    graph, part = figure.graph, figure.part
    plain = not (figure.formula or figure.is_circle) and part.weights is None and part.arcs is None
    live = plain and part.num_edges <= _LIVE_EDGES

    def hover(node: int) -> str:
        name = node_name(graph, node)
        return f"{name}\n{shading.reading(node)}" if shading and shading.legend else name

    network = Network()
    network.toggle_physics(False)
    network.toggle_drag_nodes(live)
    # `add_node` and `add_edge` search all earlier ones, which takes seconds on a large graph.
    network.nodes = [Node(node, "dot", "", hover=hover(node)).options for node in figure.nodes.tolist()]
    network.edges = [Edge(*pair).options for pair in figure.nodes[part.edges].tolist()] if live else []
    nodes, edges, *_, options = network.get_network_data()
    return {"nodes": nodes, "edges": edges, "options": options}


def _table(graph: Graph, shading: Shading | None) -> pd.DataFrame:
    columns = {"graph": graph.name, "node": graph.node_ids, "label": graph.labels, "degree": graph.degrees}
    kinds = {"kind": shading.kinds} if isinstance(shading, Sorting) else {}
    return pd.DataFrame(columns | kinds | ({shading.heading: shading.values} if shading else {}))
