"""The lowest floor: every graph gets the training graphs' class shares, label shares or means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.stored import Stored
from capsmodel.data.graph import Graph
from capsmodel.training.method import Job, Trained, Weights
from capsmodel.training.trace import Answer


@dataclass(frozen=True, eq=False)
class Constant:
    scores: Array  # (K,)

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        return Answer(np.tile(self.scores.astype(np.float32), (len(graphs), 1)))


def train(job: Job[Any]) -> Trained:
    return Trained(Weights({"scores": job.target.floor(job.training_targets)}, {"columns": len(job.target.names)}))


def load(weights: Weights, settings: Any) -> Constant:
    return Constant(Stored(weights.tensors).numbers("scores", weights.vocabulary["columns"]))
