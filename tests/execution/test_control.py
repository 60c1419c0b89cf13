import json
import shutil
from dataclasses import replace

import numpy as np
import psutil
import pytest

from capsmodel import store
from capsmodel.errors import InputError
from capsmodel.execution import control, status
from capsmodel.store import catalogue, datasets, provenance, results
from tests.execution.live import DATASET, PATIENCE, WALK, assert_same_results, finish, fitting, is_gone, until, walk
from tests.execution.live import shared_workspace as shared_workspace
from tests.support import toy_dataset


def test_a_run_keeps_what_each_fold_gave():
    run = finish(walk(max_folds=3, epochs=4))
    assert store.open_run(run.id) == run == store.list_runs()[0]
    assert (run.finished_folds(), run.overrides) == ((0, 1, 2), {"epochs": 4})
    for fold, graphs in enumerate(run.folds):
        result = run.result(fold)
        assert result.test_accuracy == (result.predictions == DATASET.targets)[graphs.test].mean()
        assert [epoch.train_loss for epoch in result.history] == [1, 1 / 2, 1 / 3, 1 / 4]
    assert status.score(run).mean == pytest.approx(np.mean([s.test_accuracy for s in run.summaries().values()]))
    assert not list(run.folder.glob("*checkpoint*"))


def test_one_process_fits_fold_after_fold_and_each_has_its_own_seed():
    run, again, other = finish(walk(2)), finish(walk(2)), finish(walk(seed=1))
    assert len({summary.chosen["process"] for summary in run.summaries().values()}) == 1
    assert_same_results(run, again)
    assert len({result.scores.tobytes() for result in (run.result(0), run.result(1), other.result(0))}) == 3


def test_a_running_fold_shows_its_curves_its_progress_and_its_worker(tmp_path):
    run = walk(2, epochs=4, forecast=100, gate=str(tmp_path / "open"))
    state = fitting(run)
    assert (state.status, state.progress, state.seconds_left) == ("running", 1 / 8, 175)
    assert "capsmodel.execution.worker" in psutil.Process(state.worker_pid).cmdline()
    (tmp_path / "open").touch()
    assert control.state(finish(run)).worker_pid is None


def test_a_cancelled_run_resumes_from_its_checkpoint_to_the_undisturbed_result(tmp_path):
    run = walk(2, gate=str(tmp_path / "open"))
    fitting(run)
    control.cancel(run)
    assert control.state(run).status == "cancelled"
    undisturbed = finish(walk(2))  # in the one process there is, so the cancelled fold has stopped
    (tmp_path / "open").touch()
    assert (control.state(run).status, run.finished_folds()) == ("cancelled", ())
    control.resume(run)
    assert_same_results(finish(run), undisturbed)
    assert run.summary(0).chosen["resumed at"] == 1


def test_a_method_that_never_asks_whether_to_stop_is_ended():
    child = psutil.Process(finish(walk()).summary(0).chosen["process"])
    run = walk(fault="deaf")
    until(lambda: control.state(run).live)
    control.cancel(run)
    until(lambda: is_gone(child))
    finish(walk())


def test_a_short_run_passes_the_remaining_folds_of_a_long_one(tmp_path):
    long = walk(3, pause=0.3, forecast=100, gate=str(tmp_path / "open"))
    short = walk(2, epochs=1)
    fitting(long)
    assert control.state(short).status == "queued"
    (tmp_path / "open").touch()
    finish(long), finish(short)
    assert short.path(1, results.SUMMARY).stat().st_mtime < long.path(1, results.SUMMARY).stat().st_mtime


def test_equal_runs_are_reused_and_any_difference_makes_a_new_one():
    choices = {"seed": 7, "max_folds": 1}
    run = finish(control.submit(DATASET, "walk", reuse=True, **choices))
    assert control.submit(DATASET, "walk", reuse=True, overrides={"epochs": "2"}, **choices) == run
    assert control.beside(run, "walk") == run
    for difference in ({"seed": 8}, {"split_seed": 1}, {"max_folds": 2}, {"overrides": {"epochs": 3}}):
        assert control.find_reusable(DATASET, "walk", **choices | difference) is None
    assert control.find_reusable(toy_dataset(seed=1), "walk", **choices) is None


