"""Many graphs and their classes, in files that belong together."""

import json
import pickle

import numpy as np
import pytest
import scipy.io

from capsmodel.data import readers
from capsmodel.data.readers import AmbiguousError
from capsmodel.errors import InputError
from tests.data.files import arcs_of, edges_of, read, zipped
from tests.data.writers import saved

NAMES, KINDS = ["sub-01", "sub-02", "sub-03", "sub-04"], ["ill", "well", "well", "ill"]
PATH = "a b\nb c"
TABLES = {
    "participants.tsv": "participant_id\tage\tclass\n"
    + "".join(f"{n}\t30\t{k}\n" for n, k in zip(NAMES, KINDS, strict=True)),
    "list.txt": "".join(f"{n}.txt {k}\n" for n, k in zip(NAMES, KINDS, strict=True)),
    "sheet.csv": "Our study\n\nclass;Subject\nx;SUB-99\n"
    + "".join(f"{k};{n.upper()}\n" for n, k in zip(NAMES, KINDS, strict=True)),
    "two rows.csv": "Who,Outcome\nid,class\n" + "".join(f"{n},{k}\n" for n, k in zip(NAMES, KINDS, strict=True)),
    "pheno.csv": "SUB_ID,class\n" + "".join(f"{n},{k}\n" for n, k in enumerate(KINDS, 1)),
}


def classes_of(reading, column="class"):
    return [record.fields.get(column) for record in reading.records]


@pytest.mark.parametrize("table", TABLES)
def test_a_table_of_targets_is_known_by_its_content(table):
    assert classes_of(read(zipped({f"{name}.txt": PATH for name in NAMES} | {table: TABLES[table]}))) == KINDS


def test_a_table_that_names_no_graph_is_no_graph_either():
    reading = read(zipped({"a.txt": PATH, "b.txt": PATH, "participants.tsv": TABLES["participants.tsv"]}))
    assert len(reading.graphs) == 2
    assert "must name the graphs" in reading.problems[0]


def test_a_graph_with_two_classes_is_refused():
    table = "file,class\n" + "".join(f"{k}.txt,x\n" for k in range(9)) + "3.txt,y"
    with pytest.raises(InputError, match=r"Row 11 of t\.csv names '3\.txt' a second time"):
        read(zipped({f"{k}.txt": PATH for k in range(9)} | {"t.csv": table}))


@pytest.mark.parametrize("names", [["0", "1", "2", "3"], ["ann", "bob", "cy", "di"]])
def test_graphs_whose_nodes_are_named_as_the_files_are_stay_graphs(names):
    files = {f"{name}.txt": "".join(f"{names[k - 1]} {names[k]}\n" for k in range(4)) for name in names}
    assert [graph.num_edges for graph in read(zipped(files)).graphs] == [4] * 4


def test_a_name_like_paperwork_does_not_hide_a_graph():
    files = {"citation_0.txt": PATH, "notes.gml": "graph [ node [ id 1 ] ]", "CITATION": "a b", "README_2.txt": "a b"}
    assert [graph.name for graph in read(zipped(files)).graphs] == ["citation_0", "notes"]


def test_a_folder_is_read_as_its_zip_would_be(tmp_path):
    for name, kind in zip(NAMES, KINDS, strict=True):
        (tmp_path / kind).mkdir(exist_ok=True)
        (tmp_path / kind / f"{name}.txt").write_text(PATH)
    (tmp_path / "ill" / ".DS_Store").write_bytes(bytes(99))
    (tmp_path / "ill" / "up").symlink_to(tmp_path)
    for paths in ([tmp_path], [tmp_path / "ill", tmp_path / "well"], sorted(tmp_path.glob("*/*.txt"))):
        assert classes_of(readers.read_paths(paths), "folder") == sorted(KINDS)


OGB = {
    "raw/edge.csv": "0,1\n1,2\n0,1\n",
    "raw/num-node-list.csv": "4\n2\n",
    "raw/num-edge-list.csv": "2\n1\n",
    "raw/node-feat.csv": "5,1\n5,2\n6,3\n7,4\n5,5\n5,6\n",
    "raw/edge-feat.csv": "0,1\n3,0\n1,1\n",
    "raw/graph-label.csv": "1.0,\n0.0,1.0\n",
    "split/scaffold/train.csv": "1\n",
    "split/scaffold/test.csv": "0\n",
}


@pytest.mark.parametrize("separator", ",;\t")
def test_an_ogb_set_keeps_its_features_labels_and_split(separator):
    first, second = read(zipped({name: text.replace(",", separator) for name, text in OGB.items()})).records
    assert (first.graph.labels, first.graph.attributes.ravel().tolist()) == (("5", "5", "6", "7"), [1, 2, 3, 4])
    assert (first.graph.edge_labels, first.graph.edge_attributes.tolist()) == (("0", "3"), [[1], [0]])
    assert (first.fields, second.fields["split"]) == ({"label 1": "1", "label 2": "", "split": "test"}, "train")


