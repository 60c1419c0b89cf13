"""CapsGNN's scalar twin: the same encoder, with dense layers in place of both capsule blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from capsmodel.arrays import Arrays
from capsmodel.data.graph import Graph
from capsmodel.models.capsgnn.inputs import BATCH_NODES, columns_of, inputs_for, inputs_of, known_in, prepare
from capsmodel.models.capsgnn.network import CapsGNN, Encoding, Parts
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.models.capsgnn.subtrees import Known
from capsmodel.nn import ops
from capsmodel.nn.batch import Columns, GraphBatch
from capsmodel.training.heads import Head
from capsmodel.training.inputs import Vocabulary
from capsmodel.training.job import Job, Trained, Weights
from capsmodel.training.loop import Trainer, restore
from capsmodel.training.trace import Answer, CapsuleLayer

__all__ = ["load", "prepare", "train"]


class ScalarTwin(Encoding):
    """Mean node features go through one hidden layer, sized to match the two routings' parameter count.

    With `sized`, they are first scaled by a learned power of the node count, as CapsGNN's attention is.
    """

    usual_size: Tensor

    def __init__(
        self, columns: Columns, outputs: int, settings: CapsGNNSettings, known: Known | None = None, sized: bool = False
    ) -> None:
        twin = CapsGNN(columns, outputs, settings, Parts(), Head())
        blocks = (twin.attention, twin.to_graph, twin.to_class)
        budget = sum(parameter.numel() for block in blocks for parameter in block.parameters())
        features = settings.node_channels * settings.node_width
        hidden = max(1, round((budget - outputs) / (features + 1 + outputs)))
        super().__init__(columns, settings, Parts(), known)
        self.size_power = nn.Parameter(torch.full((features,), 0.5)) if sized else None
        if sized:
            self.register_buffer("usual_size", torch.ones(()))
        self.head = nn.Sequential(nn.Linear(features, hidden), nn.ReLU(), nn.Linear(hidden, outputs))

    def pooled(self, batch: GraphBatch) -> Tensor:
        nodes = self.encode(batch).flatten(1)
        means = ops.sum_by_graph(nodes, batch.ptr) / batch.sizes[:, None]
        return means if self.size_power is None else means * (batch.sizes[:, None] / self.usual_size) ** self.size_power

    def forward(self, batch: GraphBatch) -> Tensor:
        return self.head(self.pooled(batch))


@dataclass(frozen=True, eq=False)
class TrainedTwin:
    network: ScalarTwin
    vocabulary: Vocabulary

    @torch.no_grad()
    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        network, name = self.network, "Mean node features"
        batches = inputs_of(graphs, self.vocabulary, network.settings, prepared).in_order(BATCH_NODES)
        with ops.engine(network.settings.engine):
            pooled = torch.cat([network.pooled(batch) for batch in batches])
        scores = network.target_head.scores(network.head(pooled))
        return Answer(scores.numpy(), (CapsuleLayer(name, "view", (name,), pooled[:, None].numpy()),))


def train(job: Job[CapsGNNSettings]) -> Trained:
    (vocabulary, inputs), outputs = inputs_for(job), len(job.target.names)

    def build() -> ScalarTwin:
        sized = job.settings.size_aware
        twin = ScalarTwin(inputs.columns, outputs, job.settings, known_in(inputs, job.fold.train), sized)
        if sized:
            twin.usual_size.fill_(np.median(job.dataset.columns.nodes[job.fold.train]))
        return twin

    with ops.engine(job.settings.engine):
        return Trainer(job, build, inputs.batch).finish({"inputs": vocabulary.to_json(), "outputs": outputs})


def load(weights: Weights, settings: CapsGNNSettings) -> TrainedTwin:
    vocabulary = Vocabulary.from_json(weights.vocabulary["inputs"])
    columns, known = columns_of(vocabulary, settings), Known.stored(weights.tensors)
    network = ScalarTwin(columns, weights.vocabulary["outputs"], settings, known, "size_power" in weights.tensors)
    restore(network, weights)
    return TrainedTwin(network, vocabulary)
