"""Training and loading the blend, as the registry asks for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.minmax import MINMAX
from capsmodel.baselines.stored import nest, part, require
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.models.blend.kernel import KernelModel
from capsmodel.models.blend.specs import BlendSettings
from capsmodel.models.blend.trained import Blend
from capsmodel.models.capsgnn.implementation import STANDARD
from capsmodel.models.capsgnn.trained import TrainedCapsGNN
from capsmodel.training.job import Job, Trained, Weights
from capsmodel.training.task import Task

SHARES = np.linspace(0, 1, 41)
_SHARE = "network share"


@dataclass
class _Quiet(Task):
    """Stops with the fold, and leaves its progress to the network."""

    fold: Task

    def should_stop(self) -> bool:
        return self.fold.should_stop()


def prepare(graphs: Sequence[Graph], settings: BlendSettings, task: Task) -> Arrays:
    network, kernel = STANDARD.prepare(graphs, settings, task), MINMAX.prepare(graphs, settings.kernel, _Quiet(task))
    return {**nest("network", network), **nest("kernel", kernel)}


def network_share(target: Target, network: Array, kernel: Array, targets: Array) -> float:
    """From both models' scores (B, K) of held-out graphs: the mean of all shares, each counted by its likelihood.

    Errors are taken to be normal, of unknown size. Few graphs then leave the share near a half, where the one that
    fits them best would follow their noise, and would flatter the intervals that are drawn from the same graphs.
    """
    errors = np.array([target.squared_error(share * network + (1 - share) * kernel, targets) for share in SHARES])
    likelihoods = ((errors.min() + 1e-30) / (errors + 1e-30)) ** (len(targets) / 2)
    return round(float(np.average(SHARES, weights=likelihoods)), 2)


def train(job: Job[BlendSettings]) -> Trained:
    """Without validation graphs, the share comes from a trial in which every tenth training graph validates."""
    if len(job.fold.validation):
        both = _train_both(job)
        share = _share(job, both)
    else:
        held = job.fold.train[9::10]
        fold = replace(job.fold, train=np.setdiff1d(job.fold.train, held), validation=held)
        trial = replace(job, fold=fold, task=_Quiet(job.task))
        share, both = _share(trial, _train_both(trial)) if len(held) else 0.5, _train_both(job)
    weights = replace(both.weights, vocabulary={**both.weights.vocabulary, _SHARE: share})
    return replace(both, weights=weights, chosen={**both.chosen, _SHARE: share})


def _train_both(job: Job[Any]) -> Trained:
    network = STANDARD.train(replace(job, prepared=part("network", job.prepared)))
    counts = part("kernel", job.prepared)
    kernel = KernelModel.fit(replace(job, prepared=counts, settings=job.settings.kernel, task=_Quiet(job.task)))
    tensors = {**nest("network", network.weights.tensors), **nest("kernel", kernel.tensors)}
    notes = {"network": network.weights.vocabulary, "kernel": kernel.vocabulary}
    return replace(network, weights=Weights(tensors, notes))


def _share(job: Job[BlendSettings], both: Trained) -> float:
    network, kernel = _load_both(both.weights, job.settings)
    graphs, targets = [job.dataset.graphs[k] for k in job.fold.validation], job.dataset.targets[job.fold.validation]
    return network_share(job.target, network.answer(graphs).scores, kernel.scores(graphs), targets)


def _load_both(weights: Weights, settings: BlendSettings) -> tuple[TrainedCapsGNN, KernelModel]:
    network, kernel = (Weights(part(name, weights.tensors), weights.vocabulary[name]) for name in ("network", "kernel"))
    return STANDARD.load(network, settings), KernelModel.load(kernel, settings.kernel)


def load(weights: Weights, settings: BlendSettings) -> Blend:
    require(0 <= weights.vocabulary[_SHARE] <= 1, _SHARE)
    return Blend(*_load_both(weights, settings), weights.vocabulary[_SHARE])
