"""The one process of a workspace that hands out folds and stores their results. It leaves when it is idle."""

import os
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue

from filelock import FileLock

from capsmodel import store
from capsmodel.errors import CapsError
from capsmodel.execution import queue, scheduling
from capsmodel.execution.attempt import Attempt
from capsmodel.execution.pool import Executor, Pool
from capsmodel.execution.queue import QueuedFold
from capsmodel.store import paths, writing

_TICK_SECONDS = 0.25
_IDLE_SECONDS = 10.0  # a run that follows this soon finds torch imported


class Worker:
    def __init__(self, lock: FileLock) -> None:
        self.lock = lock
        self.executors: dict[str | None, Executor] = {None: Pool()}  # by scheduler address
        self.attempts: list[Attempt] = []
        self.ended: SimpleQueue[Attempt] = SimpleQueue()
        self.served: dict[str, float] = defaultdict(float)  # seconds by run, forecast for unfinished folds
        self.busy = time.monotonic()

    def serve(self) -> None:
        try:
            while paths.queue().exists() and self._tick():  # a workspace that is being removed is left alone
                with suppress(Empty):
                    self._conclude(self.ended.get(timeout=_TICK_SECONDS))
        finally:
            for executor in self.executors.values():
                executor.close()

    def _tick(self) -> bool:
        """Bring the queue and the running folds into step. False once it is time to leave."""
        if self.attempts:
            self._report()
        with queue.transaction() as folds:
            folds.claim(os.getpid())
            wanted, waiting = folds.running_ids(), folds.next_of_each_run()
            if waiting or self.attempts:
                self.busy = time.monotonic()
            elif time.monotonic() - self.busy > _IDLE_SECONDS:
                self.lock.release()
                return False
        for attempt in self.attempts:
            attempt.stop = attempt.queued.id not in wanted
        while queued := self._choose(waiting):
            self._start(queued)
            with queue.transaction() as folds:
                waiting = folds.next_of_each_run()
        return True

    def _report(self) -> None:
        with suppress(CapsError), queue.transaction() as folds:  # on a full disk, the next file names the cause
            for attempt in self.attempts:
                if (latest := attempt.latest) is not attempt.reported and latest:
                    folds.report(attempt.queued, latest)
                    attempt.reported = latest
                    if attempt.seconds:
                        folds.forecast(attempt.run.id, attempt.seconds)

    def _choose(self, waiting: list[QueuedFold]) -> QueuedFold | None:
        running = [attempt.queued for attempt in self.attempts]
        stopping = {(queued.run, queued.fold) for queued in running}  # cancelled, and resumed at once
        waiting = [queued for queued in waiting if (queued.run, queued.fold) not in stopping]
        for scheduler in {queued.scheduler for queued in waiting}:
            if chosen := scheduling.choose(
                [queued for queued in waiting if queued.scheduler == scheduler],
                [queued for queued in running if queued.scheduler == scheduler],
                self.served,
                self._executor(scheduler).capacity(),
                lambda queued: paths.prepared(queued.preparation).exists(),
                lambda queued: _may_use_card(queued.run),
            ):
                return chosen
        return None

    def _executor(self, scheduler: str | None) -> Executor:
        if scheduler is not None and scheduler not in self.executors:
            from capsmodel.execution.cluster import Cluster  # imports Dask

            self.executors[scheduler] = Cluster(scheduler)
        return self.executors[scheduler]

    def _start(self, queued: QueuedFold) -> None:
        with queue.transaction() as folds:
            try:
                run = store.open_run(queued.run)
            except (CapsError, OSError) as error:
                folds.fail(queued, str(error), None)
                return
            if run.is_finished(queued.fold):
                folds.finish(queued)
            if not folds.start(queued):
                return
        self.attempts.append(attempt := Attempt(queued, run))
        self.served[queued.run] += queued.seconds
        threading.Thread(target=self._carry_out, args=[attempt], daemon=True).start()

    def _carry_out(self, attempt: Attempt) -> None:
        attempt.carry_out(self.executors[attempt.queued.scheduler])
        self.ended.put(attempt)

    def _conclude(self, attempt: Attempt) -> None:
        self.attempts.remove(attempt)
        queued, seconds = attempt.queued, time.monotonic() - attempt.started
        self.served[queued.run] += seconds - queued.seconds
        with queue.transaction() as folds:
            if attempt.failure:
                folds.fail(queued, str(attempt.failure), attempt.failure.details)
            elif not attempt.stop:
                folds.finish(queued)
                folds.forecast(queued.run, attempt.seconds or seconds)


@cache
def _may_use_card(run_id: str) -> bool:
    try:
        run = store.open_run(run_id)
    except (CapsError, OSError):  # starting it will say why
        return False
    return run.is_network and run.device != "cpu"


def main() -> None:
    with queue.transaction() as folds:
        if (lock := queue.take_lock()) is None:
            return
        folds.mark_interrupted()
    writing.sweep()
    with suppress(OSError):
        paths.reserve().write_bytes(os.urandom(2**19))
    Worker(lock).serve()


if __name__ == "__main__":
    main()
