import json

import numpy as np
import pytest

from capsmodel import progress
from capsmodel.cli.main import run
from capsmodel.store import catalogue
from tests.support import shared


@pytest.fixture
def add(capsys):
    def added(source, *flags):
        code = run(["datasets", "add", str(source), "--name", "Mine", "--json", *flags])
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return added


@pytest.fixture
def assay(tmp_path):
    file = tmp_path / "assay.csv"
    file.write_text("smiles,IC50 (µM),kind\n" + "".join(f"{'C' * k}N,{k**3},{'ab'[k % 2]}\n" for k in range(1, 21)))
    return file


def test_a_benchmark_is_added_as_it_is(add):
    found = add(shared("molecules", "moleculenet", "FreeSolv.csv"), "--value", "expt", "--split", "split")
    assert (found["target"], found["columns"], found["scheme"]) == ("numbers", {"expt": 642}, "split")
    assert np.bincount(catalogue.load("Mine").split).tolist() == [513, 64, 65]


def test_the_wanted_end_is_said_once(add, assay):
    assert add(assay, "--value", "IC50 (µM)", "--log")["ranked_by"] == "predicted log10(IC50 (µM)), lowest first"
    add(assay, "--class", "kind", "--positive", "a", "--replace")
    assert catalogue.load("Mine").target.wanted == 0


def test_a_folder_of_matrices_keeps_its_strong_directed_edges(add, tmp_path):
    for k in range(12):
        (folder := tmp_path / "scans" / "ab"[k % 2]).mkdir(parents=True, exist_ok=True)
        weights = np.random.default_rng(k).uniform(-1, 1, (5, 5)) * (1 - np.eye(5))
        np.savetxt(folder / f"{k}.csv", weights, delimiter=",")
    assert add(tmp_path / "scans", "--directed", "--strongest", "0.25")["classes"] == {"a": 6, "b": 6}
    dataset = catalogue.load("Mine")
    assert {int(graph.arcs.sum()) for graph in dataset.graphs} == {5}
    assert (dataset.statistics.named_nodes, dataset.recipe.strongest, dataset.fold_count) == (5, 0.25, 6)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--value", "kind", "--replace"], "'kind', row 2"),
        (["--class", "kind", "--desalt"], "already a dataset"),
        (["--class", "kind", "--value", "kind", "--replace"], "not both"),
    ],
)
def test_a_failed_import_leaves_the_workspace_as_it_was(flags, cause, add, assay, workspace):
    def files():
        return {file: file.is_file() and file.read_bytes() for file in workspace.rglob("*")}

    add(assay, "--class", "kind")
    before = files()
    assay.write_text(assay.read_text() + "CCO,5,a\n")
    assert cause in add(assay, *flags)
    assert files() == before


def test_a_long_import_says_how_far_it_is(assay, capsys, monkeypatch):
    monkeypatch.setattr(progress, "PAUSE", 0)
    assert run(["datasets", "add", str(assay), "--name", "Mine", "--class", "kind"]) == 0
    assert "Making fingerprints: 50%" in capsys.readouterr().err
