"""The adapter for a plugin that has one `fit(job)`, which scores the whole dataset, in place of `train` and `load`.

Such code may index with any graph's class, so a hidden class is replaced by a random one and not by a blank.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.data import storage, targets
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold
from capsmodel.training.job import Fit, Job, Weights
from capsmodel.training.settings import Settings
from capsmodel.training.steps import Steps, unseen
from capsmodel.training.task import Task
from capsmodel.training.trace import Answer, Model

_JOB = "job to repeat"


class WholeFit(Steps):
    def prepare(self, dataset: Dataset, settings: Settings, task: Task) -> Arrays:
        prepare = getattr(self.implementation, "prepare", None)
        shuffled = replace(dataset, targets=np.random.default_rng(0).permutation(np.sort(dataset.targets)))
        return {} if prepare is None else dict(prepare(shuffled, settings, task))

    def prepare_graphs(self, graphs: Sequence[Graph], settings: Settings, task: Task) -> Arrays:
        return {}  # its `prepare` may depend on the whole dataset

    def fit(self, job: Job[Any]) -> Fit:
        hidden, classes = unseen(job), job.dataset.targets.copy()
        classes[hidden] = np.random.default_rng(job.seed).choice(job.training_targets, len(hidden))
        # It may take validation graphs for granted. Without any, it chooses on the training graphs.
        fold = job.fold if len(job.fold.validation) else replace(job.fold, validation=job.fold.train)
        job = replace(job, dataset=replace(job.dataset, targets=classes), fold=fold)
        fit: Fit = self.implementation.fit(job)
        if fit.weights is not None and hasattr(self.implementation, "load"):
            return fit
        tensors = {"dataset": np.frombuffer(storage.to_bytes(job.dataset), np.uint8), **vars(job.fold)}
        return replace(fit, weights=Weights(tensors, {_JOB: {"seed": job.seed, "target": job.target.to_json()}}))

    def load(self, weights: Weights, settings: Settings) -> Model:
        if _JOB not in weights.vocabulary:
            return _Loaded(self.implementation.load(weights, settings))
        parts, stored = dict(weights.tensors), weights.vocabulary[_JOB]
        dataset, target = storage.from_bytes(parts.pop("dataset").tobytes()), targets.from_json(stored["target"])
        return _Repeated(self, Job(dataset, {}, Fold(**parts), settings, stored["seed"], target=target))


@dataclass(frozen=True, eq=False)
class _Loaded:
    """A plugin's own capsule model."""

    model: Any

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        found = self.model.capsules(graphs)
        return Answer(found.lengths, found.layers)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)


@dataclass(frozen=True, eq=False)
class _Repeated:
    """Scores new graphs by doing the job again with them as its test graphs."""

    steps: WholeFit
    job: Job[Any]

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        job, old = self.job, self.job.dataset
        new: Array = len(old) + np.arange(len(graphs))
        groups = old.groups and (*old.groups, *[""] * len(graphs))
        grown = replace(old, graphs=(*old.graphs, *graphs), targets=np.resize(old.targets, new[-1] + 1), groups=groups)
        prepared = self.steps.prepare(grown, job.settings, job.task)
        random.seed(job.seed)
        np.random.seed(job.seed)
        fold = replace(job.fold, test=np.concatenate([job.fold.test, new]))
        fit = self.steps.implementation.fit(replace(job, dataset=grown, prepared=prepared, fold=fold))
        layers = tuple(replace(layer, values=layer.values[new]) for layer in fit.layers)
        return Answer(np.asarray(fit.scores, dtype=np.float32)[new], layers)
