"""Tables and graphs as files."""

import pandas as pd

from capsmodel.data.graph import Graph

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens as it is: UTF-8 with a mark, and no cell or heading read as a formula."""
    return table.map(_as_text).rename(columns=_as_text).to_csv(index=False).encode("utf-8-sig")


def graphml(graph: Graph, weights: pd.DataFrame) -> str:
    """The graph with its labels, and a column of `weights` as each further node attribute."""
    import networkx as nx  # slow to import, and seldom needed

    ids, network = graph.node_ids, nx.Graph(name=graph.name)
    columns = weights if graph.labels is None else weights.assign(label=graph.labels)
    network.add_nodes_from(zip(ids, columns.to_dict("records"), strict=True))
    for edge, (first, second) in enumerate(graph.edges.tolist()):
        network.add_edge(ids[first], ids[second], **({"label": graph.edge_labels[edge]} if graph.edge_labels else {}))
    return "\n".join(nx.generate_graphml(network))


def _as_text(cell: object) -> object:
    if not isinstance(cell, str) or not cell.lstrip(" ").startswith(_FORMULA_STARTS):
        return cell
    is_number = cell[1:].replace(".", "", 1).isdecimal() and cell[0] in "+-"  # such as the class -1
    return cell if is_number else f"'{cell}"
