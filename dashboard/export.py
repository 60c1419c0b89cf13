"""A graph and its weights as a file."""

import pandas as pd

from capsmodel.data.graph import Graph


def graphml(graph: Graph, weights: pd.DataFrame) -> str:
    """The graph with its labels, and a column of `weights` as each further node attribute."""
    import networkx as nx  # slow to import, and seldom needed

    ids, network = graph.node_ids, nx.Graph(name=graph.name)
    columns = weights if graph.labels is None else weights.assign(label=graph.labels)
    network.add_nodes_from(zip(ids, columns.to_dict("records"), strict=True))
    for edge, (first, second) in enumerate(graph.edges.tolist()):
        network.add_edge(ids[first], ids[second], **({"label": graph.edge_labels[edge]} if graph.edge_labels else {}))
    return "\n".join(nx.generate_graphml(network))
