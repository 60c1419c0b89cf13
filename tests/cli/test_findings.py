"""`patterns` and `report`, on models that are trained here."""

import json
import re
from dataclasses import replace

import pytest

import capsmodel
from benchmarks.edges import connections
from capsmodel.analysis import patterns as analysis
from capsmodel.cli.main import run
from tests.execution.live import shared_workspace as shared_workspace
from tests.store.staging import stage
from tests.support import toy_dataset, toy_labels, toy_numbers

MARKUP = "<script>alert(1)</script>"


def trained(dataset, method="capsgnn", epochs=3, **choices):
    return capsmodel.train(dataset, method, overrides={"epochs": epochs}, max_folds=2, reuse=True, **choices)


def test_the_command_and_python_agree_and_use_test_graphs_only(capsys, monkeypatch):
    made = trained(capsmodel.load_dataset("ChEMBL"), epochs=1)
    assert run(["patterns", made.id, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    analysis.survey.cache_clear()
    monkeypatch.delattr(analysis.Survey, "of")  # it is read from the cache
    found = capsmodel.patterns(made)
    assert printed == json.loads(json.dumps({"patterns": [each.to_json() for each in found], "for": "active"}))
    tested = {*made.folds[0].test, *made.folds[1].test}
    assert set().union(*(each.found_in for each in found)) <= tested

    (fluorine,), graphs = capsmodel.patterns(made, smarts="F"), made.dataset().graphs
    assert set(fluorine.found_in) == {place for place in tested if "F" in graphs[place].labels}
    assert capsmodel.patterns(made, "inactive", smarts="F")[0].effect == pytest.approx(-fluorine.effect)
    assert capsmodel.patterns(made, smarts="[Xe]") == []
    assert run(["patterns", made.id, "--smarts", "C("]) == 2
    assert "not valid SMARTS" in capsys.readouterr().err


def test_planted_connections_lead_among_named_nodes():
    dataset = connections(0, 400, shift=4)
    weights = [sum(graph.weights[:, 0] for graph in dataset.graphs[k::2]) for k in range(2)]
    planted = dataset.graphs[0].edges[(weights[1] - weights[0]).argsort()[-3:]]
    found = capsmodel.patterns(capsmodel.train(dataset, overrides={"epochs": 30}, folds=4), "b")
    leading = {frozenset(each.nodes) for each in found[:5] if each.effect > 0}
    assert {frozenset(dataset.node_names[node] for node in pair) for pair in planted} <= leading


@pytest.mark.parametrize(
    ("make", "method"), [(toy_dataset, "patchycaps"), (toy_numbers, "capsgnn"), (toy_labels, "capsgnn")]
)
def test_a_report_is_whole_and_offline_and_users_text_stays_text(make, method, tmp_path):
    dataset = make(120)
    graphs = [replace(g, name=MARKUP, labels=tuple(x.replace("C", MARKUP) for x in g.labels)) for g in dataset.graphs]
    dataset = replace(dataset, graphs=tuple(graphs), class_names=(MARKUP, "other"))
    made = trained(dataset, method, name=MARKUP)
    file = tmp_path / "report.html"
    assert run(["report", made.id, str(file), "--for", MARKUP]) == 0
    page = file.read_text("utf-8")
    sections = ["Results", "Data", "Protocol", "Patterns", "Maps", "Worked examples", "To repeat this"]
    assert re.findall("<h2>(.*?)</h2>", page) == sections
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|<link|\ssrc=|href=\"[^#]|url\([^#]", page)


def test_a_baseline_has_a_report_and_no_patterns(capsys, tmp_path):
    made = stage(toy_dataset(), "wl")
    capsmodel.report(made, file := tmp_path / "report.html")
    assert re.findall("<h2>(.*?)</h2>", file.read_text("utf-8")) == ["Results", "Data", "Protocol", "To repeat this"]
    assert run(["patterns", made.id]) == 2
    assert "Only capsule models" in capsys.readouterr().err
    assert run(["report", made.id, str(tmp_path / "data.csv")]) == 2
    assert not (tmp_path / "data.csv").exists()
