"""CapsGNN's scalar twin: the same encoder, with dense layers in place of both capsule blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from capsmodel.arrays import Arrays
from capsmodel.data.graph import Graph
from capsmodel.models.capsgnn.inputs import BATCH_NODES, columns_of, inputs_for, inputs_of, prepare
from capsmodel.models.capsgnn.network import CapsGNN, Parts, build_encoder, encode
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.nn import ops
from capsmodel.nn.batch import Columns, GraphBatch
from capsmodel.training.heads import Head
from capsmodel.training.inputs import Vocabulary
from capsmodel.training.job import Job, Trained, Weights
from capsmodel.training.loop import Classifier, Trainer, restore
from capsmodel.training.trace import Answer, CapsuleLayer

__all__ = ["load", "prepare", "train"]


class ScalarTwin(Classifier):
    """Mean node features go through one hidden layer, sized to match the two routings' parameter count."""

    def __init__(self, columns: Columns, outputs: int, settings: CapsGNNSettings) -> None:
        super().__init__()
        twin = CapsGNN(columns, outputs, settings, Parts(), Head())
        blocks = (twin.attention, twin.to_graph, twin.to_class)
        budget = sum(parameter.numel() for block in blocks for parameter in block.parameters())
        features = settings.node_channels * settings.node_width
        hidden = max(1, round((budget - outputs) / (features + 1 + outputs)))
        self.settings = settings
        self.encoder = build_encoder(columns, settings, Parts())
        self.head = nn.Sequential(nn.Linear(features, hidden), nn.ReLU(), nn.Linear(hidden, outputs))

    def pooled(self, batch: GraphBatch) -> Tensor:
        nodes = encode(self.encoder, batch, self.settings).flatten(1)
        return ops.sum_by_graph(nodes, batch.ptr) / batch.sizes[:, None]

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
    with ops.engine(job.settings.engine):
        trainer = Trainer(job, lambda: ScalarTwin(inputs.columns, outputs, job.settings), inputs.batch)
        return trainer.finish({"inputs": vocabulary.to_json(), "outputs": outputs})


def load(weights: Weights, settings: CapsGNNSettings) -> TrainedTwin:
    vocabulary = Vocabulary.from_json(weights.vocabulary["inputs"])
    network = ScalarTwin(columns_of(vocabulary, settings), weights.vocabulary["outputs"], settings)
    restore(network, weights)
    return TrainedTwin(network, vocabulary)
