"""A trained CapsGNN, answering for graphs and explaining its answers.

Axes: n nodes, c node channels, p graph capsules; d and e the widths of node and graph capsules.
"""

import string
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import Graph
from capsmodel.models.capsgnn.inputs import BATCH_NODES, inputs_of
from capsmodel.models.capsgnn.network import CapsGNN
from capsmodel.models.capsgnn.splitting import split
from capsmodel.nn import ops
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.trace import Answer, CapsuleLayer, Capsules, NodeMeasure, Reconstruction, RoutingRound, Trace


@dataclass(frozen=True, eq=False)
class TrainedCapsGNN:
    network: CapsGNN
    vocabulary: Vocabulary
    classes: tuple[str, ...]

    @property
    def known_labels(self) -> frozenset[str]:
        return frozenset(self.vocabulary.labels)

    @property
    def _voting_channels(self) -> tuple[str, ...]:
        return tuple(f"Graph capsule {p + 1}" for p in range(self.network.settings.graph_capsules))

    def inputs(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Inputs:
        return inputs_of(graphs, self.vocabulary, self.network.settings, prepared)

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        found = self.capsules_of(self.inputs(graphs, prepared))
        return Answer(found.lengths, found.layers)

    def capsules(self, graphs: Sequence[Graph], silenced: Collection[int] = ()) -> Capsules:
        return self.capsules_of(self.inputs(graphs), silenced)

    @torch.no_grad()
    def capsules_of(self, inputs: Inputs, silenced: Collection[int] = ()) -> Capsules:
        network = self.network
        with ops.engine(network.settings.engine):
            found = (network(batch, silenced) for batch in inputs.in_order(BATCH_NODES))
            parts = [(each.graph_capsules, each.class_capsules) for each in found]
        graph_capsules, class_capsules = map(torch.cat, zip(*parts, strict=True))
        layers = (
            CapsuleLayer("Graph capsules", "voting", self._voting_channels, graph_capsules.numpy()),
            CapsuleLayer(network.readout.layer_name, "class", self.classes, class_capsules.numpy()),
        )
        return Capsules(network.readout(class_capsules).numpy(), layers)

    @torch.no_grad()
    def attend(self, graphs: Sequence[Graph], kept: float = 1.0) -> tuple[Array, list[Array]]:
        network, scores, attention = self.network, [], []
        with ops.engine(network.settings.engine):
            for batch in self.inputs(graphs).in_order(BATCH_NODES):
                found = network(batch, kept=kept)
                scores.append(network.readout(found.class_capsules).numpy())
                attention += np.split(found.attention.numpy(), batch.ptr[1:-1].numpy())
        return np.concatenate(scores), attention

    @torch.no_grad()
    def contributions_at_once(self, graphs: Sequence[Graph]) -> list[Array]:
        network, batches = self.network, self.inputs(graphs).in_order(BATCH_NODES)
        with ops.engine(network.settings.engine):
            return [own for batch in batches for own in split(network, network(batch)).contributions]

    @torch.no_grad()
    def trace(self, graph: Graph, silenced: Collection[int] = ()) -> Trace:
        network = self.network
        with ops.engine(network.settings.engine):
            found = network(self.inputs([graph]).batch(np.arange(1)), silenced)
        parts = split(network, found, silenced)
        voters, capsules = parts.voters, torch.nn.functional.normalize(parts.graph_sums[0], dim=-1)
        along = torch.einsum("cpde,pe->cpd", network.to_graph.matrices(), capsules)
        feeds = (parts.to_graph[-1] * torch.einsum("ncd,cpd->ncp", voters, along)).sum(dim=1).relu()
        weights = found.attention[:, : voters.shape[1], None]
        weights = weights / weights.sum(dim=0)
        return Trace(
            lengths=network.readout(found.class_capsules)[0].numpy(),
            class_capsules=found.class_capsules[0].numpy(),
            measure=self._measure(found.attention.numpy().copy()),
            contributions=parts.contributions[0],
            remainder=parts.offsets.numpy(),
            contributions_about="A node's capsules describe its neighbourhood, so this shows where evidence was "
            "collected, not what deleting the node would do.",
            voting_channels=self._voting_channels,
            voting_contributions=parts.by_graph_capsule[0].numpy(),
            feeds=feeds.numpy(),
            rounds=tuple(
                RoutingRound((weights * first).sum(dim=0).numpy(), second[0].numpy())
                for first, second in zip(parts.to_graph, parts.to_class, strict=True)
            ),
            seen=np.ones(graph.num_nodes, dtype=bool),
        )

    def _measure(self, attention: Array) -> NodeMeasure:
        settings = self.network.settings
        letters = string.ascii_lowercase[: settings.channels]
        channels = tuple(f"Layer {layer + 1} · {letter}" for layer in range(settings.layers) for letter in letters)
        about = "How much each node counts when the graph's capsules are formed. Layer L sees L hops around a node."
        if settings.smoothing:
            about += f" Smoothing adds {settings.smoothing}."
        if not settings.attention:
            about = "This model was trained with attention switched off, so every node counts the same."
        return NodeMeasure("Attention", about, channels, attention, is_attention=settings.attention)

    @torch.no_grad()
    def reconstruct(self, capsule: Array, target: int) -> Reconstruction | None:
        if self.network.decoder is None:
            return None
        lows = self.vocabulary.degrees
        degrees = [f"degree {low}" if low + 1 in lows else f"degree {low}+" for low in lows]
        return Reconstruction(
            about="The decoder's guess at how often each label and degree occurs, relative to the commonest.",
            names=(*(f"label {label}" for label in self.vocabulary.labels), *degrees),
            values=self.network.decoder(torch.tensor(capsule, dtype=torch.float32)).numpy(),
        )
