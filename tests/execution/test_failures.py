"""Each failure gets a message that names its cause, and the other runs go on."""

import json
import subprocess
import sys

import pytest

from capsmodel import store
from capsmodel.errors import CapsError
from capsmodel.execution import control
from capsmodel.store import paths, results
from tests.execution.live import (
    DATASET,
    PATIENCE,
    assert_same_results,
    end_worker,
    finish,
    fitting,
    until,
    walk,
    worker_is_alive,
)
from tests.execution.live import shared_workspace as shared_workspace

# A real worker, to which the disk is full whenever it has a file of fold 1 to flush.
ON_A_FULL_DISK = """
import errno, os, sys
from capsmodel.execution import worker

def fsync(descriptor, real=os.fsync):
    if sys._getframe(1).f_locals["path"].name.startswith("fold-1."):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    real(descriptor)

os.fsync = fsync
worker.main()
"""


def failure(run):
    state = control.wait(run, timeout=PATIENCE)
    assert state.status == "failed"
    return state


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("memory", "ran out of memory"), ("killed", "out of memory"), ("shape", "a row for each graph")],
)
def test_a_fold_that_fails_ends_only_its_own_run(fault, cause):
    failing, other = walk(3, fault=fault), walk(2)
    assert cause in failure(failing).error
    finish(other)


def test_an_error_in_a_plugin_comes_with_its_own_traceback():
    state = failure(walk(fault="bug"))
    assert state.error == "The plugin raised ZeroDivisionError: a mistake in the plugin"
    assert state.details.count("File ") == state.details.count("walk_plugin.py") == 2


def test_a_loss_that_becomes_nan_is_named():
    diverging = {"learning_rate": 1, "weight_decay": 10, "schedule": "exponential", "decay": 10, "epochs": 50}
    run = control.submit(DATASET, "capsgnn", overrides=diverging, max_folds=2)
    assert "NaN" in failure(run).error


def test_a_full_disk_is_named_loses_no_fold_and_resume_goes_on():
    end_worker()
    worker = subprocess.Popen([sys.executable, "-c", ON_A_FULL_DISK])
    try:
        until(worker_is_alive)
        run, other = walk(2), walk(1)
        assert f"disk is full, so {run.folder / 'fold-1.'}" in failure(run).error
        finish(other)
        assert run.finished_folds() == (0,)
        assert not list(run.folder.glob(".*"))
    finally:
        worker.kill()
        worker.wait()
    control.resume(run)
    assert_same_results(finish(run), finish(walk(2)))


def test_a_truncated_checkpoint_is_named_and_the_fold_starts_again(tmp_path):
    run = walk(gate=str(tmp_path / "open"))
    fitting(run)
    control.cancel(run)
    undisturbed = finish(walk())
    (tmp_path / "open").touch()
    truncate(run.path(0, results.CHECKPOINT))
    control.resume(run)
    assert "checkpoint.safetensors is truncated" in failure(run).error
    control.resume(run)
    assert_same_results(finish(run), undisturbed)


@pytest.mark.parametrize("name", [results.SCORES, results.SUMMARY])
def test_a_truncated_result_is_named_and_resume_trains_that_fold_again(name):
    run, undisturbed = finish(walk(2)), finish(walk(2))
    truncate(run.path(1, name))
    with pytest.raises(CapsError, match=f"fold-1.{name} of run {run.id} is .*truncated"):
        run.result(1)
    assert undisturbed in store.list_runs()
    first = run.summary(0).train_seconds
    control.resume(run)
    assert_same_results(finish(run), undisturbed)
    assert run.summary(0).train_seconds == first


def test_runs_that_cannot_be_read_are_named_and_can_be_deleted():
    newer, cut, sound = (finish(walk()) for _ in range(3))
    (newer.folder / store.MANIFEST).write_text(json.dumps({"format": store.FORMAT + 1}))
    truncate(cut.folder / store.MANIFEST)
    runs, unreadable = store.survey()
    assert "newer format" in unreadable[newer.id]
    assert "truncated" in unreadable[cut.id]
    assert runs[0] == sound
    control.delete(newer.id), control.delete(cut.id)
    assert store.survey()[1] == {}


def test_a_damaged_queue_is_named_and_can_be_thrown_away():
    run = finish(walk())
    end_worker()
    paths.queue().write_bytes(b"not a database" * 100)
    with pytest.raises(CapsError, match="Delete that file"):
        control.state(run)
    paths.queue().unlink()
    assert control.state(run).status == "finished"
