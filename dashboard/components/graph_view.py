"""One graph in pyvis's network view: hover, click, zoom, a legend and export."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.plots.drawing.scene import Figure, lay_out, node_name, scene
from capsmodel.plots.drawing.shading import Shading
from dashboard import scripts
from dashboard.components.export_menu import footer

_LIVE_EDGES = 200  # up to here nodes can be dragged; more edges than this are painted as one path


def graph_view(
    graph: Graph | Figure,
    shading: Shading | None = None,
    *,
    key: str,
    caption: str = "",
    height: int = 420,
    ringed: Collection[int] = (),
    unseen: Array | None = None,
    on_click: Callable[[int], None] | None = None,
    files: Mapping[str, Callable[[], str]] | None = None,
) -> None:
    """Draw `graph`, by its labels unless there is a `shading`. `on_click` gets a node, or -1 for the background."""
    figure = graph if isinstance(graph, Figure) else lay_out(graph, abs(shading.values) if shading else None)
    painted = scene(figure, shading, ringed, unseen)
    data = {"scene": painted, "height": height, "network": _network(figure, shading)}
    with st.container(gap="xsmall"):
        scripts.mount("graph_view", key, data, lambda: on_click(st.session_state[key].clicked) if on_click else None)
        footer(key, f"{caption} {figure.omission}", {"scenes": [painted]}, lambda: _table(figure.graph, shading), files)


def _network(figure: Figure, shading: Shading | None) -> dict[str, Any]:
    from pyvis.edge import Edge  # pyvis imports IPython, which takes most of a second
    from pyvis.network import Network
    from pyvis.node import Node

    graph = figure.graph
    live = not figure.is_molecule and len(figure.edges) <= _LIVE_EDGES

    def hover(node: int) -> str:
        name = node_name(graph, node)
        return f"{name}\n{shading.describe(shading.values[node])}" if shading and shading.legend else name

    network = Network()
    network.toggle_physics(False)
    network.toggle_drag_nodes(live)
    # `add_node` and `add_edge` search all earlier ones, which takes seconds on a large graph.
    network.nodes = [Node(node, "dot", "", hover=hover(node)).options for node in figure.nodes.tolist()]
    network.edges = [Edge(*pair).options for pair in figure.nodes[figure.edges].tolist()] if live else []
    nodes, edges, *_, options = network.get_network_data()
    return {"nodes": nodes, "edges": edges, "options": options}


def _table(graph: Graph, shading: Shading | None) -> pd.DataFrame:
    columns = {"node": graph.node_ids, "label": graph.labels, "degree": graph.degrees}
    return pd.DataFrame(columns | ({shading.title: shading.values} if shading else {}))
