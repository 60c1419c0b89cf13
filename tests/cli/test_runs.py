import json
import os
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from capsmodel import store
from capsmodel.cli import main
from capsmodel.store import catalogue, results
from tests.execution.live import DATASET, WALK, fitting
from tests.execution.live import shared_workspace as shared_workspace
from tests.support import toy_dataset, toy_numbers

TRAIN = ["train", "Toy", "--model", "walk", "--max-folds", "2"]


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs the command and gives its JSON, or where it is to fail, its standard error."""
    catalogue.add(DATASET, replace=True)
    monkeypatch.setenv("CAPSMODEL_PLUGINS", str(WALK))  # so that what --plugin sets is undone

    def run(*arguments, code=0):
        assert main.run([*map(str, arguments), "--json"]) == code
        printed = capsys.readouterr()
        if code == 2:
            assert printed.out == ""
            return printed.err
        return json.loads(printed.out)

    return run


def test_train_show_and_runs_print_the_same_document(command):
    trained = command(*TRAIN, "--set", "epochs=3")
    assert (trained["status"], [fold["epochs"] for fold in trained["folds"]]) == ("finished", [3, 3])
    assert trained["folds"][0].keys() >= {"test_accuracy", "validation_accuracy", "epochs", "train_seconds"}
    assert trained["accuracy"] == pytest.approx(sum(fold["test_accuracy"] for fold in trained["folds"]) / 2)
    assert trained == command("show", trained["run"]) == command("runs")[0]


def test_background_cancel_and_resume(command, tmp_path):
    started = command(*TRAIN, "--set", f"gate={tmp_path / 'open'}", "--background")
    assert (started["status"] in ("queued", "running"), started["accuracy"], started["folds"]) == (True, None, [])
    state = fitting(store.open_run(started["run"]))
    assert command("show", started["run"])["worker_pid"] == state.worker_pid
    assert command("cancel", started["run"])["status"] == "cancelled"
    (tmp_path / "open").touch()
    resumed = command("resume", started["run"])
    assert (resumed["status"], len(resumed["folds"]), "worker_pid" in resumed) == ("finished", 2, False)
    assert command("cancel", started["run"]) == resumed


def test_a_failed_run_exits_1_with_its_document(command):
    failed = command(*TRAIN, "--set", "fault=bug", code=1)
    assert (failed["status"], "ZeroDivisionError" in failed["error"]) == ("failed", True)


def test_a_runs_command_reproduces_it_also_on_folds_from_a_file(command, monkeypatch):
    first = store.open_run(command(*TRAIN, "--seed", 4, "--split-seed", 5, "--set", "epochs=1")["run"])
    given = store.open_run(command(*TRAIN, "--splits", first.folder / store.SPLITS)["run"])
    monkeypatch.chdir(WALK.parent)
    for run in (first, given):
        again = store.open_run(command(*shlex.split(run.command)[1:])["run"])
        assert again.fold_keys == first.fold_keys
        assert again.result(1).scores.tobytes() == run.result(1).scores.tobytes()


def test_export_delete_and_import(command, tmp_path):
    trained = command(*TRAIN)
    command("export", trained["run"], tmp_path / "run.zip")
    command("delete", trained["run"])
    assert "no run" in command("show", trained["run"], code=2)
    assert command("import", tmp_path / "run.zip") == trained


def test_show_names_a_truncated_file(command):
    run = store.open_run(command(*TRAIN)["run"])
    run.path(0, results.SCORES).write_bytes(b"\0")
    assert "truncated" in command("show", run.id, code=2)


def test_the_plugin_option_adds_a_method(command, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_PLUGINS", "")
    assert "must be one of" in command(*TRAIN, code=2)
    assert command(*TRAIN, "--plugin", WALK)["status"] == "finished"


def test_a_plugins_method_can_be_studied(command, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_PLUGINS", "")
    study = command("study", "search", *TRAIN[1:], "--vary", "epochs=1,2", "--plugin", WALK)
    runs = [store.open_run(run["run"]) for run in study["runs"]]
    assert [run.summary(1).epochs for run in runs] == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "epochs"], "KEY=VALUE"),
        (["--set", "epochs=many"], "'epochs'"),
        (["--set", "colour=red"], "no setting 'colour'"),
        (["--seed", "one"], "--seed"),
        (["--max-folds", "0"], "at least 1"),
        (["--preset", "best"], "preset"),
        (["--scheme", "cluster"], "one of random"),
        (["--splits", "missing.json"], "missing.json"),
        (["--splits", WALK], "must be JSON"),
        (["--plugin", "missing.py"], "missing.py"),
        (["--folds", "3", "--splits", WALK], "Give one of them"),
        (["--metric", "rmse"], "metric"),
        (["--dataset-hash", "../*"], "hash"),
        (["--colour"], "--colour"),
    ],
)
def test_bad_input_exits_2_with_one_line(command, arguments, cause):
    (line,) = command(*TRAIN, *arguments, code=2).splitlines()
    assert cause in line


def test_without_json_the_figures_and_the_one_class_warning_are_text(command, capsys):
    assert main.run([*TRAIN, "--set", "fault=one class"]) == main.run(["runs"]) == 0
    printed = capsys.readouterr()
    assert "Test: 50.0% ± 0.0 over 2 of 2 folds" in printed.out
    assert "one class" in printed.err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy", "pydantic"}), (["runs"], {"torch", "sklearn", "numba", "pandas"})],
)
def test_the_command_starts_without_the_slow_imports(arguments, unwanted):
    script = f"import sys; from capsmodel.cli import main; main.run({arguments}); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(printed.splitlines()[-1].split())


def test_a_design_from_flags_is_in_the_document_and_in_the_command(command, monkeypatch):
    flags = ["--folds", 3, "--repeats", 2, "--metric", "roc-auc", "--device", "cpu", "--name", "First"]
    trained = command(*TRAIN, *flags)
    figures = [fold["test_score"] for fold in trained["folds"]]
    assert (trained["name"], trained["metric"], trained["device"]) == ("First", "roc-auc", "cpu")
    assert [(fold["seed"], fold["device"]) for fold in trained["folds"]] == [(0, "cpu")] * 2 + [(1, "cpu")] * 2
    assert (trained["score"], trained["std"]) == pytest.approx((np.mean(figures), np.std(figures)))
    monkeypatch.chdir(WALK.parent)
    again = command(*shlex.split(store.open_run(trained["run"]).command)[1:])
    assert [fold["test_score"] for fold in again["folds"]] == figures
    assert command("rename", trained["run"], "Second") == trained | {"name": "Second"}


def test_numbers_have_no_accuracy_and_a_final_model_changes_no_figure(command, tmp_path):
    catalogue.add(replace(toy_numbers(), name="Numbers"), replace=True)
    trained = command("train", "Numbers", "--model", "majority", "--max-folds", 1)
    assert [trained[key] for key in ("metric", "accuracy", "std", "final")] == ["rmse", None, None, None]
    assert command("final", trained["run"]) == trained | {"final": "finished"}
    command("export", trained["run"], tmp_path / "run.zip")
    command("delete", trained["run"])
    assert command("import", tmp_path / "run.zip")["final"] == "finished"


def test_a_runs_command_never_trains_on_data_that_has_taken_its_datasets_name(command, monkeypatch):
    monkeypatch.chdir(WALK.parent)
    catalogue.add(replace(toy_dataset(seed=11), name="Mine"), replace=True)
    run = store.open_run(command("train", "Mine", *TRAIN[2:])["run"])
    catalogue.add(replace(toy_dataset(seed=12), name="Mine"), replace=True)
    words = shlex.split(run.command)[1:]
    again = command(*words)["run"]
    assert store.open_run(again).fold_keys == run.fold_keys
    assert "is that of Mine" in command(*TRAIN, *words[-2:], code=2)
    command("delete", run.id), command("delete", again)
    assert "no longer the data" in command(*words, code=2)


def test_a_name_that_the_terminal_cannot_show_is_escaped_and_crashes_nothing(command):
    trained = command(*TRAIN, "--name", "β-lactams")
    shown = subprocess.run(
        [sys.executable, "-c", "from capsmodel.cli.main import main; main()", "show", trained["run"]],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    ).stdout.decode("cp1252")
    assert r"\u03b2-lactams" in shown
    assert "±" in shown
