"""Helpers for tests that start real workers."""

import os
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from capsmodel.execution import control, queue
from tests.support import toy_dataset

WALK = Path(__file__).with_name("walk_plugin.py")
DATASET = toy_dataset()
PATIENCE = 300


def until(condition):
    """The first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def walk(max_folds=1, seed=0, scheduler=None, repeats=1, **overrides):
    design = {"max_folds": max_folds, "seed": seed, "repeats": repeats}
    return control.submit(DATASET, "walk", overrides=overrides, scheduler=scheduler, **design)


def finish(run):
    state = control.wait(run, timeout=PATIENCE)
    assert state.status == "finished", state.details or state.error
    return run


def fitting(run, folds=1):
    """The run's state once that many folds have got through an epoch, and so saved a checkpoint."""
    return until(lambda: (now := control.state(run)) and sum(bool(fold.history) for fold in now.live) >= folds and now)


def assert_same_results(run, other):
    assert run.finished_folds() == other.finished_folds() != ()
    for fold in run.finished_folds():
        np.testing.assert_array_equal(run.result(fold).scores, other.result(fold).scores)
        assert run.result(fold).history == other.result(fold).history


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def end_worker():
    """End the worker that this test started, found among this process's own children, and wait for its lock."""
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            ours = child.environ().get("CAPSMODEL_HOME") == os.environ["CAPSMODEL_HOME"]
            if ours and "capsmodel.execution.worker" in child.cmdline():
                child.kill()
    until(lambda: not worker_is_alive())


def worker_is_alive():
    with queue.transaction():
        return queue.worker_is_alive()


@contextmanager
def live_workspace(home, plugins=(WALK,)):
    """A workspace that knows the "walk" method. Modules share one, and so one worker, which saves its start-up."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPSMODEL_HOME", str(home))
        patch.setenv("CAPSMODEL_PLUGINS", os.pathsep.join(map(str, plugins)))
        patch.setenv("CAPSMODEL_PROCESSES", "1")
        patch.delenv("CAPSMODEL_SCHEDULER", raising=False)
        try:
            yield home
        finally:
            end_worker()


@pytest.fixture(scope="module", name="workspace")
def shared_workspace(tmp_path_factory):
    """Import this to replace the empty workspace of each test with one for the whole module."""
    with live_workspace(tmp_path_factory.mktemp("live")) as home:
        yield home
