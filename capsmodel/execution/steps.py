"""The two steps of a fold, as plain functions from data to files. They know of no workspace and no executor."""

import pkgutil
import random
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from capsmodel import plugins, registry
from capsmodel.arrays import pack, unpack
from capsmodel.data import storage, targets
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError
from capsmodel.store import provenance, results
from capsmodel.training.method import Job, Method
from capsmodel.training.settings import Settings
from capsmodel.training.task import Task

DATASET, PREPARED = "dataset", "prepared"


@dataclass(frozen=True)
class Order:
    """What is to be fitted, in JSON's types."""

    method: str
    plugin: dict[str, str] | None  # its path and source
    code: str
    settings: dict[str, Any]
    target: dict[str, Any]
    device: str
    seed: int
    graphs: dict[str, list[int]]  # the fold's three parts


Files: TypeAlias = Mapping[str, bytes]
Step: TypeAlias = Callable[[Order, Files, Task], Files]

_open_dataset = lru_cache(maxsize=1)(storage.from_bytes)
_code_hash = lru_cache(lambda plugin, name: provenance.code_hash(_method(plugin, name)))


def prepare(order: Order, files: Files, task: Task) -> Files:
    """From the dataset to the arrays that all of its folds share."""
    (method, settings), dataset = _import(order), _open_dataset(files[DATASET])
    started = _begin(0, task)
    prepared = method.prepare(dataset, settings, task)
    return {PREPARED: pack(prepared, time.process_time() - started)}


def fit(order: Order, files: Files, task: Task) -> Files:
    """From the dataset and those arrays to the files of a finished fold."""
    (method, settings), dataset = _import(order), _open_dataset(files[DATASET])
    prepared, prepare_seconds = unpack(files[PREPARED], "The cache")
    fold = Fold(**{part: np.array(graphs, dtype=np.int64) for part, graphs in order.graphs.items()})
    job = Job(dataset, prepared, fold, settings, order.seed, task, targets.from_json(order.target), order.device)
    started = _begin(order.seed, task)
    fitted = method.fit(job)
    return results.fold_files(job, fitted, time.process_time() - started, prepare_seconds, *_device_used(order))


def _device_used(order: Order) -> tuple[str, str | None]:
    if "torch" not in sys.modules:  # so nothing can have used a card
        return "cpu", None
    from capsmodel.training.device import place

    placement = place(order.device)
    return placement.name, placement.note


def _method(plugin: plugins.Plugin | None, name: str) -> Method:
    offered = plugin.methods() if plugin else registry.BUILT_IN.values()
    return next(method for method in offered if method.name == name)


def _import(order: Order) -> tuple[Method, Settings]:
    plugin = plugins.Plugin(**order.plugin) if order.plugin else None
    if order.code != _code_hash(plugin, order.method):
        raise CapsError(
            "The run was started with other training code than this fold found. "
            "CapsLens was changed meanwhile, or a Dask worker has another version."
        )
    method = _method(plugin, order.method)
    if isinstance(method.implementation, str):
        pkgutil.resolve_name(method.implementation)  # imports are not training time
    return method, method.settings.model_validate(order.settings)


def _begin(seed: int, task: Task) -> float:
    """Leave no trace of earlier folds in the global random sources. Returns the CPU time so far."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    task.stop_if_asked()
    task.progress(0.0)
    return time.process_time()