def test_dgl_vectors_become_attributes():
    meta = "edge_data:\n- file_name: e.csv\nnode_data:\n- file_name: n.csv\n"
    files = {"meta.yaml": meta, "e.csv": "src_id,dst_id\n0,1\n", "n.csv": 'node_id,feat\n0,"1, 2.5"\n1,"1, 4"\n'}
    [graph] = read(zipped(files)).graphs
    assert (graph.attributes.tolist(), graph.labels) == ([[1, 2.5], [1, 4]], None)
    with pytest.raises(InputError, match="several types"):
        read(zipped(files | {"meta.yaml": meta + "- file_name: m.csv\n"}))


def test_dgcnn_nodes_may_have_attributes():
    [graph] = read("1\n2 7\n4 1 1 0.5\n3 1 0 -2\n").graphs
    assert (graph.labels, graph.attributes.tolist()) == (("4", "3"), [[0.5], [-2]])


def test_json_lists_beside_the_graphs_describe_them():
    assert classes_of(read(json.dumps({"graphs": [[[0, 1]], [[0, 1], [1, 2]]], "labels": [3, 4]})), "labels") == [
        "3",
        "4",
    ]


STACK = np.array([[[0, k, 0], [k, 0, 2], [0, 2, 0]] for k in (1, 3, 5, 7)], float)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped(OGB | {"raw/edge.csv": "0,1\n1,2\n"}), "has 2 lines, and the lists of sizes ask for 3"),
        (zipped(OGB | {"raw/graph-label.csv": "1\n0\n1\n"}), "3 lines, and there are 2 graphs"),
        (zipped(OGB | {"split/scaffold/valid.csv": "1\n"}), "in another part too"),
        ("3\n2 0\n0 1 1\n0 1 0\n", "promises 3 graphs"),
        ("2\n2 0\n0 1 1\n0 1 0\n2 1\n0 1 5\n0 1 0", "Line 6"),
        ('{"edge_index": [[0, 1], [1]]}', "two lists of node numbers"),
        ('{"edge_index": [[0], [1]], "num_nodes": 3, "x": [[1], [2]]}', "'x' must have 3 rows"),
        ("digraph { a -> b", "cut short"),
        ("digraph {\na -> -> b }", "line 2"),
        ("graph {" + "{" * 500, "nesting"),
        (saved(np.save, np.ones((4, 7))), r"It has: \w+ \(4 by 7\)"),
        (saved(np.save, STACK)[:-8], "cut short"),
        (saved(np.save, np.array([[0, np.nan], [1, 0]])), "row 1, column 2"),
        (saved(scipy.io.savemat, {"A": STACK})[:200], "cut short"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_layout_that_does_not_add_up_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_pickled_arrays_are_never_opened(monkeypatch):
    objects = np.array([{"a": 1}, None], object)
    contents = [saved(np.save, objects), saved(np.savez, X=objects), zipped({"model/data.pkl": pickle.dumps(1)})]
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    for content in contents:
        with pytest.raises(InputError, match="pickle"):
            read(content)


def test_vectors_beside_a_stack_describe_its_graphs_or_its_nodes():
    reading = read(saved(np.savez, A=STACK, y=KINDS, regions=["V1", "V2", "MT"], tr=2.0))
    assert (classes_of(reading, "y"), reading.graphs[0].ids) == (KINDS, ("V1", "V2", "MT"))
    assert "not used: tr" in " ".join(reading.notes)


def test_a_cube_runs_along_the_axis_that_makes_its_matrices_symmetric():
    for cube in (STACK[:3], STACK[:3].transpose(1, 2, 0)):
        assert [graph.weights[0, 0] for graph in read(saved(np.save, cube)).graphs] == [1, 3, 5]


def test_two_stacks_are_two_classes_or_two_measures_of_the_same_graphs():
    assert classes_of(read(saved(np.savez, ill=STACK[:2], well=STACK[2:])), "array") == sorted(KINDS)
    content = saved(np.savez, dti=STACK, fmri=-STACK, y=KINDS)
    with pytest.raises(AmbiguousError, match="--weight dti or --weight fmri"):
        read(content)
    assert read(content, weight="fmri").graphs[3].weights[0, 0] == -7


def test_dot_is_read_as_its_grammar_says():
    text = """/* head */ strict DiGraph "a b" { graph [class=x]; rankdir=LR
        node [type=p]; a:port:n -> {b; c} -> "d" + "e" [weight=-2] // chain
        subgraph cluster { node [type=q, label=<<b>&lt;F</b>>]; f } f -> a [dir=both weight=.5]; 1.5
    }"""
    reading = read(text, directed=True)
    assert arcs_of(reading) == {"a>b": -2, "a>c": -2, "b>de": -2, "c>de": -2, "a>f": 0.5, "f>a": 0.5}
    assert (reading.graphs[0].labels, classes_of(reading)) == (tuple("ppppqp"), ["x"])
    assert read(text, label="label").graphs[0].labels[4] == "<F"
    assert edges_of(read("graph{a--b}")) == "a-b"
    assert len(read("graph { a } graph { b }").graphs) == 2


@pytest.mark.parametrize("codes", ["[[1], [2]]", "[[1.0], [2.0]]"])
def test_whole_numbers_label_nodes_however_they_are_written(codes):
    (graph,) = read(f'{{"edge_index": [[0], [1]], "x": {codes}}}', "graph.json").graphs
    assert graph.labels == ("1", "2")
