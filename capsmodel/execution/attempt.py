"""The worker's side of one fold: it alone reads and writes the fold's files, wherever the fold is fitted."""

import hashlib
import json
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from capsmodel import workspace
from capsmodel.arrays import pack, unpack
from capsmodel.errors import CapsError
from capsmodel.execution.processes import Message
from capsmodel.execution.queue import QueuedFold
from capsmodel.store import datasets, provenance, results
from capsmodel.store.runs import Run


class FoldProcess(Protocol):
    """The way to a process that fits a fold, here or on a cluster."""

    def send(self, message: Message) -> None: ...

    def close(self) -> None:
        """End the fold at once."""


def prepared_file(entry: QueuedFold) -> Path:
    return workspace.cache("prepared") / f"{entry.preparation}.safetensors"


def order_for(entry: QueuedFold, run: Run) -> Message:
    facts = {
        "method": run.method,
        "plugin": entry.plugin and json.loads(entry.plugin),
        "settings": run.settings,
        "dataset": run.dataset_hash,
        "seed": run.seed,
        "fold": entry.fold,
        "graphs": provenance.fold_lists(run.folds[entry.fold]),
        "code": run.code,
        "remote": entry.scheduler is not None,
    }
    return Message("fit", facts)


@dataclass(eq=False)
class Attempt:
    entry: QueuedFold
    run: Run
    line: FoldProcess
    started: float = field(default_factory=time.monotonic)
    stop_sent: float | None = None
    report: dict[str, Any] | None = None  # the latest progress, until it is in the queue
    pace_from: tuple[float, float] | None = None  # a time, and the share of the fold that was done by then
    seconds: float | None = None  # how long a whole fold takes at the measured pace

    def handle(self, message: Message) -> None:
        match message.kind:
            case "fetch":
                self.line.send(Message(message.facts["name"], files=self._fetch(message.facts["name"])))
            case "progress":
                self._measure(message.facts)
            case "prepared":
                workspace.write_atomically(prepared_file(self.entry), message.files["prepared"])
            case "checkpoint":
                content = message.files["checkpoint"]
                self._write(results.CHECKPOINT, pack({"content": np.frombuffer(content, np.uint8)}, _checksum(content)))
            case "finished" if self.stop_sent is None:
                for name in results.FILES:
                    if name in message.files:
                        self._write(name, message.files[name])
                self._path(results.CHECKPOINT).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self.run.path(self.entry.fold, name)

    def _write(self, name: str, content: bytes) -> None:
        workspace.write_atomically(self._path(name), content)
        if not self.run.exists:  # deleted meanwhile, and the write made the folder anew
            shutil.rmtree(self.run.folder, ignore_errors=True)

    def _fetch(self, name: str) -> dict[str, bytes]:
        if name == "dataset":
            return {name: datasets.path(self.run.dataset_hash).read_bytes()}
        path = prepared_file(self.entry) if name == "prepared" else self._path(results.CHECKPOINT)
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return {}
        return {name: content if name == "prepared" else _open_checkpoint(path, content)}

    def _measure(self, report: dict[str, Any]) -> None:
        self.report, done, now = report, report["done"], time.monotonic()
        if report["preparing"] or done == 0:
            self.pace_from = None
        elif self.pace_from is None:  # the first epoch holds imports and compilation, and may follow a checkpoint
            self.pace_from = now, done
        elif done > self.pace_from[1]:
            self.seconds = (now - self.pace_from[0]) / (done - self.pace_from[1])


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _open_checkpoint(path: Path, stored: bytes) -> bytes:
    try:
        arrays, checksum = unpack(stored, "The checkpoint")
        if _checksum(content := arrays["content"].tobytes()) == checksum:
            return content
    except (CapsError, KeyError):
        pass
    path.unlink()
    raise CapsError(f"{path.name} is truncated or damaged. Resume the run to train that fold from its start.")
