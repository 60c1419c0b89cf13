"""Weights, labels, attributes and direction of edges, and reading a later file as an earlier one was."""

import json

import networkx as nx
import numpy as np
import pytest

from capsmodel.data import readers
from capsmodel.data.readers import Options
from capsmodel.errors import InputError
from tests.data.files import arcs_of, edges_of, read, tu_files, zipped

SIGNED = {
    "table": "source,target,Weight\n1,2,0.5\n3,2,-2",
    "table without a header": "1 2 0,5\n3 2 -2",
    "arrows": "1 -> 2 0.5\n3 -> 2 -2",
    "networkx": "1 2 {'colour': 'red', 'weight': np.float64(0.5)}\n3 2 {'weight': -2}",
    "matrix": ",1,2,3\n1,0,.5,0\n2,0,0,0\n3,0,-2,0",
    "Matrix Market": "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 .5\n3 2 -2",
    "Pajek": "*Vertices 3\n*Arcs\n1 2 0.5 c Blue\n3 2 -2",
    "GML": "graph [ directed 1 edge [ source 1 target 2 value 0.5 ] edge [ source 3 target 2 value -2 ] ]",
    "JSON": "[[1, 2, 0.5], [3, 2, -2]]",
}


@pytest.mark.parametrize("kind", SIGNED)
def test_weights_keep_their_sign_and_direction_is_kept_on_request(kind):
    assert arcs_of(read(SIGNED[kind], directed=True)) == {"1>2": 0.5, "3>2": -2}
    assert arcs_of(read(SIGNED[kind])) == {"1>2": 0.5, "2>1": 0.5, "2>3": -2, "3>2": -2}


@pytest.mark.parametrize("kind", ["arrows", "matrix", "Matrix Market", "Pajek", "GML"])
def test_a_directed_file_says_that_the_flag_exists(kind):
    assert "--directed" in " ".join(read(SIGNED[kind]).notes)
    assert "--directed" not in " ".join(read(SIGNED[kind], directed=True).notes)


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3",
        "source,target,Type\n1,2,Directed\n2,3,Undirected",
        '<graphml><graph edgedefault="undirected"><edge source="1" target="2" directed="true"/>'
        '<edge source="2" target="3"/></graph></graphml>',
    ],
)
def test_an_edge_that_the_file_calls_undirected_runs_both_ways(text):
    reading = read(text, directed=True)
    assert (set(arcs_of(reading)), reading.graphs[0].edge_labels) == ({"1>2", "2>3", "3>2"}, None)


def test_weights_that_are_all_one_are_none():
    reading = read("0 1 0\n1 0 1\n0 1 0")
    assert (reading.graphs[0].weights, reading.recipe.weight) == (None, None)
    assert "--directed" not in " ".join(reading.notes)


@pytest.mark.parametrize("weight", ["strong", "NaN", "", "1e300"])
def test_a_weight_that_is_no_number_is_refused_with_its_column_and_row(weight):
    text = f"Title\n\nfrom,to,Weight\na,b,1.5\nb,c,{weight}\nc,d,2"
    with pytest.raises(InputError, match="row 5, in the column 'Weight'"):
        read(text)
    assert read(text, weight="none").graphs[0].weights is None


def test_a_comma_that_may_mark_thousands_is_refused():
    with pytest.raises(InputError, match="1,200 could mark decimals or thousands"):
        read('from,to,weight\na,b,"1,200"\nb,c,950')


def test_labels_and_numbers_of_edges_are_kept_but_not_ids_or_the_class():
    text = "id,graph,source,target,relation,length,label\n1,g,a,b,x,1.5,0\n2,g,c,b,y,3,0\n3,h,a,b,y,7,1"
    reading = read(text)
    assert (reading.edge_attribute_names, reading.recipe.edge_label) == (("length",), "relation")
    assert (reading.graphs[0].edge_labels, reading.graphs[0].edge_attributes.tolist()) == (("x", "y"), [[1.5], [3]])
    assert read(text.replace("relation", "style")).graphs[0].edge_labels is None
    assert read(text, weight="length").graphs[1].weights.tolist() == [[7, 7]]


def test_a_tu_set_keeps_its_edge_attributes():
    reading = read(zipped(tu_files([nx.path_graph(3)]) | {"SET/SET_edge_attributes.txt": "1.5\n1.5\n4\n4\n"}))
    assert reading.graphs[0].edge_attributes.tolist() == [[1.5], [4]]
    assert reading.edge_attribute_names == ("edge attribute 1",)


def test_pajek_relations_label_the_edges():
    text = '*Vertices 4\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "knows"\n2 3\n*Arcs\n1: 3 4 1'
    assert read(text).graphs[0].edge_labels == ("likes", "knows", "likes")


def test_the_cut_goes_by_strength_and_keeps_every_node():
    text = "from,to,weight\na,b,0.7\nb,c,-0.9\nc,d,0.1\nd,e,0.2\nb,a,0.7"
    assert edges_of(read(text, min_weight=0.7)) == edges_of(read(text, strongest=0.5)) == "a-b b-c"
    assert read(text, min_weight=5).graphs[0].num_nodes == 5
    assert arcs_of(read("from,to,weight\na,b,3\nb,a,1", min_weight=2, directed=True)) == {"a>b": 3}
    with pytest.raises(InputError, match="no weights to cut by"):
        read("a b\nb c", strongest=0.5)
    with pytest.raises(InputError, match=r"at most 1\. Got 20"):
        read(text, strongest=20)


def test_a_name_can_be_the_label():
    assert read("from,to\nV1,MT\nMT,V4", label="name").graphs[0].labels == ("V1", "MT", "V4")
    assert read("0 1 0\n1 0 1\n0 1 0", label="name").graphs[0].labels == ("0", "1", "2")


def test_a_later_file_is_read_with_the_choices_of_the_first():
    nodes = [{"id": k, "type": "on", "state": state} for k, state in enumerate(["on", "off", "on"])]
    links = [{"source": 0, "target": 1, "p": 3, "weight": 1}, {"source": 2, "target": 1, "p": 1, "weight": 9}]
    content = json.dumps({"nodes": nodes, "links": links}).encode()
    first = readers.read(content, options=Options(label="type", weight="p", directed=True, min_weight=2))
    later = Options().following(first.recipe)
    again = readers.read(content, options=later)
    assert (again.recipe, again.graphs[0].labels, arcs_of(again)) == (first.recipe, ("on",) * 3, {"0>1": 3})
    other_format = readers.read(b"from,to,weight\na,b,5\nb,c,1", options=later)
    assert arcs_of(other_format) == {"a>b": 5}
    assert np.array_equal(readers.read(b"CCO", options=later).graphs[0].edges, [[0, 1], [1, 2]])
