"""What users stored in format 1 is read where it lies."""

import json

import pytest

from capsmodel import store
from capsmodel.errors import InputError
from capsmodel.execution import control, status
from capsmodel.store import archive, format1, results
from tests.execution.live import finish, live_workspace
from tests.support import ROOT


def imported(name):
    with (ROOT / "tests" / "fixtures" / "format-1" / f"{name}.zip").open("rb") as file:
        return archive.import_run(file)


def test_it_has_a_target_a_score_and_a_floor_and_no_file_is_rewritten():
    run = imported("wl-tuned")
    files = {path: path.read_bytes() for path in run.folder.iterdir()}
    score = status.score(store.open_run(run.id))
    assert (run.target, run.metric, run.repeats) == (run.dataset().target, "accuracy", 1)
    assert score.mean == run.summary(0).test_accuracy
    assert score.floor == status.score(imported("majority-tuned")).mean
    assert {path: path.read_bytes() for path in run.folder.iterdir()} == files
    assert (control.rename(run, "Old").name, json.loads((run.folder / "run.json").read_text())["format"]) == ("Old", 1)


def test_the_score_of_a_rare_class_is_its_pr_auc():
    read = format1.summary({"train_accuracy": 0.9, "test_accuracy": 0.8, "test_pr_auc": 0.3}, rare=1)
    assert (read["train_score"], read["test_score"]) == (None, 0.3)


def test_a_baseline_without_weights_says_how_to_train_it_again():
    with pytest.raises(InputError, match="Train it again: capsmodel train Frozen --model wl"):
        imported("wl-tuned").weights(0)


def test_an_unfinished_run_says_that_it_cannot_go_on_and_is_trained_again_on_its_folds(workspace):
    with live_workspace(workspace):
        old = imported("majority-tuned")
        expected = old.summary(0).test_score
        old.path(0, results.SUMMARY).unlink()
        state = control.state(old)
        assert (state.status, state.error) == ("interrupted", control.obstacle(old))
        with pytest.raises(InputError, match="another version"):
            control.resume(old)
        new = finish(control.train_again(old))
    assert (new.format, new.fold_keys, new.summary(0).test_score) == (store.FORMAT, old.fold_keys, expected)
    assert len(old.dataset()) == new.graphs
