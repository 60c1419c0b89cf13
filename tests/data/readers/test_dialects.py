import json

import networkx as nx
import pytest
from rdkit import Chem

from capsmodel.errors import InputError
from tests.data.files import edges_of, read, tu_files, zipped

NODES = [{"id": name} for name in "123"]
PATHS = {
    "nested GraphML": '<g:graphml xmlns:g="urn:g"><g:graph><g:edge source="1" target="2"/><g:node id="1"/>'
    '<g:node id="2"><g:graph><g:node id="3"/><g:edge source="3" target="2"/></g:graph></g:node></g:graph></g:graphml>',
    "nested GEXF": '<gexf><graph><nodes><node id="1"><nodes><node id="2"/></nodes></node><node id="3"/></nodes>'
    '<edges><edge source="1" target="2"/><edge source="2" target="3"/></edges></graph></gexf>',
    "GML on one line": '# hi\ngraph[comment "a ] b" node[id 1]node[id 2]node[id 3]edge[source 1 target 2]'
    'edge[source "2" target 3.0 value -INF]]',
    "Pajek lists": "*vertices 3\n*ARCSLIST\n2 1 3",
    "Pajek matrix": "% note\n*Vertices 3\n*Matrix\n0 1 0\n0 0\n2.5\n0 0 0",
    "Pajek relations": '*Vertices 3\n1 "a b"\n*Arcs :1 "likes"\n"a b" 2\n*Edges :2 "knows"\n2 3 1 c Blue',
    "Matrix Market with a zero": "%%MatrixMarket matrix coordinate real general\n%\n\n3 3 3\n1 2 .5\n3 2 -1\n1 3 0",
    "Matrix Market with unannounced weights": "%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1 5\n3 2 7",
    "D3 by position": {"nodes": NODES, "links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}]},
    "D3 after a layout": {"nodes": NODES, "links": [{"source": NODES[1], "target": node} for node in NODES]},
    "vis": {"nodes": NODES, "edges": [{"from": 1, "to": 2}, {"from": 2, "to": 3}]},
    "graphology": {"nodes": [{"key": k} for k in "123"], "edges": [{"source": "2", "target": k} for k in "13"]},
    "JGF": {"graph": {"nodes": {k: {} for k in "123"}, "edges": [{"source": "2", "target": k} for k in "13"]}},
    "neighbours": {"1": [2], "2": [1, 3], "3": []},
    "pairs": [[1, 2], [2, 3]],
    "records": [{"source": 1, "target": 2}, {"source": 2, "target": 3}],
}


@pytest.mark.parametrize("kind", PATHS)
def test_a_path_is_read_from_each_dialect(kind):
    content = PATHS[kind]
    assert edges_of(read(content if isinstance(content, str) else json.dumps(content))) == "1-2 2-3"


def test_two_mode_pajek_matrices_join_the_modes_and_partitions_label():
    reading = read("*Vertices 3 1\n*Matrix\n1 1\n*Partition kind\n*Vertices 3\n7\n8\n8")
    assert (edges_of(reading), reading.graphs[0].labels) == ("1-2 1-3", ("7", "8", "8"))


def test_digraph6_is_read_as_in_its_specification():
    assert edges_of(read("&DI?AO?")) == "0-2 0-4 1-3 3-4"


MOL = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO"))
GOOD = '<graph><node id="a"/></graph>'
SEVERAL = {
    "graph 2": f"<graphml>{GOOD}<graph><node/></graph>{GOOD}</graphml>",
    "graph 2: Edge 1": "graph [ node [ id 1 ] ] graph [ edge [ source 1 ] ] graph [ node [ id 1 ] ]",
    "graph 2: The JSON": '{"edges": [[0, 1]]}\n{"edges": [3]}\n{"edges": [[0, 1]]}',
    "network 2": "*Network a\n*Vertices 1\n*Network b\n*Vertices 1\n*Edges\n1 5\n*Network c\n*Vertices 2",
    "line 2": "DQc\nDQ\nDQc",
    "molecule 2": "$$$$\n".join([MOL, MOL.replace("  3  2", "  9  2"), MOL]),
    "b.gml": zipped({"a.g6": "DQc", "b.gml": b"\x89PNG", "c.zip": zipped({"c.smi": "CCO"}), "README.txt": "a b"}),
}


@pytest.mark.parametrize("place", SEVERAL)
def test_one_bad_record_is_reported_by_its_position(place):
    reading = read(SEVERAL[place])
    assert [record.graph is not None for record in reading.records] == [True, False, True]
    assert reading.problems[0].startswith(place)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<!DOCTYPE html><html><body>Not found", "web page"),
        ('<svg xmlns="x"/>', "neither GraphML nor GEXF"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ('graph [ node [ id 1 label "a" ] node [ id 1 label "b" ] ]', "Two different nodes have the id '1'"),
        ("graph [ node [ id 1 ] node [ id", "cut short"),
        ('{"nodes": [{"id": 1}], "lin', "cut short"),
        ('{"colour": "red"}', "no graph"),
        ('{"nodes": [{"id": 1}], "arcs": []}', "neither"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n2 3", "malformed|cut short"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 4 1\n1 2", "square"),
        (b"\x80\x04\x95pickle", "pickle"),
        (bytes(range(32)) * 9, "binary"),
        (zipped({"a.smi": "CCO"})[:40], "cut short"),
        (zipped(tu_files([nx.path_graph(3)]) | {"SET/SET_node_labels.txt": "1\n"}), "one line for each of the 3 nodes"),
        (zipped(tu_files([nx.path_graph(2)] * 2) | {"SET/SET_A.txt": "2, 3\n"}), "between two different graphs"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def described(**columns):
    nodes = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return json.dumps({"nodes": nodes, "links": []})


def test_the_label_is_a_category_and_not_a_name_or_a_measurement():
    text = described(label="abcd", x=[1, 1, 1, 2], score=[0.5, 0.5, 0.5, 1], club="ppqq")
    assert (read(text).label, read(text).label_choices) == ("club", ("label", "x", "score", "club"))
    assert read(described(label="abcd")).graphs[0].labels is None
    assert read(described(atomic_num=[6, 8.0])).graphs[0].labels == ("C", "O")


def test_the_user_or_the_models_vocabulary_can_choose_the_label():
    text = described(type="ppqq", side="lrlr", score=[0.5, 1, 2, 3])
    assert read(text, label="side").label == read(text, expected_labels=frozenset("lr")).label == "side"
    assert read(text, label="none").graphs[0].labels is None
    assert read(text, attributes=("score",)).graphs[0].attributes.tolist() == [[0.5], [1], [2], [3]]
    with pytest.raises(InputError, match=r"no node attribute 'kind'. It has: type, side, score"):
        read(text, label="kind")


def test_sdf_fields_are_kept():
    [record] = read(f"ethanol{MOL}> <pIC50>  (1)\n6.5\n\n>  <note>\ntwo\nlines\n\n$$$$\n").records
    assert (record.graph.name, record.fields) == ("ethanol", {"pIC50": "6.5", "note": "two\nlines"})
