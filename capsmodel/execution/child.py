"""A child of the worker: fits folds one at a time, and knows the workspace only through messages."""

import gc
import os
import pkgutil
import random
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from dataclasses import astuple
from queue import SimpleQueue
from typing import IO, Any

import numpy as np

from capsmodel import plugins, registry
from capsmodel.arrays import Arrays, pack, unpack
from capsmodel.data import storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError
from capsmodel.execution.processes import Message, read_messages
from capsmodel.store import provenance, results
from capsmodel.training.method import Job, Method
from capsmodel.training.settings import Settings
from capsmodel.training.task import Epoch, Stopped, Task

_REPORT_SECONDS = 0.3


def fold_seed(seed: int, fold: int) -> int:
    return int(np.random.SeedSequence([seed, fold]).generate_state(1)[0] >> 1)


class Fitter(Task):
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.outgoing = outgoing
        self.inbox: SimpleQueue[Message] = SimpleQueue()
        self.stop = self.preparing = False
        self.reported = 0.0
        self.dataset: Dataset | None = None
        threading.Thread(target=self._listen, args=[incoming], daemon=True).start()

    def _listen(self, incoming: IO[bytes]) -> None:
        try:
            for message in read_messages(incoming):
                if message.kind in ("fit", "stop"):
                    self.stop = message.kind == "stop"
                if message.kind != "stop":
                    self.inbox.put(message)
        finally:
            os._exit(0)  # the parent is gone, and nobody would keep the result

    def serve(self) -> None:
        while True:
            order = self._next("fit").facts
            try:
                last = Message("finished", files=self._fit(order))
            except Stopped:
                last = Message("stopped")
            except (Exception, SystemExit) as error:
                last = Message("failed", describe(error))
            last.write(self.outgoing)

    def _fit(self, order: dict[str, Any]) -> dict[str, bytes]:
        if order["remote"] and order["code"] != provenance.code_hash():
            raise CapsError("The Dask worker has another version of CapsLens. Install the same one there.")
        offered = plugins.Plugin(**order["plugin"]).methods() if order["plugin"] else registry.BUILT_IN.values()
        method = next(method for method in offered if method.name == order["method"])
        settings = method.settings.model_validate(order["settings"])
        if self.dataset is None or storage.digest(self.dataset) != order["dataset"]:
            self.dataset = storage.from_bytes(self._fetch("dataset") or b"")
        if isinstance(method.implementation, str):
            pkgutil.resolve_name(method.implementation)  # imports are not training time
        prepared, prepare_seconds = self._prepare(method, self.dataset, settings)
        fold = Fold(**{part: np.array(graphs, dtype=np.int64) for part, graphs in order["graphs"].items()})
        job = Job(self.dataset, prepared, fold, settings, fold_seed(order["seed"], order["fold"]), self)
        self._begin(job.seed, preparing=False)
        started = time.process_time()
        fit = method.fit(job)
        return results.fold_files(job, fit, time.process_time() - started, prepare_seconds)

    def _prepare(self, method: Method, dataset: Dataset, settings: Settings) -> tuple[Arrays, float]:
        if content := self._fetch("prepared"):
            try:
                return unpack(content, "The cache")
            except CapsError:
                pass  # a damaged cache is built again
        self._begin(0, preparing=True)
        started = time.process_time()
        prepared = method.prepare(dataset, settings, self)
        seconds = time.process_time() - started
        content = pack(prepared, seconds)
        Message("prepared", files={"prepared": content}).write(self.outgoing)
        return unpack(content, "The cache")  # the very arrays that later folds will get

    def _begin(self, seed: int, preparing: bool) -> None:
        """Leave no trace of earlier folds in the global random sources."""
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)
        self.preparing, self.reported = preparing, 0.0
        self.stop_if_asked()
        self.progress(0.0)

    def _fetch(self, name: str) -> bytes | None:
        Message("fetch", {"name": name}).write(self.outgoing)
        return self._next(name).files.get(name)

    def _next(self, kind: str) -> Message:
        """Skips answers that were meant for a child which died, and which this one replaces on a cluster."""
        return next(message for message in iter(self.inbox.get, None) if message.kind == kind)

    def progress(self, done: float, history: Sequence[Epoch] = ()) -> None:
        if time.monotonic() - self.reported >= _REPORT_SECONDS:
            curves = [[round(float(value), 5) for value in astuple(epoch)] for epoch in history]
            facts = {"preparing": self.preparing, "done": min(1.0, max(0.0, float(done))), "history": curves}
            Message("progress", facts).write(self.outgoing)
            self.reported = time.monotonic()

    def should_stop(self) -> bool:
        return self.stop

    def save_checkpoint(self, content: bytes) -> None:
        Message("checkpoint", files={"checkpoint": content}).write(self.outgoing)

    def load_checkpoint(self) -> bytes | None:
        return self._fetch("checkpoint")


def describe(error: BaseException) -> dict[str, str | None]:
    """An error as one line, with a traceback where the line cannot name the cause."""
    if isinstance(error, CapsError):
        return {"error": str(error), "details": plugins.own_traceback(error.__cause__)}
    # Torch's CPU allocator raises a plain RuntimeError.
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in ("DefaultCPUAllocator", "out of memory")):
        return {"error": "The fold ran out of memory. Try a smaller batch size or model."}
    own = plugins.own_traceback(error)
    line = f"{type(error).__name__}: {error}".splitlines()[0]
    return {
        "error": f"The plugin raised {line}" if own else line,
        "details": own or "".join(traceback.format_exception(error)),
    }


def main() -> None:
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a method reads or prints stays out of the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    gc.set_threshold(20_000)  # at the usual 700, collections take a sixth of the time that importing torch does
    try:
        Fitter(incoming, outgoing).serve()
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    main()
