"""The folds that are still to be fitted, in SQLite, and the lock that the worker holds.

The lock is taken, tested and released only inside a transaction. So a worker cannot leave without seeing the latest
task, and a test of the lock never passes for a worker.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from capsmodel import workspace
from capsmodel.errors import CapsError

ACTIVE = "status IN ('queued', 'running')"
START_SECONDS = 60  # a task that no worker has taken on by then has lost the worker that was started for it
_SCHEMA = """
CREATE TABLE IF NOT EXISTS tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT, fold INTEGER, submitted REAL,
    seconds REAL, prepare_seconds REAL, memory REAL, preparation TEXT, scheduler TEXT, plugin TEXT,
    status TEXT DEFAULT 'queued', worker INTEGER, preparing INTEGER DEFAULT 0, done REAL DEFAULT 0,
    history TEXT DEFAULT '[]', error TEXT, details TEXT, UNIQUE (run, fold)
)
"""


@dataclass(frozen=True)
class QueuedFold:
    """One attempt at one fold. Its row goes when the fold is finished."""

    id: int
    run: str
    fold: int
    submitted: float
    seconds: float  # the forecast for a whole fold; the worker corrects it as it measures
    prepare_seconds: float
    memory: float
    preparation: str  # names the cached result of `prepare`
    scheduler: str | None  # the address of a Dask scheduler
    plugin: str | None  # the plugin's path and source, as JSON
    status: str  # queued, running, cancelled, interrupted or failed
    worker: int | None  # the process id of the worker that has taken it on
    preparing: bool
    done: float
    history: str  # JSON
    error: str | None
    details: str | None  # a traceback


def file() -> Path:
    return workspace.home() / "queue-1.sqlite"


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    path = file()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as queue, queue:
            # A journal that keeps its space lets small changes through on a full disk.
            queue.execute("PRAGMA journal_mode = PERSIST")
            queue.execute("BEGIN IMMEDIATE")
            queue.execute(_SCHEMA)
            yield queue
    except sqlite3.DatabaseError as error:
        damaged = getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
        remedy = " Delete that file and resume the unfinished runs; finished folds are safe." if damaged else ""
        raise CapsError(f"The queue {path} cannot be used: {error}.{remedy}") from error


def entries(queue: sqlite3.Connection, condition: str = "1", *values: object) -> list[QueuedFold]:
    return [QueuedFold(*row) for row in queue.execute(f"SELECT * FROM tasks WHERE {condition} ORDER BY id", values)]


def take_lock() -> FileLock | None:
    """The worker's lock, unless a worker holds it. The system releases it when its holder dies."""
    lock = FileLock(workspace.home() / "worker.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        return None
    return lock


def worker_is_alive() -> bool:
    if lock := take_lock():
        lock.release()
    return lock is None


def mark_interrupted(queue: sqlite3.Connection) -> None:
    """Record that the tasks of a worker that died, or never started, were interrupted."""
    lost = f"{ACTIVE} AND (worker IS NOT NULL OR submitted < ?)"
    queue.execute(f"UPDATE tasks SET status = 'interrupted' WHERE {lost}", [time.time() - START_SECONDS])


def end_run(
    queue: sqlite3.Connection, run: str, status: str, error: str | None = None, details: str | None = None
) -> None:
    update = "UPDATE tasks SET status = ?, error = ?, details = ?, history = '[]'"
    queue.execute(f"{update} WHERE run = ? AND {ACTIVE}", [status, error, details, run])
