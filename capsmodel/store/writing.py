"""Every change to a run's folder."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from filelock import FileLock

from capsmodel.arrays import pack, unpack
from capsmodel.atomic import PARTIAL, write_atomically
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError
from capsmodel.store import datasets, paths, provenance, results
from capsmodel.store.listing import folder_of, survey
from capsmodel.store.runs import MANIFEST, SPLITS, Run


def exclusive() -> FileLock:
    """Held while a run is made or removed, so that a dataset in use never goes and equal runs are not made twice."""
    return FileLock(paths.runs_lock())


@contextmanager
def creating(run: Run, dataset: Dataset, splits: Sequence[Fold]) -> Iterator[None]:
    """Store a new run's dataset and folds. Nobody sees the run before `publish`, and an error leaves nothing."""
    document = {"source": f"CapsLens run {run.id}", "folds": [provenance.fold_lists(fold) for fold in splits]}
    with undoing(run):
        datasets.keep(dataset)
        write_atomically(run.folder / SPLITS, json.dumps(document).encode())
        yield


@contextmanager
def undoing(run: Run) -> Iterator[None]:
    """On an error, remove the new run's folder, and its dataset unless that was there before."""
    copy = datasets.path(run.dataset_hash)
    was_there = copy.exists()
    try:
        yield
    except BaseException:
        shutil.rmtree(run.folder, ignore_errors=True)
        if not was_there:
            with suppress(OSError):
                copy.unlink()
        raise


def publish(run: Run) -> None:
    write_atomically(run.folder / MANIFEST, run.model_dump_json(indent=1).encode())


def rename(run_id: str, name: str | None) -> None:
    """Everything else in the manifest stays as it is, in whichever format."""
    manifest = folder_of(run_id) / MANIFEST
    write_atomically(manifest, json.dumps(json.loads(manifest.read_bytes()) | {"name": name}, indent=1).encode())


def remove(run_id: str) -> None:
    """Remove a run, readable or not, and the datasets that no other run uses."""
    folder = folder_of(run_id)
    (folder / MANIFEST).unlink()
    shutil.rmtree(folder, ignore_errors=True)
    runs, unreadable = survey()
    if not unreadable:
        used = {datasets.path(other.dataset_hash) for other in runs}
        for unused in set(paths.datasets().glob("*.safetensors")) - used:
            unused.unlink()


def finish_fold(run: Run, fold: int, files: Mapping[str, bytes]) -> None:
    for name in results.FILES:
        if name in files:
            _write(run, fold, name, files[name])
    run.path(fold, results.CHECKPOINT).unlink(missing_ok=True)


def reopen_fold(run: Run, fold: int) -> None:
    """Mark a damaged fold as unfinished."""
    run.path(fold, results.SUMMARY).unlink()


def save_checkpoint(run: Run, fold: int, content: bytes) -> None:
    _write(run, fold, results.CHECKPOINT, pack({"content": np.frombuffer(content, np.uint8)}, _checksum(content)))


def load_checkpoint(run: Run, fold: int) -> bytes | None:
    """A damaged checkpoint is reported once, and removed."""
    path = run.path(fold, results.CHECKPOINT)
    try:
        arrays, checksum = unpack(path.read_bytes(), "The checkpoint")
        if _checksum(content := arrays["content"].tobytes()) == checksum:
            return content
    except FileNotFoundError:
        return None
    except (CapsError, KeyError):
        pass
    path.unlink()
    raise CapsError(f"{path.name} is truncated or damaged. Resume the run to train that fold from its start.")


def save_prepared(key: str, content: bytes) -> None:
    write_atomically(paths.prepared(key), content)


def load_prepared(key: str) -> bytes | None:
    """None where the cache is missing or damaged, so that it is built again."""
    try:
        unpack(content := paths.prepared(key).read_bytes(), "The cache")
    except (FileNotFoundError, CapsError):
        return None
    return content


def sweep() -> None:
    """Remove what writes left that were killed."""
    for partial in paths.root().glob(f"*/{PARTIAL}"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > 60:
                partial.unlink()


def _write(run: Run, fold: int, name: str, content: bytes) -> None:
    write_atomically(run.path(fold, name), content)
    if not run.exists:  # deleted meanwhile, and the write made the folder anew
        shutil.rmtree(run.folder, ignore_errors=True)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