def test_a_comment_in_a_plugin_blocks_no_resume(tmp_path, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_PLUGINS", str(plugin := shutil.copy(WALK, tmp_path / "mine.py")))
    run = finish(walk())
    plugin.write_text(plugin.read_text() + "# A remark.\n")
    run.path(0, results.SUMMARY).unlink()
    control.resume(run)
    assert finish(run).finished_folds() == (0,)


def test_a_run_of_other_code_is_neither_reused_nor_resumed():
    run = finish(walk(seed=9))
    manifest = run.folder / store.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"code": "older"}))
    assert control.find_reusable(DATASET, "walk", seed=9, max_folds=1) is None
    assert store.open_run(run.id).variant != run.variant
    run.path(0, results.SUMMARY).unlink()
    with pytest.raises(InputError, match="another version"):
        control.resume(store.open_run(run.id))


def test_a_fold_refuses_to_run_under_other_code_than_its_runs(monkeypatch):
    monkeypatch.setattr(provenance, "code_hash", lambda _: "before an edit")
    assert "other training code" in control.wait(walk(), timeout=PATIENCE).error


def test_preparation_is_cached_and_a_damaged_or_deleted_cache_changes_nothing(workspace):
    run = finish(walk(2, seed=3))
    assert run.summary(0).prepare_seconds == run.summary(1).prepare_seconds
    for file in (workspace / "cache" / "prepared").iterdir():
        file.write_bytes(file.read_bytes()[:20])
    assert_same_results(finish(walk(2, seed=3)), run)
    shutil.rmtree(workspace / "cache")
    assert_same_results(finish(walk(2, seed=3)), run)


def test_replacing_or_removing_a_dataset_changes_no_run(tmp_path):
    catalogue.add(replace(DATASET, name="Mine"))
    run = control.submit(catalogue.load("Mine"), "walk", overrides={"gate": str(tmp_path / "open")}, max_folds=2)
    catalogue.add(replace(toy_dataset(size=40, seed=5), name="Mine"), replace=True)
    catalogue.remove("Mine")
    (tmp_path / "open").touch()
    assert_same_results(finish(run), finish(walk(2)))
    assert len(run.dataset()) == len(DATASET)


def test_deleting_stops_a_run_and_takes_its_dataset_once_no_run_uses_it(tmp_path):
    dataset = toy_dataset(seed=2)
    kept = finish(control.submit(dataset, "walk", max_folds=1))
    running = control.beside(kept, "walk", overrides={"epochs": 10**4, "pause": 0.01})
    fitting(running)
    control.delete(running)
    finish(walk())
    assert not running.folder.exists()
    assert len(kept.dataset()) == len(dataset)
    control.delete(kept.id)
    assert not datasets.path(kept.dataset_hash).exists()
    with pytest.raises(InputError, match="has been deleted"):
        kept.result(0)


def test_a_rare_class_is_scored_by_pr_auc_with_its_floor():
    dataset = toy_dataset(size=100)
    rare = replace(dataset, targets=(np.arange(100) % 10 == 0).astype(np.int64))
    run = finish(control.submit(rare, "walk", overrides={"fault": "one class"}, max_folds=2))
    assert (run.summary(0).one_class, run.summary(0).test_accuracy) == (True, 0.9)
    score = status.score(run)
    assert (run.metric, score.mean, score.floor) == ("pr-auc", pytest.approx(0.1), pytest.approx(0.1))


@pytest.mark.parametrize("choices", [{"seed": -1}, {"max_folds": 0}, {"preset": "best"}, {"overrides": {"x": 1}}])
def test_a_bad_request_leaves_nothing_behind(choices):
    before = set(store.root().glob("*"))
    with pytest.raises(InputError):
        control.submit(DATASET, "walk", **choices)
    assert set(store.root().glob("*")) == before


@pytest.mark.parametrize("name", ["nothing", "../runs", "", "."])
def test_only_a_runs_id_opens_or_deletes_a_run(name):
    for action in (store.open_run, control.delete):
        with pytest.raises(InputError, match="no run"):
            action(name)
