"""How an implementation is called: prepare the graphs, train without the test targets, load, and answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.training.job import Fit, Job, Trained, Weights
from capsmodel.training.settings import Settings
from capsmodel.training.task import Task
from capsmodel.training.trace import Model


def unseen(job: Job[Any]) -> Array:
    """The graphs whose targets the method must not get."""
    return np.setdiff1d(np.arange(len(job.dataset)), np.concatenate([job.fold.train, job.fold.validation]))


@dataclass(frozen=True)
class Steps:
    implementation: Any

    def prepare(self, dataset: Dataset, settings: Settings, task: Task) -> Arrays:
        return self.prepare_graphs(dataset.graphs, settings, task)

    def prepare_graphs(self, graphs: Sequence[Graph], settings: Settings, task: Task) -> Arrays:
        prepare = getattr(self.implementation, "prepare", None)
        return {} if prepare is None else dict(prepare(graphs, settings, task))

    def fit(self, job: Job[Any]) -> Fit:
        """The scores come from the loaded weights, so they are the ones that a stored model gives."""
        blind = replace(job.dataset, targets=job.target.hiding(job.dataset.targets, unseen(job)))
        trained: Trained = self.implementation.train(replace(job, dataset=blind))
        answer = self.load(trained.weights, job.settings).answer(job.dataset.graphs, job.prepared)
        return Fit(answer.scores, layers=answer.layers, **vars(trained))

    def load(self, weights: Weights, settings: Settings) -> Model:
        model: Model = self.implementation.load(weights, settings)
        return model
