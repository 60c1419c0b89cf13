import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import networkx as nx
import numpy as np
import pytest

from capsmodel.data import builtin, collection
from capsmodel.data.readers import tu
from capsmodel.errors import InputError
from capsmodel.store import catalogue
from tests.data.files import network, tu_files, zipped
from tests.support import shared, toy_dataset

ZIP = zipped(tu_files([nx.path_graph(3), nx.cycle_graph(4), nx.empty_graph(1)], [1, -1, 1]))
# COLLAB and the other large sets take too long for a test; benchmarks/datasets.py prints their counts.
SETS = ["MUTAG", "PTC_FM", "PTC_MR", "Mutagenicity", "PROTEINS", "ENZYMES", "IMDB-BINARY"]


@pytest.mark.parametrize("name", SETS)
def test_a_tu_set_has_its_documented_counts(name):
    row = re.search(rf"^\| {name} \|(.*)", shared("datasets", "README.md").read_text(), re.M)[1].split("|")
    facts = catalogue.load(name).statistics
    assert [facts.graphs, round(facts.mean_nodes, 2), round(facts.edges / facts.graphs, 2)] == [
        float(row[column]) for column in (0, 2, 3)
    ]
    assert [facts.labels, facts.attributes] == [int(row[k].split()[0].replace("none", "0")) for k in (4, 5)]


def test_documented_codes_become_names_and_marked_edges_marked_nodes():
    shared("datasets")
    mutag, ptc, mutagenicity = map(catalogue.load, ("mutag", "PTC_MR", "Mutagenicity"))
    assert (mutag.label_codes["0"], ptc.label_codes["5"], mutag.node_kind) == ("C", "C", "heavy atoms")
    assert dict(zip(mutag.class_names, mutag.statistics.class_counts, strict=True))["mutagenic"] == 125
    assert (mutagenicity.class_names[0], mutagenicity.node_kind) == ("mutagen", "all atoms")
    marked = [label for graph in mutagenicity.graphs for label in np.array(graph.labels)[graph.marked]]
    assert (set(marked), marked.count("N")) == ({"N", "O", "H"}, 885 + 953)


def test_the_default_dataset_is_the_chembl_assay():
    facts = catalogue.load(catalogue.DEFAULT).statistics
    assert (facts.class_counts, facts.molecules) == ((525, 492), True)


def test_motifs_mark_their_shape_and_size_says_nothing_of_the_class():
    dataset = catalogue.load("Motifs")
    for graph, target in list(zip(dataset.graphs, dataset.targets, strict=True))[:60]:
        planted = network(graph.subgraph(np.flatnonzero(graph.marked)))
        assert [nx.is_isomorphic(planted, nx.Graph(shape)) for shape in builtin.SHAPES.values()].index(True) == target
    sizes = np.array([(graph.num_nodes, graph.num_edges) for graph in dataset.graphs])
    assert np.ptp([sizes[dataset.targets == k].mean(axis=0) for k in range(3)], axis=0).max() < 1.5


def test_a_zip_is_read_in_chunks_once_and_again_if_its_cache_is_damaged(tmp_path, workspace, monkeypatch):
    (tmp_path / "SET.zip").write_bytes(ZIP)
    monkeypatch.setenv("CAPSMODEL_DATASETS", str(tmp_path))
    monkeypatch.setattr(tu, "CHUNK_LINES", 3)
    reads, read = [], collection.read
    monkeypatch.setattr(collection, "read", lambda *arguments: reads.append(1) or read(*arguments))
    dataset = catalogue.load("SET")
    assert [graph.num_edges for graph in dataset.graphs] == [2, 4, 0]
    assert (dataset.class_names, dataset.targets.tolist()) == (("class -1", "class 1"), [1, 0, 1])
    assert (len(catalogue.load("SET")), len(reads)) == (3, 1)
    next((workspace / "cache" / "datasets").iterdir()).write_bytes(b"junk")
    assert (len(catalogue.load("SET")), len(reads)) == (3, 2)


@pytest.fixture
def replies(monkeypatch):
    """What a mirror on loopback answers next: (status, body, promised length), or None to hang up."""
    queued = []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            if reply := queued.pop(0):
                self.send_response(reply[0])
                self.send_header("Content-Length", reply[2])
                self.end_headers()
                self.wfile.write(reply[1])

    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("CAPSMODEL_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("CAPSMODEL_DATASETS")
        yield queued
        server.shutdown()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (None, "offline.*put it in .*downloads"),
        ((200, ZIP[:200], len(ZIP)), "cut short.*put it in"),
        ((200, ZIP[:200], 200), "damaged"),
        ((200, b"<html>Log in</html>", 19), "web page"),
        ((404, b"", 0), "no dataset 'SET', here or in the TU collection"),
    ],
    ids=["no answer", "cut short", "half a zip", "web page", "unknown"],
)
def test_a_failed_download_says_why_and_leaves_nothing_behind(reply, cause, replies, workspace):
    replies += [reply, (200, ZIP, len(ZIP))]
    with pytest.raises(InputError, match=cause):
        catalogue.load("SET")
    assert not [path for path in workspace.rglob("*") if path.is_file()]
    assert len(catalogue.load("SET")) == len(catalogue.load("SET")) == 3


def test_added_datasets_are_listed_replaced_and_removed():
    catalogue.add(toy_dataset(20))
    with pytest.raises(InputError, match="already"):
        catalogue.add(toy_dataset(30))
    assert (catalogue.find("toy").source, len(catalogue.load("Toy"))) == ("added", 20)
    catalogue.add(toy_dataset(30), replace=True)
    assert len(catalogue.load("Toy")) == 30
    catalogue.remove("Toy")
    assert catalogue.find("Toy") is None


@pytest.mark.parametrize("name", ["../up", "a/b", "", "mutag", "Motifs"])
def test_a_name_cannot_be_a_path_or_hide_another_dataset(name):
    with pytest.raises(InputError, match="name"):
        catalogue.add(replace(toy_dataset(20), name=name), replace=True)


def test_without_rdkits_assay_motifs_is_the_default_and_chembl_says_why(monkeypatch):
    assert catalogue.default() == catalogue.entries()[0].name == "ChEMBL"
    monkeypatch.setattr(builtin, "assay_folder", lambda: None)
    assert catalogue.default() == catalogue.entries()[0].name == "Motifs"
    with pytest.raises(InputError, match="conda-forge"):
        catalogue.load("ChEMBL")
