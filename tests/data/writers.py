"""Datasets in every format, written by other libraries or straight from the format's description."""

import gzip
import io
import json
import tempfile
from dataclasses import dataclass

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

from tests.data.files import zipped


@dataclass(frozen=True)
class Writer:
    """`write` takes networkx graphs on the nodes 0 to n - 1, and gives files. `keeps` is what the format can hold."""

    write: object
    keeps: str


def saved(write, *arguments, **keywords):
    write(buffer := io.BytesIO(), *arguments, **keywords)
    return buffer.getvalue()


def by_networkx(write):
    return lambda graph: saved(lambda buffer: write(graph, buffer))


def by_igraph(kind):
    def write(graph):
        copy = igraph.Graph.from_networkx(graph)
        del copy.vs["_nx_name"]
        with tempfile.NamedTemporaryFile() as file:
            copy.write(file.name, kind)
            return file.read()

    return write


def classes(graphs):
    return [graph.graph["class"] for graph in graphs]


def codes(graph):
    return [code for _, code in graph.nodes("type")]


def named(graph):
    return nx.relabel_nodes(graph, dict(enumerate(["β-catenin", "Zoë", "NA", "C", "New York", "a,b", "7", "x_1", "N"])))


def in_folders(write, extension):
    return lambda graphs: {f"{g.graph['class']}/{k}.{extension}": write(g) for k, g in enumerate(graphs)}


def with_table(write, extension):
    def files(graphs):
        table = pd.DataFrame({"participant_id": [f"sub-{k:02}" for k in range(len(graphs))], "class": classes(graphs)})
        content = {f"sub-{k:02}_net.{extension}": write(graph) for k, graph in enumerate(graphs)}
        return content | {"participants.tsv": table[::-1].to_csv(sep="\t", index=False)}

    return files


def edge_table(graphs, **names):
    tables = [nx.to_pandas_edgelist(graph, **names).assign(graph_id=k) for k, graph in enumerate(graphs)]
    return pd.concat(tables).to_csv(index=False)


def node_table(graphs):
    rows = [(k, node, code) for k, graph in enumerate(graphs) for node, code in graph.nodes("type")]
    return pd.DataFrame(rows, columns=["graph_id", "node_id", "type"]).to_csv(index=False)


def graph_table(graphs, name="graph_id"):
    return pd.Series(classes(graphs), name="class").rename_axis(name).to_csv()


def dgl(graphs):
    meta = "edge_data:\n- file_name: e.csv\n  src_id_field: u\n  dst_id_field: v\nnode_data:\n- file_name: n.csv\n"
    tables = {"e.csv": edge_table(graphs, source="u", target="v"), "n.csv": node_table(graphs)}
    return tables | {"g.csv": graph_table(graphs), "meta.yaml": meta + "graph_data:\n  file_name: g.csv\n"}


def lines(rows):
    return "".join(",".join(map(str, np.ravel(row))) + "\n" for row in rows)


def ogb(graphs):
    parts = {
        "edge": [edge for graph in graphs for edge in graph.edges],
        "num-node-list": map(len, graphs),
        "num-edge-list": map(nx.number_of_edges, graphs),
        "node-feat": [code for graph in graphs for code in codes(graph)],
        "graph-label": classes(graphs),
    }
    return {f"set/raw/{name}.csv.gz": gzip.compress(lines(rows).encode()) for name, rows in parts.items()}


def tu(graphs):
    union = nx.disjoint_union_all(graphs).to_directed()
    parts = {
        "A": np.array(union.edges) + 1,
        "graph_indicator": [k for k, graph in enumerate(graphs, 1) for _ in graph],
        "node_labels": codes(union),
        "graph_labels": classes(graphs),
    }
    return {f"SET_{name}.txt": lines(rows) for name, rows in parts.items()}


def dgcnn(graphs):
    rows = [[len(graphs)]]
    for graph in graphs:
        rows += [[len(graph), graph.graph["class"]], *([t, len(graph[n]), *graph[n]] for n, t in graph.nodes("type"))]
    return {"set.txt": lines(rows).replace(",", " ")}


def edge_index(graph):
    sources, targets, weights = zip(*graph.to_directed().edges(data="weight", default=1), strict=True)
    nodes = {"num_nodes": len(graph), "x": np.eye(3)[codes(graph)].tolist(), "y": [graph.graph["class"]]}
    return json.dumps({"edge_index": [sources, targets], "edge_weight": weights, **nodes})


def stack(graphs):
    """All on the nodes of the largest, as the subjects of a study are."""
    size = max(map(len, graphs))
    return np.array([np.pad(nx.to_numpy_array(graph), (0, size - len(graph))) for graph in graphs])


def cells(graphs):
    matrices = np.empty(len(graphs), object)
    for k, graph in enumerate(graphs):
        matrices[k] = nx.to_scipy_sparse_array(graph, dtype=float) if k % 2 else nx.to_numpy_array(graph)
    return {"set.mat": saved(scipy.io.savemat, {"A": matrices, "class": classes(graphs)})}


