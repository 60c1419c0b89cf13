"""Runs on disk: a folder each, in which a finished fold never changes."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from capsmodel import registry
from capsmodel.arrays import unpack
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError, InputError
from capsmodel.plugins import Plugin
from capsmodel.store import datasets, format1, naming, provenance, results
from capsmodel.store.manifest import MAX_FOLDS, Manifest
from capsmodel.store.results import FoldResult, FoldSummary
from capsmodel.training.method import Method, Weights
from capsmodel.training.task import Epoch
from capsmodel.training.trace import CapsuleLayer

if TYPE_CHECKING:
    from capsmodel.estimators.classifier import GraphClassifier
    from capsmodel.estimators.regressor import GraphRegressor

MANIFEST, SPLITS = "run.json", "splits.json"
FINAL = MAX_FOLDS  # in place of a fold's number, the model that trained on all graphs
_SUMMARY = TypeAdapter(FoldSummary)
_LAYERS = TypeAdapter(list[tuple[str, Literal["voting", "class", "view"], tuple[str, ...]]])


class Run(Manifest):
    """One method with one set of settings on the folds of one dataset."""

    folder: Path = Field(exclude=True)

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def label(self) -> str:
        return naming.label(self)

    @property
    def command(self) -> str:
        """The command line that trains this run again, on this very data."""
        return naming.command(self, self.folder / SPLITS)

    @property
    def exists(self) -> bool:
        """False once the run has been deleted."""
        return (self.folder / MANIFEST).exists()

    @property
    def has_final(self) -> bool:
        return self.is_finished(FINAL)

    @property
    def splits(self) -> tuple[Fold, ...]:
        """The folds of one repeat."""
        with self._reading(self.folder / SPLITS) as path:
            return _read_folds(path, path.stat().st_mtime_ns)

    @property
    def folds(self) -> tuple[Fold, ...]:
        return self.splits * self.repeats

    def parts(self, fold: int) -> Fold:
        """The graphs that a fold, or the final model, trains, validates and tests on."""
        return Fold(np.arange(self.graphs), np.arange(0), np.arange(0)) if fold == FINAL else self.folds[fold]

    def fold_title(self, fold: int) -> str:
        """As the pages count: "Fold 2", or with repeats "Fold 2, seed 1"."""
        if fold == FINAL:
            return "Final model"
        return f"Fold {fold % len(self.split_keys) + 1}" + f", seed {self.seed_of(fold)}" * (self.repeats > 1)

    def dataset(self) -> Dataset:
        return datasets.load(self.dataset_hash)

    def path(self, fold: int, name: str) -> Path:
        return self.folder / (f"final.{name}" if fold == FINAL else f"fold-{fold}.{name}")

    def is_finished(self, fold: int) -> bool:
        return self.path(fold, results.SUMMARY).exists()

    def finished_folds(self) -> tuple[int, ...]:
        try:
            present = set(os.listdir(self.folder))  # noqa: PTH208 - several times quicker over hundreds of runs
        except FileNotFoundError:  # deleted a moment ago, which must not spoil a list of runs
            return ()
        return tuple(fold for fold in range(self.fold_count) if f"fold-{fold}.{results.SUMMARY}" in present)

    def stored_models(self) -> tuple[int, ...]:
        """The finished folds, and `FINAL` if that is there."""
        return self.finished_folds() + (FINAL,) * self.has_final

    def summaries(self) -> dict[int, FoldSummary]:
        """Every finished fold's figures, without reading any scores."""
        finished = self.finished_folds()
        try:
            return dict(zip(finished, _summaries(self, finished), strict=True))
        except InputError:  # deleted, likewise
            return {}

    def summary(self, fold: int) -> FoldSummary:
        with self._reading(self.path(fold, results.SUMMARY), fold) as path:
            stored = dict(json.loads(path.read_bytes()))
            return _SUMMARY.validate_python(format1.summary(stored, self.rare) if self.format == 1 else stored)

    def floor(self, fold: int) -> float | None:
        """The test score that a finished fold gets without looking at any graph."""
        if self.format == 1:
            return results.floor(self.target, self.dataset().targets, self.folds[fold])
        return self.summary(fold).test_floor

    def result(self, fold: int) -> FoldResult:
        summary = self.summary(fold)
        with self._reading(self.path(fold, results.SCORES), fold) as path:
            arrays, _ = unpack(path.read_bytes(), path.name)
            history = tuple(Epoch(*epoch) for epoch in arrays["history"].tolist())
            return FoldResult(**vars(summary), scores=arrays["scores"], history=history)

    def layers(self, fold: int) -> tuple[CapsuleLayer, ...]:
        """The inner representations of every graph of the dataset; none for most baselines."""
        if not self.has_capsules and not self.path(fold, results.LAYERS).exists():
            return ()
        with self._reading(self.path(fold, results.LAYERS), fold) as path:
            arrays, header = unpack(path.read_bytes(), path.name)
            layers = enumerate(_LAYERS.validate_python(header))
            return tuple(CapsuleLayer(*layer, arrays[str(index)]) for index, layer in layers)

    def weights(self, fold: int) -> Weights:
        if not self.has_weights:
            raise InputError(
                f"Run {self.id} is from a version of CapsLens that kept the scores of {self.title} but not its models. "
                f"Train it again: {self.command}"
            )
        with self._reading(self.path(fold, results.WEIGHTS), fold) as path:
            tensors, _ = unpack(path.read_bytes(), path.name)
        with self._reading(self.path(fold, results.VOCABULARY), fold) as path:
            return Weights(tensors, json.loads(path.read_bytes()))

    def model(self, fold: int) -> Any:
        """The fold's `Model`; for a capsule method, a `CapsuleModel`."""
        weights, (method, _) = self.weights(fold), self.implementation()
        try:
            return method.load(weights, method.settings.model_validate(self.settings))
        except (RuntimeError, LookupError, TypeError, ValueError) as error:
            raise CapsError(f"The weights and settings of run {self.id} do not fit {method.title}.") from error

    def estimator(self, fold: int | None = None) -> "GraphClassifier | GraphRegressor":
        """One fold as a fitted estimator. By default the final model, or else all finished folds together."""
        from capsmodel.store.predictors import estimator_of

        return estimator_of(self, fold)

    def implementation(self) -> tuple[Method, Plugin | None]:
        """The method as it was when the run was made. A run never causes a file to be executed."""
        if self.plugin and self.method not in registry.methods():
            raise InputError(f"Run {self.id} needs the plugin {self.plugin}: name that file with --plugin.")
        method, plugin = registry.lookup(self.method)
        # Format 1 named a plugin by its whole text.
        if self.plugin_hash not in ((provenance.read_source(plugin.source).key, plugin.hash) if plugin else (None,)):
            raise InputError(f"The plugin {self.plugin} was edited after run {self.id} was made. Train it again.")
        return method, plugin

    def verify(self, fold: int) -> None:
        """Read all files of a finished fold, and raise if one is damaged."""
        self.result(fold)
        self.layers(fold)
        if self.has_weights:
            self.weights(fold)

    @contextmanager
    def _reading(self, path: Path, fold: int | None = None) -> Iterator[Path]:
        try:
            yield path
        except (FileNotFoundError, CapsError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            if not self.exists:
                raise InputError(f"Run {self.id} has been deleted.") from error
            if fold is not None and not self.is_finished(fold):
                lacking = "no final model" if fold == FINAL else "not finished that fold"
                raise InputError(f"Run {self.id} has {lacking}.") from error
            remedy = "" if fold is None else " Resume the run to train that fold again."
            raise CapsError(f"{path.name} of run {self.id} is missing, truncated or damaged.{remedy}") from error


@lru_cache(maxsize=32)
def _read_folds(path: Path, _modified: int) -> tuple[Fold, ...]:
    folds = json.loads(path.read_bytes())["folds"]
    return tuple(Fold(**{part: np.array(graphs, dtype=np.int64) for part, graphs in fold.items()}) for fold in folds)


@lru_cache(maxsize=4096)
def _summaries(run: Run, folds: tuple[int, ...]) -> list[FoldSummary]:
    return [run.summary(fold) for fold in folds]


cached_model = lru_cache(maxsize=20)(Run.model)
