"""Where a run stands, from its files and its rows in the queue."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, pstdev
from typing import Literal, TypeAlias

from capsmodel.data.targets import Metric
from capsmodel.data.targets.metrics import mean_of
from capsmodel.execution import queue
from capsmodel.execution.queue import QueuedFold
from capsmodel.store.manifest import FORMAT
from capsmodel.store.runs import FINAL, Run
from capsmodel.training.task import Epoch

Status: TypeAlias = Literal["queued", "running", "finished", "cancelled", "interrupted", "failed"]
OUTDATED = "The run was started by another version of CapsLens, so it cannot go on. Its finished folds stay usable."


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
    final: "State | None" = None  # of the final model, once it has been asked for; all else here is of the folds

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def busy(self) -> bool:
        """The folds or the final model are active."""
        return self.active or (self.final is not None and self.final.active)


@dataclass(frozen=True)
class Score:
    """A run's test figure over its finished folds, of all repeats."""

    run: Run = field(repr=False)
    figures: dict[int, float]  # by fold

    @property
    def metric(self) -> str:
        """As it stands in a sentence."""
        return "accuracy" if self.run.metric == "accuracy" else self.run.target.metric.title

    @property
    def folds(self) -> int:
        return len(self.figures)

    @property
    def mean(self) -> float:
        return fmean(self.figures.values())

    @property
    def std(self) -> float | None:
        """None for one figure, which has no spread."""
        return pstdev(self.figures.values()) if self.folds > 1 else None

    @property
    def floor(self) -> float:
        """What the same folds get without looking at any graph."""
        return mean_of([floor for fold in self.figures if (floor := self.run.floor(fold)) is not None])

    def __str__(self) -> str:
        metric = self.run.target.metric
        title = "" if metric.name == "accuracy" else f"{metric.title} "
        return title + figure_text(metric, self.mean) + ("" if self.std is None else f" ± {metric.text(self.std)}")


def figure_text(metric: Metric, figure: float) -> str:
    """A figure as it is shown: "81.2%", "0.734"."""
    return metric.text(figure) + "%" * (metric.scale == 100)


def score(run: Run) -> Score | None:
    """None until a fold has a test figure."""
    figures = {fold: figure for fold, summary in run.summaries().items() if (figure := summary.test_score) is not None}
    return Score(run, figures) if figures else None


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
    folds = _stand(run, run.finished_folds(), run.fold_count, [row for row in rows if row.fold != FINAL], alive)
    if run.format < FORMAT and not folds.active and folds.status != "finished" and not folds.error:
        return replace(folds, error=f"{OUTDATED} Train it again: {run.command}")
    asked, stored = [row for row in rows if row.fold == FINAL], (FINAL,) * run.has_final
    return replace(folds, final=_stand(run, stored, 1, asked, alive)) if asked or stored else folds


def _stand(run: Run, finished: tuple[int, ...], count: int, rows: list[QueuedFold], alive: bool) -> State:
    progress = len(finished) / count
    if len(finished) == count:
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
    progress += sum(fold.done for fold in live if not fold.preparing) / count
    left = [row.seconds * (1 if row.preparing else 1 - row.done) for row in rows]
    preparing = max(row.prepare_seconds * (1 - row.done) * row.preparing for row in rows)
    seconds_left = preparing + max(*left, sum(left) / max(len(live), 1))
    return State("running", finished, progress, live, seconds_left, first.worker)


def duration(seconds: float) -> str:
    """A time as people say it: "40 s", "12 min", "3.5 h"."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
