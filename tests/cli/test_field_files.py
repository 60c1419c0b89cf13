"""Files as databases and other programs write them, through `read` and `datasets add`."""

import json

import pytest

from capsmodel.cli.main import run
from capsmodel.store import catalogue
from tests.support import ROOT

FOLDER = ROOT / "tests" / "data" / "field"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['as']} {case['file']}")
def test_a_file_from_the_field_gives_the_right_graphs_and_classes(case, workspace, capsys):
    command = ["read"] if case["as"] == "read" else ["datasets", "add", "--name", "Field"]
    assert run([*command, str(FOLDER / case["file"]), *case.get("flags", []), "--json"]) == 0
    document, right = json.loads(capsys.readouterr().out), case["right"]
    if case["as"] == "read":
        sizes = [(graph["nodes"], graph["edges"]) for graph in document["graphs"]]
        assert not document["errors"]
    else:
        sizes = [(graph.num_nodes, graph.num_edges) for graph in catalogue.load("Field").graphs]
        assert document["classes"] == right["classes"]
        assert "target" not in right or f"from {right['target']!r}" in " ".join(document["notes"])
    assert (len(sizes), *map(sum, zip(*sizes, strict=True))) == (right["graphs"], right["nodes"], right["edges"])
