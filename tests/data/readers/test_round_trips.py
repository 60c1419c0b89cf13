"""Random graphs, written by other libraries, come back as they were."""

import gzip
import io
import json

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from capsmodel.data import readers
from tests.data.files import network, tu_files, zipped


@st.composite
def graphs(draw):
    """Five nodes or more, since smaller tables are rightly ambiguous. The last node has an edge."""
    size = draw(st.integers(5, 14))
    nodes = st.integers(0, size - 1)
    graph = nx.Graph()
    labels = ["C", "C", *draw(st.lists(st.sampled_from(["C", "N", "O", "Cl"]), min_size=size - 2, max_size=size - 2))]
    graph.add_nodes_from((node, {"element": label}) for node, label in enumerate(labels))
    graph.add_edges_from([(0, size - 1), *draw(st.lists(st.tuples(nodes, nodes), max_size=30))])
    return graph


def written(write):
    def content(graph):
        write(graph, buffer := io.BytesIO())
        return buffer.getvalue()

    return content


def as_json(convert):
    return lambda graph: json.dumps(convert(graph)).encode()


def node_table(graph):
    return pd.DataFrame(list(graph.nodes("element")), columns=["Id", "element"])


def workbook(graph, buffer):
    with pd.ExcelWriter(buffer) as book:
        nx.to_pandas_edgelist(graph).to_excel(book, sheet_name="Links", startrow=2, startcol=1, index=False)
        node_table(graph).to_excel(book, sheet_name="People", index=False)


def two_tables(graph):
    edges = nx.to_pandas_edgelist(graph).to_csv(index=False)
    return zipped({"g [Edges].csv": edges, "g [Nodes].csv": node_table(graph).to_csv(sep=";")})


def simple(graph):
    return nx.restricted_view(graph, [], list(nx.selfloop_edges(graph)))


WITH_LABELS = {
    "graphml": written(nx.write_graphml),
    "graphml.gz": lambda graph: gzip.compress(written(nx.write_graphml)(graph.to_directed())),
    "gexf": written(nx.write_gexf),
    "gml": written(nx.write_gml),
    "net": written(nx.write_pajek),
    "json": as_json(nx.node_link_data),
    "adjacency.json": as_json(nx.adjacency_data),
    "cyjs": as_json(nx.cytoscape_data),
    "port.json": as_json(lambda graph: {"edges": list(graph.edges), "labels": dict(graph.nodes("element"))}),
    "tables.zip": two_tables,
    "xlsx": written(workbook),
}
WITH_NODES = {
    "g6": lambda graph: nx.to_graph6_bytes(simple(graph)),
    "s6": lambda graph: nx.to_sparse6_bytes(graph, header=False),
    "mtx": written(lambda graph, buffer: scipy.io.mmwrite(buffer, nx.to_scipy_sparse_array(graph))),
    "array.mtx": written(lambda graph, buffer: scipy.io.mmwrite(buffer, nx.to_numpy_array(graph))),
    "matrix.txt": written(lambda graph, buffer: np.savetxt(buffer, nx.to_numpy_array(graph))),
    "matrix.csv": lambda graph: nx.to_pandas_adjacency(graph).to_csv().encode(),
    "unindexed.csv": lambda graph: nx.to_pandas_adjacency(graph).to_csv(index=False).encode(),
    "matrix.xlsx": written(lambda graph, buffer: nx.to_pandas_adjacency(graph).to_excel(buffer)),
    "adjlist": written(nx.write_adjlist),
    "tu.zip": lambda graph: zipped(tu_files([graph])),
}
EDGES_ONLY = {
    "edgelist": written(nx.write_edgelist),
    "edges.txt": written(lambda graph, buffer: np.savetxt(buffer, list(graph.edges))),
    "edges.csv": lambda graph: nx.to_pandas_edgelist(graph).to_csv().encode(),
}


def assert_same(read, graph, labels):
    match = nx.isomorphism.categorical_node_match("element", None) if labels else None
    assert nx.is_isomorphic(network(read), simple(graph), match)


@pytest.mark.parametrize("kind", [*WITH_LABELS, *WITH_NODES, *EDGES_ONLY])
@given(graph=graphs())
def test_a_graph_survives_a_format(kind, graph):
    [read] = readers.read((WITH_LABELS | WITH_NODES | EDGES_ONLY)[kind](graph), f"graph.{kind}").graphs
    assert_same(read, graph.edge_subgraph(graph.edges) if kind in EDGES_ONLY else graph, kind in WITH_LABELS)


@pytest.mark.parametrize("kind", ["graphml", "gml", "pajek"])
@given(graph=graphs())
def test_a_graph_survives_the_writers_of_igraph(kind, graph, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / f"igraph.{kind}"
    elements = {"element": [label for _, label in graph.nodes("element")]}
    igraph.Graph(len(graph), list(graph.edges), vertex_attrs=elements).write(str(path), kind)
    assert_same(readers.read_paths([path]).graphs[0], graph, kind != "pajek")


@given(
    pieces=st.lists(
        st.sampled_from(["C", "N", "O", "C(=O)", "c1ccccc1", "C(Cl)", "[N+](C)(C)"]), min_size=1, max_size=8
    ),
    v3000=st.booleans(),
)
def test_a_molecule_is_the_same_from_smiles_and_from_a_mol_file(pieces, v3000):
    molecule = Chem.MolFromSmiles("".join(pieces))
    block = Chem.MolToMolBlock(Chem.AddHs(molecule), forceV3000=v3000)
    for text in ("".join(pieces), block, block.lstrip()):
        [graph] = readers.read(text.encode()).graphs
        assert (graph.smiles, graph.num_edges) == (Chem.MolToSmiles(molecule), molecule.GetNumBonds())
