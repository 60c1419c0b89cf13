"""Judging the graphs of a file. A long table of molecules goes piece by piece, on all cores or on a Dask cluster."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import loky
import psutil
from threadpoolctl import threadpool_limits

from capsmodel import progress, store
from capsmodel.data.readers import Options, Reading, read_paths
from capsmodel.data.readers.pieces import Piece, pieces
from capsmodel.errors import CapsError, InputError
from capsmodel.estimators.prediction import Prediction
from capsmodel.estimators.predictor import Predictor
from capsmodel.execution.scheduling import local_slots
from capsmodel.store.predictors import judging_folds, predictor_of
from capsmodel.store.runs import Run

Judged: TypeAlias = tuple[Reading, list[Prediction]]
Crew: TypeAlias = tuple[Callable[[Piece], Any], int]  # what gives a piece's future, and how many work at once
_CONNECT_SECONDS = 10


def screen(run: Run, paths: list[Path], options: Options, scheduler: str | None = None) -> Iterator[Judged]:
    """The file's records with the predictions for their graphs, in order, in one part or many."""
    waiting = pieces(paths, options)
    if (first := next(waiting, None)) is None:
        reading = read_paths(paths, options)
        yield reading, predictor_of(run).predict(reading.graphs)
        return
    started: deque[tuple[float, Any]] = deque()
    report = progress.reporter("Judging molecules")
    with _cluster(run, scheduler) if scheduler else _cores(run) as (submit, slots):
        for piece in chain([first], waiting, [None]):
            if piece:
                started.append((piece.done, submit(piece)))
            while len(started) > (2 * slots if piece else 0):  # enough ahead that no core waits for the caller
                done, future = started.popleft()
                yield future.result()
                report(done)


def _judge(predictor: Predictor, piece: Piece) -> Judged:
    reading, _ = piece.read(), predictor.models  # the models bring the libraries whose threads are to be limited
    with threadpool_limits(1):
        return reading, predictor.predict(reading.graphs)


def _judge_from_disk(run_id: str, folds: tuple[int, ...], piece: Piece) -> Judged:
    return _judge(predictor_of(store.open_run(run_id), folds), piece)


def _end_with(parent: int) -> None:
    def wait() -> None:
        psutil.Process(parent).wait()
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _cores(run: Run) -> Iterator[Crew]:
    folds, slots = judging_folds(run), local_slots()  # a fold that finishes meanwhile does not join in
    # Unlike the standard library's, these processes do not run the caller's script again.
    pool = loky.ProcessPoolExecutor(slots, initializer=_end_with, initargs=(os.getpid(),))
    try:
        yield (lambda piece: pool.submit(_judge_from_disk, run.id, folds, piece)), slots
    except BrokenExecutor as error:
        raise CapsError("A process that judged molecules was ended, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(run: Run, address: str) -> Iterator[Crew]:
    """The workers need no shared disk: each is sent the models once."""
    from distributed import Client, KilledWorker

    if run.plugin:
        raise InputError("A plugin's model cannot judge on a Dask cluster. Leave the scheduler out.")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CapsError(f"The Dask scheduler at {address} cannot be reached.") from error
    with client:
        # A task, which Dask can repeat when a worker dies. Scattered data would be lost with it.
        predictor = client.submit(_same, predictor_of(run), pure=False)
        try:
            slots = max(1, sum(client.nthreads().values()))
            yield (lambda piece: client.submit(_judge, predictor, piece, pure=False)), slots
        except KilledWorker as error:
            raise CapsError("Several Dask workers died while judging, perhaps out of memory.") from error


def _same(predictor: Predictor) -> Predictor:
    return predictor
