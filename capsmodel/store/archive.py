"""A run and its dataset as one zip, for another workspace."""

import io
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from capsmodel import limits, store
from capsmodel.atomic import replace, write_atomically
from capsmodel.data import storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.readers.archive import open_archive
from capsmodel.data.splits import read_splits
from capsmodel.errors import CapsError, InputError
from capsmodel.store import datasets, provenance, results, writing
from capsmodel.store.runs import FINAL, Run

DATASET = "dataset.safetensors"


def export_run(run: Run) -> bytes:
    """The run's finished folds, final model and dataset. Checkpoints and a plugin's source stay behind."""
    files = [run.folder / store.MANIFEST, run.folder / store.SPLITS]
    for fold in run.stored_models():
        run.verify(fold)
        files += [path for name in results.FILES if (path := run.path(fold, name)).exists()]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
        zipped.write(datasets.path(run.dataset_hash), DATASET)
        for file in files:
            zipped.write(file, file.name)
    limits.check(content.tell(), limits.UPLOAD_BYTES, "bytes in the export, which could not be imported")
    return content.getvalue()


def import_run(file: IO[bytes]) -> Run:
    """Check an exported run as any upload is checked, then add it to the workspace whole or not at all."""
    limits.check(file.seek(0, io.SEEK_END), limits.UPLOAD_BYTES, "bytes in one file")
    store.root().mkdir(parents=True, exist_ok=True)
    with open_archive(file) as archive, tempfile.TemporaryDirectory(prefix=".", dir=store.root()) as staging:
        if missing := [name for name in (store.MANIFEST, store.SPLITS, DATASET) if name not in archive.names]:
            raise InputError(f"This is not an exported run: it has no {missing[0]}.")
        folder = Path(staging, "in the zip")  # errors speak of "run in the zip"
        folder.mkdir()
        limits.check(archive.size(store.MANIFEST), 10 * 2**20, f"bytes in {store.MANIFEST}")
        (folder / store.MANIFEST).write_bytes(archive.read(store.MANIFEST))
        run = store.read_run(folder)
        expected = {run.path(fold, name).name for fold in (*range(run.fold_count), FINAL) for name in results.FILES}
        for name in {store.SPLITS, *expected}.intersection(archive.names):
            with archive.open(name) as source, (folder / name).open("wb") as copy:
                shutil.copyfileobj(source, copy)
        with archive.open(DATASET) as source:
            dataset = storage.from_bytes(content := source.read())
        _check(run, dataset, archive.read(store.SPLITS))
        with writing.exclusive():
            if (store.root() / run.id).exists():
                raise InputError(f"Run {run.id} is already in this workspace.")
            with writing.undoing(run):
                write_atomically(datasets.path(run.dataset_hash), content)
                replace(folder, store.root() / run.id)
    return store.open_run(run.id)


def _check(run: Run, dataset: Dataset, splits: bytes) -> None:
    described = run.dataset_hash, run.graphs, run.class_counts, run.target.scored_by(None)
    if described != (storage.digest(dataset), len(dataset), dataset.statistics.class_counts, dataset.target):
        raise InputError("The dataset in the zip is not the one that the run was trained on.")
    keys = tuple(provenance.fold_key(run.dataset_hash, fold) for fold in read_splits(splits, dataset, whole=False))
    if run.split_keys != keys:
        raise InputError("The folds in the zip are not those that the run was trained on.")
    for fold in run.stored_models():
        which = "The final model" if fold == FINAL else f"Fold {fold}"
        try:
            run.verify(fold)
        except CapsError as error:
            raise InputError(f"{which} in the zip is incomplete, truncated or damaged.") from error
        if not _fits(run, fold, dataset):
            raise InputError(f"The results of {which.lower()} in the zip do not fit its dataset.")


def _fits(run: Run, fold: int, dataset: Dataset) -> bool:
    result = run.result(fold)
    if result.scores.shape != (len(dataset), len(run.target.names)) or not np.isfinite(result.scores).all():
        return False
    found = results.figures(run.target, result.scores, dataset.targets, run.parts(fold))
    pairs = [(result.test_score, found["test_score"]), (result.test_accuracy, found["test_accuracy"])]
    pairs += [(figure, found["test_metrics"].get(name)) for name, figure in result.test_metrics.items()]
    stated, measured = np.array(pairs, dtype=float).T
    layered = all(layer.values.shape[:-1] == (len(dataset), len(layer.channels)) for layer in run.layers(fold))
    return layered and np.allclose(stated, measured, equal_nan=True)
