"""Runs on disk: a folder each, in which a finished fold never changes."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter

from capsmodel import registry
from capsmodel.arrays import unpack
from capsmodel.data.dataset import Dataset, FoldScheme
from capsmodel.data.splits import FOLDS, Fold
from capsmodel.errors import CapsError, InputError
from capsmodel.plugins import Plugin
from capsmodel.store import datasets, provenance, results
from capsmodel.store.results import FoldResult, FoldSummary
from capsmodel.training.method import Family, Method, Weights
from capsmodel.training.task import Epoch
from capsmodel.training.trace import CapsuleLayer, CapsuleModel

FORMAT = 1
MAX_FOLDS = 10_000
MANIFEST, SPLITS = "run.json", "splits.json"
ID_PATTERN = r"[a-z0-9][a-z0-9-]{0,79}"
_SUMMARY = TypeAdapter(FoldSummary)
_LAYERS = TypeAdapter(list[tuple[str, Literal["voting", "class", "view"], tuple[str, ...]]])


class Run(BaseModel):
    """One method with one set of settings on the folds of one dataset. The fields are those of `run.json`."""

    model_config = ConfigDict(frozen=True)

    folder: Path = Field(exclude=True)
    format: Literal[1]
    id: str = Field(pattern=f"^{ID_PATTERN}$")
    created: AwareDatetime
    method: str
    title: str  # the method's
    family: Family
    preset: str
    settings: dict[str, bool | int | float | str | None]
    changed: tuple[str, ...]  # the settings that differ from the preset
    seed: int
    dataset_name: str
    dataset_hash: str = Field(pattern="^[0-9a-f]{32}$")
    class_names: tuple[str, ...]
    class_counts: tuple[int, ...]
    rare: int | None  # the rare class, if there is one: then PR-AUC stands in for accuracy
    scheme: FoldScheme | Literal["given"]  # "given": the folds came from a file or a caller
    split_seed: int
    fold_keys: tuple[str, ...] = Field(min_length=1, max_length=MAX_FOLDS)  # equal where two runs' folds pair
    code: str
    versions: dict[str, str]
    plugin: str | None  # the name of the file that defined the method
    plugin_hash: str | None

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def has_capsules(self) -> bool:
        return self.family == "capsules"

    @property
    def label(self) -> str:
        """For a picker: "CapsGNN on MUTAG · 52277f"."""
        return f"{self.title} on {self.dataset_name} · {self.id.rpartition('-')[2]}"

    @property
    def exists(self) -> bool:
        """False once the run has been deleted."""
        return (self.folder / MANIFEST).exists()

    @property
    def fold_count(self) -> int:
        """How many folds the run has once it is finished."""
        return len(self.fold_keys)

    @property
    def folds(self) -> tuple[Fold, ...]:
        with self._reading(self.folder / SPLITS) as path:
            return _read_folds(path, path.stat().st_mtime_ns)

    @property
    def overrides(self) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if name in self.changed}

    @property
    def command(self) -> str:
        """The command line that trains this run again."""
        words = ["capsmodel", "train", self.dataset_name, "--model", self.method, "--preset", self.preset]
        words += ["--plugin", self.plugin] if self.plugin else []
        for name, value in self.overrides.items():
            words += ["--set", f"{name}={value}"]
        words += ["--seed", str(self.seed)]
        if self.scheme == "given":
            return shlex.join([*words, "--splits", str(self.folder / SPLITS)])
        words += ["--scheme", self.scheme, "--split-seed", str(self.split_seed)]
        return shlex.join(words + (["--max-folds", str(self.fold_count)] if self.fold_count < FOLDS else []))

    def dataset(self) -> Dataset:
        return datasets.load(self.dataset_hash)

    def path(self, fold: int, name: str) -> Path:
        return self.folder / f"fold-{fold}.{name}"

    def is_finished(self, fold: int) -> bool:
        return self.path(fold, results.SUMMARY).exists()

    def finished_folds(self) -> tuple[int, ...]:
        try:
            present = set(os.listdir(self.folder))  # noqa: PTH208 - several times quicker over hundreds of runs
        except FileNotFoundError:  # deleted a moment ago, which must not spoil a list of runs
            return ()
        return tuple(fold for fold in range(self.fold_count) if f"fold-{fold}.{results.SUMMARY}" in present)

    def summaries(self) -> dict[int, FoldSummary]:
        """Every finished fold's figures, without reading any scores."""
        finished = self.finished_folds()
        try:
            return dict(zip(finished, _summaries(self, finished), strict=True))
        except InputError:  # deleted, likewise
            return {}

    def summary(self, fold: int) -> FoldSummary:
        with self._reading(self.path(fold, results.SUMMARY), fold) as path:
            return _SUMMARY.validate_json(path.read_bytes())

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
        if not self.has_capsules:
            raise InputError(f"Only capsule models keep weights and classify new graphs; {self.id} is {self.title}.")
        with self._reading(self.path(fold, results.WEIGHTS), fold) as path:
            tensors, _ = unpack(path.read_bytes(), path.name)
        with self._reading(self.path(fold, results.VOCABULARY), fold) as path:
            return Weights(tensors, json.loads(path.read_bytes()))

    def model(self, fold: int) -> CapsuleModel:
        weights, (method, _) = self.weights(fold), self.implementation()
        try:
            return method.load(weights, method.settings.model_validate(self.settings))
        except (RuntimeError, LookupError, TypeError, ValueError) as error:
            raise CapsError(f"The weights and settings of run {self.id} do not fit {method.title}.") from error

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
        if self.has_capsules:
            self.weights(fold)

    @contextmanager
    def _reading(self, path: Path, fold: int | None = None) -> Iterator[Path]:
        try:
            yield path
        except (FileNotFoundError, CapsError, ValueError, KeyError, TypeError, OverflowError) as error:
            if not self.exists:
                raise InputError(f"Run {self.id} has been deleted.") from error
            if fold is not None and fold not in self.finished_folds():
                raise InputError(f"Run {self.id} has not finished that fold.") from error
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
