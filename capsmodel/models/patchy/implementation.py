"""`prepare`, `fit` and `load` of both patch models. Sharing this module lets them share cached patches."""

from dataclasses import asdict, replace
from typing import Any

import torch

from capsmodel.arrays import Arrays
from capsmodel.data.dataset import Dataset
from capsmodel.models.patchy import sketch
from capsmodel.models.patchy.capsules import PatchyCapsules
from capsmodel.models.patchy.cnn import PatchyCnn
from capsmodel.models.patchy.inputs import Collator, PatchVocabulary
from capsmodel.models.patchy.settings import PatchyCapsulesSettings, PatchySettings
from capsmodel.models.patchy.specs import check_weight
from capsmodel.models.patchy.trained import TrainedPatchyCapsules
from capsmodel.training import patching
from capsmodel.training.loop import Trainer, load_tensors, tensors_of
from capsmodel.training.method import Fit, Job, Weights
from capsmodel.training.patches import Patches
from capsmodel.training.task import Task


def prepare(dataset: Dataset, settings: PatchySettings, task: Task) -> Arrays:
    return patching.prepare(dataset, settings, task, settings.details)


def trainer(job: Job[Any], vocabulary: PatchVocabulary, collate: Collator) -> Trainer:
    check_weight(job.settings, vocabulary.width, len(vocabulary.labels))
    kind = PatchyCapsules if isinstance(job.settings, PatchyCapsulesSettings) else PatchyCnn
    return Trainer(job, lambda: kind(vocabulary, job.settings), collate)


def fit(job: Job[Any]) -> Fit:
    vocabulary = PatchVocabulary.fit(job)
    collate = Collator(job.dataset.graphs, Patches(**job.prepared), vocabulary)
    training = trainer(job, vocabulary, collate)
    result, network = training.run(), training.network.cpu()
    if isinstance(network, PatchyCapsules):
        layers = TrainedPatchyCapsules(network, vocabulary).capsules_of(collate).layers
        return replace(result, layers=layers, weights=Weights(tensors_of(network), asdict(vocabulary)))
    assert isinstance(network, PatchyCnn)
    with torch.no_grad():
        inner = torch.cat([network.inner(batch) for batch in collate.in_order()])
    return replace(result, layers=(sketch.view("CNN inner layer", inner.numpy()),))


def load(weights: Weights, settings: PatchyCapsulesSettings) -> TrainedPatchyCapsules:
    vocabulary = PatchVocabulary.from_json(weights.vocabulary)
    network = PatchyCapsules(vocabulary, settings)
    load_tensors(network, weights.tensors)
    return TrainedPatchyCapsules(network.eval(), vocabulary)
