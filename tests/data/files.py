"""Files and graphs made on the spot."""

import io
import zipfile

import networkx as nx

from capsmodel.data import readers


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tu_files(graphs, classes=None, name="SET"):
    union = nx.disjoint_union_all(graphs).to_directed()
    return {
        f"{name}/{name}_A.txt": "".join(f"{a + 1}, {b + 1}\n" for a, b in union.edges),
        f"{name}/{name}_graph_indicator.txt": "".join(f"{k}\n" * len(graph) for k, graph in enumerate(graphs, 1)),
        f"{name}/{name}_graph_labels.txt": "".join(f"{k}\n" for k in classes or [1] * len(graphs)),
    }


def network(graph):
    result = nx.empty_graph(graph.num_nodes)
    result.add_edges_from(graph.edges.tolist())
    nx.set_node_attributes(result, dict(enumerate(graph.labels or ())), "element")
    return result


def read(content, name="", **options):
    return readers.read(content.encode() if isinstance(content, str) else content, name, readers.Options(**options))


def edges_of(reading):
    """The only graph's edges as text, by the names in the file: "a-b b-c"."""
    [graph] = reading.graphs
    return " ".join(sorted("-".join(sorted(graph.node_ids[node] for node in edge)) for edge in graph.edges))


def arcs_of(reading):
    """The only graph's weight for each way along an edge: {"a>b": 0.5}."""
    [graph] = reading.graphs
    return {
        ">".join(graph.node_ids[node] for node in edge[:: 1 - 2 * way]): (
            1 if graph.weights is None else float(graph.weights[index, way])
        )
        for index, edge in enumerate(graph.edges)
        for way in (0, 1)
        if graph.arcs is None or graph.arcs[index, way]
    }
