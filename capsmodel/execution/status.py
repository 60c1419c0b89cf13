"""Where a run stands, from its files and its rows in the queue."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev
from typing import Literal, TypeAlias

from capsmodel.execution import queue
from capsmodel.execution.queue import QueuedFold
from capsmodel.store.runs import Run
from capsmodel.training.task import Epoch

Status: TypeAlias = Literal["queued", "running", "finished", "cancelled", "interrupted", "failed"]


@dataclass(frozen=True)
class LiveFold:
    """A fold that is being fitted."""

    fold: int
    preparing: bool  # `done` is then the share of the preparation that all folds wait for
    done: float
    history: tuple[Epoch, ...]


@dataclass(frozen=True)
class State:
    status: Status
    finished: tuple[int, ...]
    progress: float  # of the whole run, from 0 to 1
    live: tuple[LiveFold, ...] = ()
    seconds_left: float | None = None
    worker_pid: int | None = None
    error: str | None = None
    details: str | None = None  # the traceback of an error that has no known cause, or of one in a plugin

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")


@dataclass(frozen=True)
class Score:
    """A run's test figure over its finished folds: accuracy, or PR-AUC where a class is rare."""

    metric: Literal["accuracy", "PR-AUC"]
    mean: float
    std: float
    folds: int
    floor: float  # what always predicting the largest class gets

    def __str__(self) -> str:
        if self.metric == "accuracy":
            return f"{self.mean:.1%}" + (f" ± {100 * self.std:.1f}" if self.folds > 1 else "")
        return f"PR-AUC {self.mean:.2f}" + (f" ± {self.std:.2f}" if self.folds > 1 else "")


def score(run: Run) -> Score | None:
    """None until a fold has a test figure."""
    summaries, graphs = run.summaries().values(), sum(run.class_counts)
    figures = [summary.test_accuracy if run.rare is None else summary.test_pr_auc for summary in summaries]
    if not (known := [figure for figure in figures if figure is not None]):
        return None
    floor = (max(run.class_counts) if run.rare is None else run.class_counts[run.rare]) / graphs
    return Score("accuracy" if run.rare is None else "PR-AUC", fmean(known), pstdev(known), len(known), floor)


def state(run: Run) -> State:
    with queue.transaction() as folds:
        rows, alive = folds.of_run(run.id), queue.worker_is_alive()
    return _state(run, rows, alive)


def states(runs: Sequence[Run]) -> dict[str, State]:
    """The states of many runs by id, from one look at the queue."""
    by_run = defaultdict(list)
    with queue.transaction() as folds:
        alive = queue.worker_is_alive()
        for row in folds.everything():
            by_run[row.run].append(row)
    return {run.id: _state(run, by_run[run.id], alive) for run in runs}


def _state(run: Run, rows: list[QueuedFold], alive: bool) -> State:
    # The files are read after the queue: a fold's row goes only once its files are there.
    finished = run.finished_folds()
    progress = len(finished) / run.fold_count
    if len(finished) == run.fold_count:
        return State("finished", finished, progress)
    rows = [row for row in rows if row.fold not in finished]
    if not run.exists:
        return State("cancelled", (), 0.0, error=f"Run {run.id} has been deleted.")
    if not rows:
        return State("interrupted", finished, progress)
    first = rows[0]  # a run's folds are taken on, cancelled, interrupted and failed together
    if first.status not in ("queued", "running"):
        return State(first.status, finished, progress, error=first.error, details=first.details)
    if not alive and (first.worker or time.time() - first.submitted > queue.START_SECONDS):
        return State("interrupted", finished, progress)
    live = tuple(
        LiveFold(row.fold, bool(row.preparing), row.done, row.epochs) for row in rows if row.status == "running"
    )
    if not live and not (finished and first.worker):
        return State("queued", finished, progress)
    progress += sum(fold.done for fold in live if not fold.preparing) / run.fold_count
    left = [row.seconds * (1 if row.preparing else 1 - row.done) for row in rows]
    preparing = max(row.prepare_seconds * (1 - row.done) * row.preparing for row in rows)
    seconds_left = preparing + max(*left, sum(left) / max(len(live), 1))
    return State("running", finished, progress, live, seconds_left, first.worker)


def duration(seconds: float) -> str:
    """A time as people say it: "40 s", "12 min", "3.5 h"."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
