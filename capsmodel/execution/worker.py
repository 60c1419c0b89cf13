"""The one process of a workspace that hands out folds and stores their results. It leaves when it is idle."""

import errno
import json
import os
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from sqlite3 import Connection

from filelock import FileLock

from capsmodel import store, workspace
from capsmodel.errors import CapsError
from capsmodel.execution import queue, scheduling
from capsmodel.execution.attempt import Attempt, FoldProcess, order_for, prepared_file
from capsmodel.execution.executors import Executor, Pool
from capsmodel.execution.processes import Message
from capsmodel.execution.queue import QueuedFold
from capsmodel.store import results

_TICK_SECONDS = 0.25
_IDLE_SECONDS = 10.0  # a run that follows this soon finds torch imported
_GRACE_SECONDS = 2.0  # for a cancelled fold to save a checkpoint before its process is ended
_DISK_FULL = "The disk is full. Free some space and resume the run."


class Worker:
    def __init__(self, lock: FileLock) -> None:
        self.lock = lock
        self.inbox: SimpleQueue[tuple[FoldProcess, Message]] = SimpleQueue()
        self.executors: dict[str | None, Executor] = {None: Pool()}  # by scheduler address
        self.attempts: dict[FoldProcess, Attempt] = {}
        self.served: dict[str, float] = defaultdict(float)  # seconds by run, forecast for unfinished folds
        self.busy = time.monotonic()

    def serve(self) -> None:
        try:
            while queue.file().exists() and self._tick():  # a workspace that is being removed is left alone
                deadline = time.monotonic() + _TICK_SECONDS
                with suppress(Empty):
                    while not self._receive(*self.inbox.get(timeout=max(0, deadline - time.monotonic()))):
                        if time.monotonic() > deadline:
                            break
        finally:
            for executor in self.executors.values():
                executor.close()

    def _tick(self) -> bool:
        """Bring the queue and the running folds into step. False once it is time to leave."""
        if self.attempts:
            with suppress(CapsError), queue.transaction() as tasks:  # on a full disk, the next file names the cause
                for attempt in self.attempts.values():
                    self._report(tasks, attempt)
        with queue.transaction() as tasks:
            tasks.execute(f"UPDATE tasks SET worker = ? WHERE worker IS NULL AND {queue.ACTIVE}", [os.getpid()])
            wanted = {row[0] for row in tasks.execute("SELECT id FROM tasks WHERE status = 'running'")}
            next_folds = "id IN (SELECT min(id) FROM tasks WHERE status = 'queued' GROUP BY run)"
            waiting = queue.entries(tasks, next_folds)
            if waiting or self.attempts:
                self.busy = time.monotonic()
            elif time.monotonic() - self.busy > _IDLE_SECONDS:
                self.lock.release()
                return False
        for attempt in list(self.attempts.values()):
            if attempt.entry.id not in wanted:
                self._stop(attempt)
        while entry := self._choose(waiting):
            self._start(entry)
            with queue.transaction() as tasks:
                waiting = queue.entries(tasks, next_folds)
        return True

    def _report(self, tasks: Connection, attempt: Attempt) -> None:
        if report := attempt.report:
            values = report["preparing"], report["done"], json.dumps(report["history"]), attempt.entry.id
            tasks.execute("UPDATE tasks SET preparing = ?, done = ?, history = ? WHERE id = ?", values)
            if attempt.seconds:
                tasks.execute("UPDATE tasks SET seconds = ? WHERE run = ?", [attempt.seconds, attempt.run.id])
            attempt.report = None

    def _choose(self, waiting: list[QueuedFold]) -> QueuedFold | None:
        running = [attempt.entry for attempt in self.attempts.values()]
        stopping = {(entry.run, entry.fold) for entry in running}  # cancelled, and resumed at once
        for scheduler in {entry.scheduler for entry in waiting}:
            if entry := scheduling.choose(
                [
                    entry
                    for entry in waiting
                    if entry.scheduler == scheduler and (entry.run, entry.fold) not in stopping
                ],
                [entry for entry in running if entry.scheduler == scheduler],
                self.served,
                self._executor(scheduler).capacity(),
                lambda entry: prepared_file(entry).exists(),
            ):
                return entry
        return None

    def _executor(self, scheduler: str | None) -> Executor:
        if scheduler is not None and scheduler not in self.executors:
            from capsmodel.execution.cluster import Cluster  # imports Dask

            self.executors[scheduler] = Cluster(scheduler)
        return self.executors[scheduler]

    def _start(self, entry: QueuedFold) -> None:
        try:
            run = store.open_run(entry.run)
            order = order_for(entry, run)
            with queue.transaction() as tasks:
                if run.path(entry.fold, results.SUMMARY).exists():
                    tasks.execute("DELETE FROM tasks WHERE id = ?", [entry.id])
                start = "UPDATE tasks SET status = 'running' WHERE id = ? AND status = 'queued'"
                if not tasks.execute(start, [entry.id]).rowcount:
                    return
            line = self._executor(entry.scheduler).start(order, lambda *letter: self.inbox.put(letter))
        except (CapsError, OSError) as error:
            self._fail(entry, _cause(error))
        else:
            self.attempts[line] = Attempt(entry, run, line)
            self.served[entry.run] += entry.seconds

    def _stop(self, attempt: Attempt) -> None:
        if attempt.stop_sent is None:
            attempt.stop_sent = time.monotonic()
            attempt.line.send(Message("stop"))
        elif time.monotonic() - attempt.stop_sent > _GRACE_SECONDS:
            del self.attempts[attempt.line]
            attempt.line.close()

    def _receive(self, line: FoldProcess, message: Message) -> bool:
        """Act on a message from a fold. True if that has freed its place."""
        if (attempt := self.attempts.get(line)) is None:
            return False
        try:
            attempt.handle(message)
        except (CapsError, OSError) as error:
            message = Message("failed", {"error": _cause(error)})
        if not message.is_last:
            return False
        entry, seconds = self.attempts.pop(line).entry, time.monotonic() - attempt.started
        self.served[entry.run] += seconds - entry.seconds
        if message.kind == "failed":
            line.close()
            self._fail(entry, **message.facts)
            return True
        self.executors[entry.scheduler].release(line)
        if message.kind == "stopped" and attempt.stop_sent is None:
            self._fail(entry, "The method stopped although it was not asked to.")
        elif attempt.stop_sent is None:
            with queue.transaction() as tasks:
                tasks.execute("DELETE FROM tasks WHERE id = ?", [entry.id])
                tasks.execute("UPDATE tasks SET seconds = ? WHERE run = ?", [attempt.seconds or seconds, entry.run])
        return True

    def _fail(self, entry: QueuedFold, error: str, details: str | None = None) -> None:
        if error == _DISK_FULL:
            _reserve().unlink(missing_ok=True)
        with queue.transaction() as tasks:
            if queue.entries(tasks, "id = ?", entry.id):  # else the run was deleted or resumed since
                queue.end_run(tasks, entry.run, "failed", error, details)


def _cause(error: Exception) -> str:
    return _DISK_FULL if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) else str(error)


def _reserve() -> Path:
    """Space that is given up to record that the disk is full."""
    return workspace.home() / "reserve"


def main() -> None:
    with queue.transaction() as tasks:
        if (lock := queue.take_lock()) is None:
            return
        queue.mark_interrupted(tasks)
    for partial in store.root().glob("*/.*.partial"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > 60:  # left by a write that was killed
                partial.unlink()
    with suppress(OSError):
        _reserve().write_bytes(os.urandom(2**19))
    Worker(lock).serve()


if __name__ == "__main__":
    main()
