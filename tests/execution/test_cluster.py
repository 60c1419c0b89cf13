"""A real scheduler and two real Dask workers on loopback, which see nothing of the workspace."""

import json
import os
import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest
from distributed import Client

from capsmodel.execution import control
from capsmodel.store import FINAL
from tests.execution.live import DATASET, PATIENCE, assert_same_results, finish, fitting, is_gone, until, walk
from tests.execution.live import shared_workspace as shared_workspace
from tests.execution.test_screening import assert_as_whole
from tests.support import toy_labels, toy_numbers

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address and the Dask workers."""
    folder, started = tmp_path_factory.mktemp("cluster"), []
    environment = os.environ | {"CAPSMODEL_HOME": str(folder / "unused"), "CAPSMODEL_PLUGINS": ""}

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        started.append(psutil.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))
        return started[-1]

    try:
        dask("scheduler", "--port", "0", "--scheduler-file", file := folder / "scheduler.json")
        until(lambda: file.exists() and file.read_text().endswith("\n}"))
        address = json.loads(file.read_text())["address"]
        yield address, [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        assert not (folder / "unused").exists()
    finally:
        for process in started:
            if process.poll() is None:
                process.kill()
            process.wait()


def children(workers):
    return [child for worker in workers for child in worker.children()]


def test_a_library_is_judged_on_the_cluster_as_it_is_here(cluster, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_SCHEDULER", "")  # so that what the option sets is undone
    with Client(cluster[0], set_as_default=False) as client:
        assert_as_whole(tmp_path, capsys, monkeypatch, "--scheduler", cluster[0])
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 5


def test_cancel_and_resume_work_as_they_do_locally(cluster, tmp_path):
    address, workers = cluster
    run = walk(2, scheduler=address, gate=str(tmp_path / "open"))
    fitting(run, folds=2)
    remote = {child.pid for child in children(workers)}
    control.cancel(run)
    assert finish(walk(scheduler=address)).summary(0).chosen["process"] in {child.pid for child in children(workers)}
    assert (control.state(run).status, len(remote)) == ("cancelled", 2)
    (tmp_path / "open").touch()
    control.resume(run, scheduler=address)
    assert_same_results(finish(run), finish(walk(2)))
    assert run.summary(0).chosen["resumed at"] == 1


@pytest.mark.parametrize("dataset", [DATASET, toy_numbers(), toy_labels()], ids=["classes", "numbers", "labels"])
def test_capsgnn_gives_the_local_result(cluster, dataset):
    choices = {"overrides": {"epochs": 3}, "max_folds": 1, "final": True}
    remote = control.train(dataset, scheduler=cluster[0], **choices)
    local = control.train(dataset, **choices)
    assert_same_results(remote, local)
    np.testing.assert_array_equal(remote.result(FINAL).scores, local.result(FINAL).scores)


def test_an_error_out_there_comes_back_with_its_traceback(cluster):
    state = control.wait(walk(scheduler=cluster[0], fault="bug"), timeout=PATIENCE)
    assert state.error == "The plugin raised ZeroDivisionError: a mistake in the plugin"
    assert "walk_plugin.py" in state.details


def test_no_fold_goes_on_out_there_when_the_local_worker_dies(cluster, tmp_path):
    run = walk(2, scheduler=cluster[0], gate=str(tmp_path / "shut"))
    psutil.Process(fitting(run, folds=2).worker_pid).kill()
    with Client(cluster[0], set_as_default=False) as client:
        until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values()))
        until(
            lambda: (
                not client.run_on_scheduler(
                    lambda dask_scheduler: len(dask_scheduler.extensions["variables"].variables)
                )
            )
        )
    assert control.state(run).status == "interrupted"


def test_a_dask_worker_killed_in_mid_fold_changes_no_result(cluster, tmp_path):
    address, (victim, _) = cluster
    run = walk(3, scheduler=address, epochs=5, gate=str(tmp_path / "open"))
    fitting(run, folds=2)
    (orphan,) = victim.children()
    victim.kill()
    until(lambda: is_gone(orphan))
    (tmp_path / "open").touch()
    assert_same_results(finish(run), finish(walk(3, epochs=5)))
    assert sorted(summary.chosen["resumed at"] for summary in run.summaries().values()) == [0, 0, 1]


def test_a_scheduler_that_does_not_answer_fails_only_its_own_run():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        lost = walk(2, scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
        finish(walk())
        assert "cannot be reached" in control.wait(lost, timeout=PATIENCE).error
    control.resume(lost)
    finish(lost)
