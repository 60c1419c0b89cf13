"""The folder that holds runs, datasets and caches, and the one way that files get into it."""

import os
import uuid
from pathlib import Path

import platformdirs


def home() -> Path:
    """The workspace: `CAPSMODEL_HOME`, or the user's data folder."""
    chosen = os.environ.get("CAPSMODEL_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("capslens")


def cache(kind: str) -> Path:
    """A folder for files that can be rebuilt, and so deleted, at any time."""
    return home() / "cache" / kind


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` so that a reader sees the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
