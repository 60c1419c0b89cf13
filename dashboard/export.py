"""What exported files are called, and a graph as one."""

import re

import pandas as pd

from capsmodel.data.graph import Graph
from capsmodel.store.runs import Run


def titled(what: str, run: Run, fold: int | None = None, *, graph: Graph | None = None) -> str:
    """Such as "Attention · compound 7 · CapsGNN on MUTAG · 52277f · fold 1"."""
    parts = [what, graph.name if graph else "", run.label, "" if fold is None else run.fold_title(fold).lower()]
    return " · ".join(filter(None, parts))


def file_name(title: str) -> str:
    """Without an ending. A long title loses its middle, since the run and the fold come last."""
    name = "-".join(re.findall(r"[^\W_]+", title.lower())).encode()
    return (name if len(name) <= 160 else name[:80] + b"-" + name[-79:]).decode(errors="ignore") or "figure"


def graphml(graph: Graph, columns: pd.DataFrame) -> str:
    """The graph with its labels, weights and direction, and each of `columns` as a further node attribute."""
    import networkx as nx  # slow to import, and seldom needed

    ids, network = graph.node_ids, (nx.Graph if graph.arcs is None else nx.DiGraph)(name=graph.name)
    columns = columns if graph.labels is None else columns.assign(label=graph.labels)
    network.add_nodes_from(zip(ids, columns.to_dict("records"), strict=True))
    for edge, ends in enumerate(graph.edges.tolist()):
        for way in [0] if graph.arcs is None else graph.arcs[edge].nonzero()[0]:
            label = {"label": graph.edge_labels[edge]} if graph.edge_labels else {}
            weight = {} if graph.weights is None else {"weight": float(str(graph.weights[edge, way]))}
            network.add_edge(ids[ends[way]], ids[ends[1 - way]], **label, **weight)
    return "\n".join(nx.generate_graphml(network))
