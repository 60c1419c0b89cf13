"""Steps in child processes of this one.

So each has torch's random state and one thread to itself, and one that crashes or will not stop harms no other.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Protocol

import psutil

from capsmodel.errors import CapsError
from capsmodel.execution import scheduling
from capsmodel.execution.messages import CHECKPOINT, Message, read_messages
from capsmodel.execution.scheduling import Capacity
from capsmodel.execution.steps import Files, Order, Step
from capsmodel.store import provenance
from capsmodel.training.task import Epoch, Stopped, Task

POLL_SECONDS = 0.1
_GRACE_SECONDS = 2.0  # for a cancelled step to save a checkpoint before its process is ended
_THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS")


class StepError(CapsError):
    """A step failed in another process. `details` is its traceback, where one line cannot name the cause."""

    def __init__(self, cause: str, details: str | None = None) -> None:
        super().__init__(cause)
        self.details = details


class Executor(Protocol):
    """A place where steps run: a `Pool`, or a Dask cluster."""

    def capacity(self) -> Capacity: ...

    def run(self, step: Step, order: Order, files: Files, task: Task) -> Files:
        """`step(order, files, task)`, elsewhere. Several threads may wait here at once."""

    def close(self) -> None: ...


class Child:
    """A process that runs one step after another, on one thread. It exits when its parent does."""

    def __init__(self, version: object) -> None:
        self.version = version  # what it has imported cannot be changed, so it serves this version of the code only
        self.methods: set[str] = set()  # that it has imported
        self.inbox: SimpleQueue[Message] = SimpleQueue()
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "capsmodel.execution.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | dict.fromkeys(_THREADS, "1") | {"PYTHONHASHSEED": "0"},
        )
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def run(self, start: Message, task: Task) -> Message:
        """Pass on all that the step and `task` have to tell each other. Returns the step's last message."""
        self._send(start)
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            if deadline is None and task.should_stop():
                self._send(Message("stop"))
                deadline = time.monotonic() + _GRACE_SECONDS
            with suppress(Empty):
                message = self.inbox.get(timeout=POLL_SECONDS)
                if message.kind == "progress":
                    task.progress(message.facts["done"], [Epoch(*epoch) for epoch in message.facts["history"]])
                elif message.kind == "checkpoint":
                    task.save_checkpoint(message.files[CHECKPOINT])
                else:
                    return message
        raise Stopped

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def _send(self, message: Message) -> None:
        with suppress(OSError):  # the child has died, which `_listen` reports
            message.write(self.process.stdin)

    def _listen(self) -> None:
        for message in read_messages(self.process.stdout):
            self.inbox.put(message)
        if (code := self.process.wait()) == -9:
            cause = "The fold's process was killed, which the system does when it is out of memory."
        else:
            cause = f"The fold's process crashed with exit code {code}. See worker.log in the workspace."
        self.inbox.put(Message("failed", {"cause": cause}))


class Pool:
    """Children live from step to step, so that each imports torch once."""

    def __init__(self) -> None:
        self._children: list[Child] = []
        self._idle: list[Child] = []
        self._lock = threading.Lock()

    def capacity(self) -> Capacity:
        held = 0
        for child in self._children:
            with suppress(psutil.Error):
                held += psutil.Process(child.process.pid).memory_info().rss if child.alive else 0
        return scheduling.local_capacity(held)

    def run(self, step: Step, order: Order, files: Files, task: Task) -> Files:
        if (checkpoint := task.load_checkpoint()) is not None:
            files = {**files, CHECKPOINT: checkpoint}
        child = self._take(order)
        try:
            last = child.run(Message("start", {"step": step.__name__, "order": vars(order)}, files), task)
            if last.kind == "failed":
                raise StepError(**last.facts)
        except BaseException:
            child.close()
            raise
        with self._lock:
            self._idle.append(child)
        if last.kind == "stopped":
            raise Stopped
        return last.files

    def _take(self, order: Order) -> Child:
        version = provenance.stamp(), order.plugin
        with self._lock:
            self._idle = [child for child in self._idle if child.alive]
            if suitable := [child for child in self._idle if child.version == version]:
                child = max(reversed(suitable), key=lambda child: order.method in child.methods)
                self._idle.remove(child)
            else:
                if self._idle:
                    self._idle.pop(0).close()
                child = Child(version)
                self._children = [child, *(other for other in self._children if other.alive)]
        child.methods.add(order.method)
        return child

    def close(self) -> None:
        for child in self._children:
            child.close()
