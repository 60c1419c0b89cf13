"""Training and loading CapsGNN, as the registry asks for them."""

from dataclasses import dataclass

import numpy as np

from capsmodel.models.capsgnn.inputs import columns_of, inputs_for, known_in, prepare
from capsmodel.models.capsgnn.network import CapsGNN, Parts
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.models.capsgnn.subtrees import Known
from capsmodel.models.capsgnn.trained import TrainedCapsGNN
from capsmodel.nn import ops
from capsmodel.training.heads import head_for, head_of
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.job import Job, Trained, Weights
from capsmodel.training.loop import Trainer, restore

_CALIBRATION_GRAPHS = 64


@dataclass(frozen=True)
class Implementation:
    """CapsGNN built from these parts."""

    parts: Parts

    prepare = staticmethod(prepare)

    def trainer(self, job: Job[CapsGNNSettings], inputs: Inputs) -> Trainer:
        def build() -> CapsGNN:
            head, known = head_for(job.target, job.training_targets), known_in(inputs, job.fold.train)
            network = CapsGNN(inputs.columns, len(job.target.names), job.settings, self.parts, head, known)
            network.calibrate(inputs.batch(np.random.default_rng(job.seed).choice(job.fold.train, _CALIBRATION_GRAPHS)))
            return network

        return Trainer(job, build, inputs.batch)

    def train(self, job: Job[CapsGNNSettings]) -> Trained:
        vocabulary, inputs = inputs_for(job)
        with ops.engine(job.settings.engine):
            return self.trainer(job, inputs).finish({"inputs": vocabulary.to_json(), "classes": list(job.target.names)})

    def load(self, weights: Weights, settings: CapsGNNSettings) -> TrainedCapsGNN:
        vocabulary, classes = Vocabulary.from_json(weights.vocabulary["inputs"]), tuple(weights.vocabulary["classes"])
        head, known = head_of(weights.vocabulary), Known.stored(weights.tensors)
        network = CapsGNN(columns_of(vocabulary, settings), len(classes), settings, self.parts, head, known)
        restore(network, weights)
        return TrainedCapsGNN(network, vocabulary, classes)


STANDARD = Implementation(Parts())
