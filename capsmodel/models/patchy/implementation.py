"""`prepare`, `train` and `load` of both patch models. Sharing this module lets them share cached patches."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from capsmodel.arrays import Arrays
from capsmodel.data.graph import Graph
from capsmodel.models.patchy.capsules import PatchyCapsules
from capsmodel.models.patchy.cnn import PatchyCnn, TrainedPatchyCnn
from capsmodel.models.patchy.inputs import Collator, PatchVocabulary
from capsmodel.models.patchy.settings import PatchyCapsulesSettings, PatchySettings
from capsmodel.models.patchy.specs import check_weight
from capsmodel.models.patchy.trained import TrainedPatchyCapsules
from capsmodel.training import patching
from capsmodel.training.heads import Head, head_for, head_of
from capsmodel.training.job import Job, Trained, Weights
from capsmodel.training.loop import Trainer, restore
from capsmodel.training.patches import Patches
from capsmodel.training.task import Task


def prepare(graphs: Sequence[Graph], settings: PatchySettings, task: Task) -> Arrays:
    return patching.prepare(graphs, settings, task, settings.details)


def _network(vocabulary: PatchVocabulary, settings: PatchySettings, head: Head) -> PatchyCapsules | PatchyCnn:
    if isinstance(settings, PatchyCapsulesSettings):
        return PatchyCapsules(vocabulary, settings, head)
    return PatchyCnn(vocabulary, settings)


def trainer(job: Job[Any], vocabulary: PatchVocabulary, collate: Collator) -> Trainer:
    check_weight(job.settings, vocabulary.width, len(vocabulary.labels))
    return Trainer(job, lambda: _network(vocabulary, job.settings, head_for(job.target, job.training_targets)), collate)


def train(job: Job[Any]) -> Trained:
    vocabulary = PatchVocabulary.fit(job)
    collate = Collator(job.dataset.graphs, Patches(**job.prepared), vocabulary)
    return trainer(job, vocabulary, collate).finish(asdict(vocabulary))


def load(weights: Weights, settings: PatchySettings) -> TrainedPatchyCapsules | TrainedPatchyCnn:
    vocabulary = PatchVocabulary.from_json(weights.vocabulary)
    network = _network(vocabulary, settings, head_of(weights.vocabulary))
    restore(network, weights)
    if isinstance(network, PatchyCapsules):
        return TrainedPatchyCapsules(network, vocabulary)
    return TrainedPatchyCnn(network, vocabulary)