def with_diagonal(value):
    def write(graph):
        np.fill_diagonal(matrix := nx.to_numpy_array(graph), value)
        return saved(np.savetxt, matrix, "%g", ",")

    return write


def workbook(graph):
    return saved(lambda buffer: nx.to_pandas_adjacency(named(graph)).to_excel(buffer))


ALL = "nodes labels weights direction"
MATRIX = "nodes weights direction"
ONE_GRAPH = {
    "graphml": Writer(lambda graph: by_networkx(nx.write_graphml)(named(graph)), ALL),
    "igraph.graphml": Writer(by_igraph("graphml"), ALL),
    "gexf": Writer(lambda graph: by_networkx(nx.write_gexf)(named(graph)), ALL),
    "gml": Writer(by_networkx(nx.write_gml), ALL),
    "igraph.gml": Writer(by_igraph("gml"), ALL),
    "net": Writer(by_igraph("pajek"), MATRIX),
    "dot": Writer(lambda graph: nx.nx_pydot.to_pydot(named(graph)).to_string(), ALL),
    "igraph.dot": Writer(by_igraph("dot"), ALL),
    "json": Writer(lambda graph: json.dumps(nx.node_link_data(named(graph))), ALL),
    "cyjs": Writer(lambda graph: json.dumps(nx.cytoscape_data(graph)), ALL),
    "s6": Writer(lambda graph: nx.to_sparse6_bytes(graph, header=False), "nodes"),
    "g6": Writer(lambda graph: nx.to_graph6_bytes(graph, header=False), "nodes"),
    "adjlist": Writer(lambda graph: by_networkx(nx.write_adjlist)(graph.to_directed()), "nodes direction"),
    "mtx": Writer(lambda graph: saved(scipy.io.mmwrite, nx.to_scipy_sparse_array(graph, dtype=float)), MATRIX),
    "npy": Writer(lambda graph: saved(np.save, nx.to_numpy_array(graph)), MATRIX),
    "npz": Writer(lambda graph: saved(scipy.sparse.save_npz, nx.to_scipy_sparse_array(graph, dtype=float)), MATRIX),
    "mat": Writer(lambda graph: saved(scipy.io.savemat, {"A": nx.to_numpy_array(graph)}), MATRIX),
    "bare.txt": Writer(lambda graph: saved(np.savetxt, nx.to_numpy_array(graph)), MATRIX),
    "ones.csv": Writer(with_diagonal(1), MATRIX),
    "nan.csv": Writer(with_diagonal(np.nan), MATRIX),
    "inf.csv": Writer(with_diagonal(np.inf), MATRIX),
    "named.csv": Writer(lambda graph: nx.to_pandas_adjacency(named(graph)).to_csv(sep=";", decimal=","), MATRIX),
    "numbered.csv": Writer(lambda graph: nx.to_pandas_adjacency(graph).to_csv(), MATRIX),
    "xlsx": Writer(workbook, MATRIX),
    "data.txt": Writer(lambda graph: by_networkx(nx.write_edgelist)(graph.to_directed()), "weights direction"),
    "plain.txt": Writer(lambda g: by_networkx(nx.write_weighted_edgelist)(g.to_directed()), "weights direction"),
    "table.csv": Writer(lambda graph: nx.to_pandas_edgelist(named(graph).to_directed()).to_csv(), "weights direction"),
}
WRITERS = {
    **{f"{kind} in folders": Writer(in_folders(one.write, kind), one.keeps) for kind, one in ONE_GRAPH.items()},
    **{f"{kind} with a table": Writer(with_table(one.write, kind), one.keeps) for kind, one in ONE_GRAPH.items()},
    "TU": Writer(tu, "nodes labels direction"),
    "OGB": Writer(ogb, "nodes labels direction"),
    "DGL": Writer(dgl, ALL),
    "DGCNN": Writer(dgcnn, "nodes labels direction"),
    "three tables": Writer(
        lambda gs: {"edges.csv": edge_table(gs), "nodes.csv": node_table(gs), "about.csv": graph_table(gs)}, ALL
    ),
    "karateclub": Writer(
        lambda gs: {"a.json": json.dumps({k: list(g.edges) for k, g in enumerate(gs)}), "b.csv": graph_table(gs, "id")},
        "direction",
    ),
    "edge_index": Writer(lambda graphs: {"set.jsonl": "\n".join(map(edge_index, graphs))}, ALL),
    "npy stack": Writer(
        lambda gs: {"X.npy": saved(np.save, stack(gs)), "y.csv": lines(classes(gs))}, f"{MATRIX} padded"
    ),
    "npz stack": Writer(
        lambda gs: {"a.npz": saved(np.savez_compressed, X=stack(gs), y=classes(gs))}, f"{MATRIX} padded"
    ),
    "mat stack": Writer(
        lambda gs: {"a.mat": saved(scipy.io.savemat, {"X": stack(gs).transpose(1, 2, 0), "y": classes(gs)})},
        f"{MATRIX} padded",
    ),
    "mat cells": Writer(cells, MATRIX),
}


def packed(files, as_zip):
    files = {name: content.encode() if isinstance(content, str) else content for name, content in files.items()}
    return {"set.zip": zipped(files)} if as_zip else files
