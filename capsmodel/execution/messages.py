"""What a pool and its children say to each other through pipes. Nothing else uses it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, Literal

CHECKPOINT = "checkpoint"


@dataclass(frozen=True)
class Message:
    """A child gets "start", and perhaps "stop". It sends "progress" and "checkpoint", and at last one of the rest."""

    kind: Literal["start", "stop", "progress", "checkpoint", "finished", "stopped", "failed"]
    facts: dict[str, Any] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)

    def write(self, pipe: IO[bytes]) -> None:
        sizes = {name: len(content) for name, content in self.files.items()}
        pipe.writelines([json.dumps([self.kind, self.facts, sizes]).encode() + b"\n", *self.files.values()])
        pipe.flush()


def read_messages(pipe: IO[bytes]) -> Iterator[Message]:
    """Every whole message until the other end is gone."""
    while (header := pipe.readline()).endswith(b"\n"):
        kind, facts, sizes = json.loads(header)
        files = {name: pipe.read(size) for name, size in sizes.items()}
        if all(len(files[name]) == size for name, size in sizes.items()):
            yield Message(kind, facts, files)
