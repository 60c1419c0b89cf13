"""Fitting and loading CapsGNN, as the registry asks for them."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from capsmodel.arrays import Arrays
from capsmodel.data.dataset import Dataset
from capsmodel.models.capsgnn.network import CapsGNN, Parts
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.models.capsgnn.trained import TrainedCapsGNN, is_compiled
from capsmodel.training import structure
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.loop import Trainer, best_device, chunks, load_tensors, tensors_of
from capsmodel.training.method import Fit, Job, Weights
from capsmodel.training.task import Task

_CALIBRATION_GRAPHS = 64


def prepare(dataset: Dataset, settings: CapsGNNSettings, task: Task) -> Arrays:
    if not settings.structure:
        return {}
    parts = []
    for indices in chunks(np.arange(len(dataset)), 256):
        task.stop_if_asked()
        parts.append(structure.structure_of([dataset.graphs[index] for index in indices]))
        task.progress((indices[-1] + 1) / len(dataset))
    return {"structure": np.concatenate(parts)}


def inputs_for(job: Job[CapsGNNSettings]) -> tuple[Vocabulary, Inputs]:
    """The training graphs' vocabulary, and the whole dataset encoded with it."""
    graphs, settings = job.dataset.graphs, job.settings
    training = [graphs[index] for index in job.fold.train]
    vocabulary = Vocabulary.fit(training, exact_degrees=settings.exact_degrees, details=settings.details)
    return vocabulary, Inputs(graphs, vocabulary, job.prepared["structure"] if settings.structure else None)


@dataclass(frozen=True)
class Implementation:
    """CapsGNN built from these parts."""

    parts: Parts

    prepare = staticmethod(prepare)

    def trainer(self, job: Job[CapsGNNSettings], inputs: Inputs) -> Trainer:
        def build() -> CapsGNN:
            classes, compiled = len(job.dataset.class_names), is_compiled(job.settings, best_device())
            network = CapsGNN(inputs.columns, classes, job.settings, self.parts, compiled)
            network.calibrate(inputs.batch(np.random.default_rng(job.seed).choice(job.fold.train, _CALIBRATION_GRAPHS)))
            return network

        return Trainer(job, build, inputs.batch)

    def fit(self, job: Job[CapsGNNSettings]) -> Fit:
        vocabulary, inputs = inputs_for(job)
        trainer = self.trainer(job, inputs)
        fit = trainer.run()
        stored = {"inputs": vocabulary.to_json(), "classes": list(job.dataset.class_names)}
        weights = Weights(tensors_of(trainer.network), stored)
        return replace(fit, weights=weights, layers=self.load(weights, job.settings).capsules_of(inputs).layers)

    def load(self, weights: Weights, settings: CapsGNNSettings) -> TrainedCapsGNN:
        vocabulary, classes = Vocabulary.from_json(weights.vocabulary["inputs"]), tuple(weights.vocabulary["classes"])
        columns = vocabulary.columns(structure.COLUMNS if settings.structure else 0)
        network = CapsGNN(columns, len(classes), settings, self.parts, is_compiled(settings, torch.device("cpu")))
        load_tensors(network, weights.tensors)
        return TrainedCapsGNN(network.eval(), vocabulary, classes)


STANDARD = Implementation(Parts())
