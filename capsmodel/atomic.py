"""The one way that files are written."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PARTIAL = ".*.partial"  # the pattern of files that are being written


def replace(source: Path, target: Path) -> None:
    """Rename, with up to five seconds of patience: Windows refuses while a reader has either one open."""
    for attempt in range(9):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.01 * 2**attempt)
    source.replace(target)


def write_atomically(path: Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Replace `path` so that a reader sees the old content or the new, never a part. An error names `path`."""
    partial = path.parent / PARTIAL.replace("*", uuid.uuid4().hex)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
