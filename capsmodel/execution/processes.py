"""The worker's process, the processes that fit folds for it, and the messages between them."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from capsmodel import workspace

_THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS")


@dataclass(frozen=True)
class Message:
    """A child gets "fit", perhaps "stop", and for each "fetch" that it sends, the file of that name.

    It also sends "progress", "prepared" and "checkpoint", and at last "finished", "stopped" or "failed".
    """

    kind: str
    facts: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def is_last(self) -> bool:
        return self.kind in ("finished", "stopped", "failed")

    def write(self, pipe: IO[bytes]) -> None:
        sizes = {name: len(content) for name, content in self.files.items()}
        pipe.writelines([json.dumps([self.kind, self.facts, sizes]).encode() + b"\n", *self.files.values()])
        pipe.flush()


def read_messages(pipe: IO[bytes]) -> Iterator[Message]:
    """Every whole message until the other end is gone."""
    while (line := pipe.readline()).endswith(b"\n"):
        kind, facts, sizes = json.loads(line)
        files = {name: pipe.read(size) for name, size in sizes.items()}
        if all(len(files[name]) == size for name, size in sizes.items()):
            yield Message(kind, facts, files)


def _python(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def start_worker() -> None:
    """Start a worker that outlives this process and its terminal. It leaves at once if there is one already."""
    home = workspace.home()
    with (home / "worker.log").open("ab") as log:
        worker = subprocess.Popen(
            _python("capsmodel.execution.worker"),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | {"CAPSMODEL_HOME": str(home)},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    threading.Thread(target=worker.wait, daemon=True).start()


class Child:
    """A process that fits one fold after another, on one thread. It exits when its parent does."""

    def __init__(self, code: str) -> None:
        self.code = code  # what it has imported cannot be changed, so it serves this version of the code only
        self.receive: Callable[[Message], None] = lambda _: None
        self.process: Any = subprocess.Popen(
            _python("capsmodel.execution.child"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | dict.fromkeys(_THREADS, "1") | {"PYTHONHASHSEED": "0"},
        )
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def send(self, message: Message) -> None:
        with suppress(OSError):  # the child has died, which `_listen` reports
            message.write(self.process.stdin)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def _listen(self) -> None:
        for message in read_messages(self.process.stdout):
            self.receive(message)
        if (code := self.process.wait()) == -9:
            error = "The fold's process was killed, which the system does when it is out of memory."
        else:
            error = f"The fold's process crashed with exit code {code}. See worker.log in the workspace."
        self.receive(Message("failed", {"error": error}))
