"""`read`, `datasets`, `predict` and `explain`."""

import csv
import json

import networkx as nx
import numpy as np
import pytest

import capsmodel
from capsmodel.analysis import predict, ranking
from capsmodel.cli.main import run
from capsmodel.execution import control
from capsmodel.store import catalogue
from tests.support import ROOT, SHARED, shared

SAMPLES = ROOT / "tests" / "data" / "samples"
ASSAY = "id,smiles,pIC50\n" + "".join(
    f"{end}{k},{'C' * k}{end},{5 + 2 * (end == 'N') + k / 100}\n" for k in range(1, 21) for end in "NO"
)


@pytest.fixture
def ask(capsys):
    def document(*arguments):
        assert run([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return document


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A workspace with two folds on a desalted assay, and two on MUTAG where that is at hand."""
    folder = tmp_path_factory.mktemp("files")
    (folder / "assay.csv").write_text(ASSAY)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPSMODEL_HOME", str(folder))
        patch.setenv("CAPSMODEL_DATASETS", str(SHARED / "datasets"))
        add = ["datasets", "add", str(folder / "assay.csv"), "--name", "Assay", "--threshold", "6.5", "--desalt"]
        assert run(add) == 0
        epochs = {"Assay": 40} | ({"MUTAG": 2} if SHARED.exists() else {})
        runs = {
            name: control.submit(catalogue.load(name), "capsgnn", overrides={"epochs": count}, max_folds=2)
            for name, count in epochs.items()
        }
        assert {control.wait(started, timeout=600).status for started in runs.values()} == {"finished"}
    return folder, runs


@pytest.fixture
def runs(home, workspace, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_HOME", str(home[0]))
    return home[1]


def test_read_gives_counts_and_notes(ask):
    document = ask("read", SAMPLES / "nitrobenzene_gephi_0_10.gexf")
    assert document["graphs"] == [
        {
            "name": "nitrobenzene_gephi_0_10",
            "nodes": 9,
            "edges": 9,
            "labels": {"C": 6, "N": 1, "O": 2},
            "directed": False,
            "weighted": False,
        }
    ]
    assert "'element'" in " ".join(document["notes"])
    assert ask("read", SAMPLES / "three_by_three.csv", "--layout", "edges")["graphs"][0]["nodes"] == 4


@pytest.mark.parametrize("name", ["empty.csv", "cut_short.graphml", "picture.gml", "three_by_three.csv", "absent"])
def test_an_unreadable_file_exits_2_with_one_line(name, capsys):
    assert run(["read", str(SAMPLES / name), "--json"]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)


def test_an_added_dataset_is_listed_until_it_is_removed(ask, tmp_path):
    (file := tmp_path / "assay.csv").write_text(ASSAY)
    added = ask("datasets", "add", file, "--name", "Mine", "--threshold", 6.5)
    assert added["classes"] == {"pIC50 < 6.5": 20, "pIC50 >= 6.5": 20}
    assert "Mine" in [entry["name"] for entry in ask("datasets")]
    assert run(["datasets", "remove", "Mine"]) == 0
    assert "Mine" not in [entry["name"] for entry in ask("datasets")]


def test_every_labelled_nitrobenzene_gets_the_same_scores(ask, runs):
    shared("datasets")
    cases = json.loads((SAMPLES / "expected.json").read_text())
    files = [case["file"] for case in cases if case.get("graphs", [{}])[0].get("labels")]
    scores = [list(ask("predict", runs["MUTAG"].id, SAMPLES / name)["graphs"][0]["scores"].values()) for name in files]
    assert len(scores) == 20
    assert np.ptp(scores, axis=0).max() < 1e-5


def test_a_graph_without_labels_gets_no_class(ask, runs):
    [graph] = ask("predict", runs["Assay"].id, SAMPLES / "nitrobenzene_snap.txt")["graphs"]
    assert (graph["class"], graph["warnings"][0][:10]) == (None, "No verdict")


def test_predict_averages_the_folds_that_explain_takes_apart(ask, runs):
    file = SAMPLES / "nitrobenzene.smi"
    folds = [ask("explain", runs["Assay"].id, file, "--fold", fold)["graphs"][0] for fold in (0, 1)]
    for name, length in ask("predict", runs["Assay"].id, file)["graphs"][0]["scores"].items():
        shares = [sum(node["contribution"][name] for node in fold["nodes"]) + fold["remainder"][name] for fold in folds]
        assert np.mean(shares) == pytest.approx(length, abs=1e-4)
    assert np.sum([node["attention"] for node in folds[0]["nodes"]], axis=0) == pytest.approx(1, abs=1e-4)
    assert run(["explain", runs["Assay"].id, str(file), "--fold", "2"]) == 2


def test_the_ranking_keeps_every_row_and_column(ask, runs, tmp_path):
    (new := tmp_path / "new.csv").write_text("name,smiles,rank\n=1+1,CCCCCO,a\nbad,C1C,b\nsalt,Cl.NCCCCC,c\nodd,FF,d\n")
    assert ask("predict", runs["Assay"].id, new, "--csv", tmp_path / "out.csv")["errors"][0]["position"] == "row 3"
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["name"], row["rank"], row["rank (CapsLens)"], row["status"]) for row in rows] == [
        ("'=1+1", "a", "2", "ok"),
        ("bad", "b", "", "invalid"),
        ("salt", "c", "1", "ok"),
        ("odd", "d", "", "no verdict"),
    ]
    assert float(rows[0]["probability of pIC50 >= 6.5"]) < 0.5 < float(rows[2]["probability of pIC50 >= 6.5"])
    assert (rows[2]["nearest class"], rows[2]["remarks"].count("Cl")) == ("pIC50 >= 6.5", 0)


def test_python_classifies_smiles_and_networkx_graphs(runs):
    assay = runs["Assay"]
    amine = capsmodel.classify(assay, "CCCCCN.Cl")
    assert (amine.class_name, amine.graph.smiles) == ("pIC50 >= 6.5", "CCCCCN")
    assert ranking.mean_contributions(assay, amine.graph, 1).sum() == pytest.approx(np.diff(amine.lengths)[0], abs=1e-4)
    assert capsmodel.classify(assay, nx.karate_club_graph()).class_name is None


def test_a_training_graph_is_its_own_neighbour_and_a_strange_one_an_outlier(runs):
    assay = runs["Assay"]
    trained = assay.dataset().graphs[index := assay.folds[0].train[5]]
    assert predict.neighbours(assay, 0, trained, assay.folds[0].train)[0][0] == index
    assert capsmodel.classify(assay, trained).warnings == ()
    *_, outlier, far = capsmodel.classify(assay, "n1c(O)nc(O)nc1N(O)O").warnings
    assert "capsule space" in outlier
    assert "No training compound has a similarity above 0.3" in far
