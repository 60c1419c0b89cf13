"""The worker's life and death."""

import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from capsmodel import store
from capsmodel.errors import InputError
from capsmodel.execution import control, queue, status
from capsmodel.store import results
from tests.execution.live import (
    DATASET,
    PATIENCE,
    assert_same_results,
    finish,
    fitting,
    is_gone,
    until,
    walk,
    worker_is_alive,
)
from tests.execution.live import shared_workspace as shared_workspace

# CapsGNN with a checkpoint after each epoch, which dawdles until a file tells it to hurry.
SLOW = """
import pathlib, time
from capsmodel.models.capsgnn.specs import variant
from capsmodel.nn.attention import Attention
from capsmodel.training import loop

loop.CHECKPOINT_SECONDS = 0

class Slow(Attention):
    def forward(self, capsules, batch):
        time.sleep(0 if pathlib.Path(__file__).with_name("hurry").exists() else 0.03)
        return super().forward(capsules, batch)

METHODS = [variant("slow", attention=Slow)]
"""


def kill_worker(run, state):
    worker = psutil.Process(state.worker_pid)
    family = [worker, *worker.children(recursive=True)]
    worker.kill()
    until(lambda: all(map(is_gone, family)))
    assert control.state(run).status == "interrupted"


def contents(run):
    files = (run.path(fold, name) for fold in run.finished_folds() for name in (results.SCORES, results.SUMMARY))
    return {file: file.read_bytes() for file in files}


def test_twenty_kills_at_random_moments_leave_capsgnn_with_the_very_same_weights(tmp_path, monkeypatch):
    """Some kills come while a child starts up, and every other one waits for a file that is half written."""
    (tmp_path / "slow.py").write_text(SLOW)
    monkeypatch.setenv("CAPSMODEL_PLUGINS", str(tmp_path / "slow.py"))

    def submit():
        return control.submit(DATASET, "slow", overrides={"epochs": 20, "subtrees": 2, "spread": 0.5})

    moments, run, kept, torn = random.Random(0), submit(), {}, set()
    for kill in range(20):
        state = fitting(run) if kill % 4 else until(lambda: (now := control.state(run)).live and now)
        time.sleep(moments.uniform(0, 0.8))
        if kill % 2:
            deadline = time.monotonic() + PATIENCE
            while not set(run.folder.glob(".*.partial")) - torn:
                assert time.monotonic() < deadline
                time.sleep(0.0002)
            psutil.Process(state.worker_pid).suspend()
        kill_worker(run, state)
        torn |= set(run.folder.glob(".*.partial"))
        assert contents(run).items() >= kept.items()
        kept = contents(run)
        control.resume(run)
    (tmp_path / "hurry").touch()
    assert_same_results(finish(run), undisturbed := finish(submit()))
    for fold in range(run.fold_count):
        assert run.path(fold, results.WEIGHTS).read_bytes() == undisturbed.path(fold, results.WEIGHTS).read_bytes()
    assert torn and kept


def test_a_new_worker_leaves_the_runs_of_a_dead_one_interrupted(tmp_path):
    running, waiting = walk(gate=str(tmp_path / "shut")), walk()
    state = fitting(running)
    until(lambda: claimed(waiting))
    kill_worker(running, state)
    finish(walk())
    assert {state.status for state in status.states([running, waiting]).values()} == {"interrupted"}


def claimed(run):
    with queue.transaction() as folds:
        return any(queued.worker for queued in folds.of_run(run.id))


def test_many_clients_submit_cancel_and_delete_at_once_and_then_the_worker_leaves():
    def client(number):
        choices = random.Random(number)
        for _ in range(4):
            mine = control.submit(DATASET, "walk", seed=choices.randrange(100, 103), max_folds=3, reuse=True)
            try:
                choices.choice([control.cancel, control.delete, control.resume, control.state])(mine)
            except InputError as error:
                assert "no run" in str(error) or "has been deleted" in str(error)
            time.sleep(choices.uniform(0, 0.3))
        return control.submit(DATASET, "walk", seed=99, max_folds=3, reuse=True)

    with ThreadPoolExecutor(6) as pool:
        (last,) = set(pool.map(client, range(6)))
    finish(last)
    runs, unreadable = store.survey()
    assert not unreadable
    for run in (run for run in runs if run.seed >= 100):
        control.resume(run)
        assert_same_results(finish(run), finish(walk(3, seed=run.seed)))
    until(lambda: not worker_is_alive())
    assert {folder.name for folder in store.root().iterdir()} == {run.id for run in store.list_runs()}


def test_training_outlives_the_command_that_started_it(tmp_path):
    gate = tmp_path / "open"
    command = ["train", "Motifs", "--model", "walk", "--max-folds", "1", "--set", f"gate={gate}", "--background"]
    subprocess.run([sys.executable, "-c", "from capsmodel.cli.main import main; main()", *command], check=True)
    run = store.list_runs()[0]
    worker = psutil.Process(fitting(run).worker_pid)
    gate.touch()
    finish(run)
    worker.kill()
