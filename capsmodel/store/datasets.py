"""The workspace's copies of datasets, which are named by their content."""

import re
from functools import lru_cache
from pathlib import Path

from capsmodel.atomic import write_atomically
from capsmodel.data.dataset import Dataset
from capsmodel.data.storage import digest, from_bytes, from_file, to_bytes
from capsmodel.errors import CapsError, InputError
from capsmodel.store import paths


def path(content_hash: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{32}", content_hash):
        raise InputError(f"{content_hash!r} is not the hash of a dataset.")
    return paths.datasets() / f"{content_hash}.safetensors"


def keep(dataset: Dataset) -> str:
    """Copy the dataset into the workspace, or repair its copy. Returns the hash under which `load` finds it."""
    content = to_bytes(dataset)
    file = path(content_hash := digest(dataset))
    if not file.exists() or file.read_bytes() != content:
        write_atomically(file, content)
    return content_hash


def load(content_hash: str) -> Dataset:
    try:
        dataset = read_file(path(content_hash), mapped=True)
    except FileNotFoundError:
        raise CapsError(f"The dataset {content_hash} is missing from the workspace.") from None
    if digest(dataset) != content_hash:
        raise CapsError(f"The dataset {content_hash} is damaged.")
    return dataset


def read_file(file: Path, mapped: bool = False) -> Dataset:
    """The dataset in `file`, from memory while the file stays as it is. Windows cannot replace a `mapped` file."""
    status = file.stat()
    return _read_file(file, mapped, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4)
def _read_file(file: Path, mapped: bool, *_version: int) -> Dataset:
    return from_file(file) if mapped else from_bytes(file.read_bytes())
