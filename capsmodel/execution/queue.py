"""The folds that are still to be fitted, in SQLite, and the lock that the worker holds.

The lock is taken, tested and released only inside a transaction. So a worker cannot leave without seeing the latest
fold, and a test of the lock never passes for a worker.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, astuple, dataclass
from typing import Literal

from filelock import FileLock, Timeout

from capsmodel.errors import CapsError
from capsmodel.store import paths
from capsmodel.training.task import Epoch

START_SECONDS = 60  # a fold that no worker has taken on by then has lost the worker that was started for it
_ACTIVE = "status IN ('queued', 'running')"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT, fold INTEGER, submitted REAL,
    seconds REAL, prepare_seconds REAL, memory REAL, preparation TEXT, scheduler TEXT, plugin TEXT,
    status TEXT DEFAULT 'queued', worker INTEGER, preparing INTEGER DEFAULT 0, done REAL DEFAULT 0,
    history TEXT DEFAULT '[]', error TEXT, details TEXT, UNIQUE (run, fold)
)
"""


@dataclass(frozen=True)
class Request:
    """What the queued folds of a run share."""

    run: str
    submitted: float
    seconds: float  # the forecast for a whole fold; the worker corrects it as it measures
    prepare_seconds: float
    memory: float
    preparation: str  # names the cached result of `prepare`
    scheduler: str | None  # the address of a Dask scheduler
    plugin: str | None  # the plugin's path and source, as JSON


@dataclass(frozen=True)
class Progress:
    preparing: bool
    done: float
    history: tuple[Epoch, ...]


@dataclass(frozen=True)
class QueuedFold(Request):
    """One attempt at one fold. Its row goes when the fold is finished."""

    id: int
    fold: int
    status: Literal["queued", "running", "cancelled", "interrupted", "failed"]
    worker: int | None  # the process id of the worker that has taken it on
    preparing: bool
    done: float
    history: str  # JSON
    error: str | None
    details: str | None  # a traceback

    @property
    def epochs(self) -> tuple[Epoch, ...]:
        return tuple(Epoch(*epoch) for epoch in json.loads(self.history))


class FoldQueue:
    """The queue, for the length of one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def _execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, values)

    def _select(self, condition: str, *values: object) -> list[QueuedFold]:
        rows = self._execute(f"SELECT * FROM tasks WHERE {condition} ORDER BY id", *values)
        return [QueuedFold(**row) for row in rows]

    def everything(self) -> list[QueuedFold]:
        return self._select("1")

    def of_run(self, run: str) -> list[QueuedFold]:
        return self._select("run = ?", run)

    def next_of_each_run(self) -> list[QueuedFold]:
        return self._select("id IN (SELECT min(id) FROM tasks WHERE status = 'queued' GROUP BY run)")

    def running_ids(self) -> set[int]:
        return {row["id"] for row in self._execute("SELECT id FROM tasks WHERE status = 'running'")}

    def waiting_since(self, other_than: str) -> float:
        """When the oldest active fold of any other run was submitted; 0 if there is none."""
        oldest = self._execute(f"SELECT min(submitted) FROM tasks WHERE {_ACTIVE} AND run != ?", other_than)
        return oldest.fetchone()[0] or 0.0

    def add(self, request: Request, folds: Iterable[int]) -> None:
        """Queue these folds in place of the run's ended ones. One that is active already stays as it is."""
        self._execute(f"DELETE FROM tasks WHERE run = ? AND NOT {_ACTIVE}", request.run)
        shared = asdict(request)
        self._connection.executemany(
            f"INSERT OR IGNORE INTO tasks (fold, {', '.join(shared)}) VALUES (?{', ?' * len(shared)})",
            [(fold, *shared.values()) for fold in folds],
        )

    def claim(self, worker: int) -> None:
        self._execute(f"UPDATE tasks SET worker = ? WHERE worker IS NULL AND {_ACTIVE}", worker)

    def start(self, queued: QueuedFold) -> bool:
        """False if the fold has been cancelled or removed."""
        started = self._execute("UPDATE tasks SET status = 'running' WHERE id = ? AND status = 'queued'", queued.id)
        return started.rowcount > 0

    def report(self, queued: QueuedFold, progress: Progress) -> None:
        values = progress.preparing, progress.done, json.dumps([astuple(epoch) for epoch in progress.history])
        self._execute("UPDATE tasks SET preparing = ?, done = ?, history = ? WHERE id = ?", *values, queued.id)

    def forecast(self, run: str, seconds: float) -> None:
        self._execute("UPDATE tasks SET seconds = ? WHERE run = ?", seconds, run)

    def finish(self, queued: QueuedFold) -> None:
        self._execute("DELETE FROM tasks WHERE id = ?", queued.id)

    def fail(self, queued: QueuedFold, error: str, details: str | None) -> None:
        """End the fold's run, unless that was deleted or resumed since."""
        if self._select("id = ?", queued.id):
            self._end(queued.run, "failed", error, details)

    def cancel(self, run: str) -> None:
        self._end(run, "cancelled", None, None)

    def _end(self, run: str, status: str, error: str | None, details: str | None) -> None:
        update = "UPDATE tasks SET status = ?, error = ?, details = ?, history = '[]'"
        self._execute(f"{update} WHERE run = ? AND {_ACTIVE}", status, error, details, run)

    def forget(self, run: str) -> None:
        self._execute("DELETE FROM tasks WHERE run = ?", run)

    def mark_interrupted(self) -> None:
        """Record that the folds of a worker that died, or never started, were interrupted."""
        lost = f"{_ACTIVE} AND (worker IS NOT NULL OR submitted < ?)"
        self._execute(f"UPDATE tasks SET status = 'interrupted' WHERE {lost}", time.time() - START_SECONDS)


@contextmanager
def transaction() -> Iterator[FoldQueue]:
    path = paths.queue()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as connection, connection:
            connection.row_factory = sqlite3.Row
            # A journal that keeps its space lets small changes through on a full disk.
            connection.execute("PRAGMA journal_mode = PERSIST")
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(_SCHEMA)
            yield FoldQueue(connection)
    except sqlite3.DatabaseError as error:
        damaged = getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
        remedy = " Delete that file and resume the unfinished runs; finished folds are safe." if damaged else ""
        raise CapsError(f"The queue {path} cannot be used: {error}.{remedy}") from error


def take_lock() -> FileLock | None:
    """The worker's lock, unless a worker holds it. The system releases it when its holder dies."""
    lock = FileLock(paths.worker_lock(), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        return None
    return lock


def worker_is_alive() -> bool:
    if lock := take_lock():
        lock.release()
    return lock is None
