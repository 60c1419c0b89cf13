"""One attempt at one fold, in a thread of the worker. It stores the fold's files, wherever its steps run."""

import errno
import json
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from capsmodel.errors import CapsError
from capsmodel.execution import steps
from capsmodel.execution.pool import Executor, StepError
from capsmodel.execution.queue import Progress, QueuedFold
from capsmodel.store import datasets, paths, provenance, writing
from capsmodel.store.runs import FINAL, Run
from capsmodel.training.task import Epoch, Stopped, Task


def fold_seed(run: Run, fold: int) -> int:
    split = FINAL if fold == FINAL else fold % len(run.split_keys)
    return int(np.random.SeedSequence([run.seed_of(fold), split]).generate_state(1)[0] >> 1)


class Attempt(Task):
    def __init__(self, queued: QueuedFold, run: Run) -> None:
        self.queued, self.run = queued, run
        self.started = time.monotonic()
        self.stop = self.preparing = False
        self.latest: Progress | None = None
        self.reported: Progress | None = None  # what the queue has
        self.seconds: float | None = None  # how long a whole fold takes at the measured pace
        self.failure: StepError | None = None
        self._pace_from: tuple[float, float] | None = None  # a time, and the share of the fold that was done by then

    def carry_out(self, executor: Executor) -> None:
        """Fit and store the fold, unless it is stopped or leaves a `failure`."""
        try:
            with _naming_files():
                self._fit(executor)
        except Stopped:
            self.failure = None if self.stop else StepError("The method stopped although it was not asked to.")
        except CapsError as error:
            self.failure = StepError(str(error), getattr(error, "details", None))
        except Exception as error:  # it must end the run, or that would wait for ever
            self.failure = StepError(f"{type(error).__name__}: {error}", traceback.format_exc())

    def _fit(self, executor: Executor) -> None:
        run, fold, key = self.run, self.queued.fold, self.queued.preparation
        order = steps.Order(
            method=run.method,
            plugin=json.loads(self.queued.plugin or "null"),
            code=run.code,
            settings=run.settings,
            target=run.target.to_json(),
            device=run.device if run.is_network else "cpu",
            seed=fold_seed(run, fold),
            graphs=provenance.fold_lists(run.parts(fold)),
        )
        files = {steps.DATASET: datasets.path(run.dataset_hash).read_bytes()}
        if (prepared := writing.load_prepared(key)) is None:
            self.preparing = True
            writing.save_prepared(key, prepared := executor.run(steps.prepare, order, files, self)[steps.PREPARED])
            self.preparing = False
        finished = executor.run(steps.fit, order, files | {steps.PREPARED: prepared}, self)
        self.stop_if_asked()
        writing.finish_fold(run, fold, finished)

    def progress(self, done: float, history: Sequence[Epoch] = ()) -> None:
        self.latest, now = Progress(self.preparing, done, tuple(history)), time.monotonic()
        if self.preparing or done == 0:
            self._pace_from = None
        elif self._pace_from is None:  # the first epoch holds imports and compilation, and may follow a checkpoint
            self._pace_from = now, done
        elif done > self._pace_from[1]:
            self.seconds = (now - self._pace_from[0]) / (done - self._pace_from[1])

    def should_stop(self) -> bool:
        return self.stop

    def save_checkpoint(self, content: bytes) -> None:
        if not self.preparing:
            with _naming_files():  # here too, or a cluster would take the error for one of its network
                writing.save_checkpoint(self.run, self.queued.fold, content)

    def load_checkpoint(self) -> bytes | None:
        return None if self.preparing else writing.load_checkpoint(self.run, self.queued.fold)


@contextmanager
def _naming_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise CapsError(f"{error.strerror}: {error.filename}" if error.filename else str(error)) from error
        paths.reserve().unlink(missing_ok=True)
        raise CapsError(
            f"The disk is full, so {error.filename} was not written. Free some space and resume the run."
        ) from error
