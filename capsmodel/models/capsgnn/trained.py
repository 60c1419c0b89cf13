"""A trained CapsGNN, answering for graphs and explaining its answers.

Axes: n nodes, c node channels, p graph capsules, k classes; d, e and f the widths of node, graph and class capsules.
"""

import string
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.models.capsgnn.network import CapsGNN
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.nn.squash import squash
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.structure import structure_of
from capsmodel.training.trace import CapsuleLayer, Capsules, NodeMeasure, Reconstruction, RoutingRound, Trace

_BATCH_NODES = 4000


def is_compiled(settings: CapsGNNSettings, device: torch.device) -> bool:
    return settings.engine == "auto" and device.type == "cpu"


def _squash_factor(sums: Tensor) -> Tensor:
    length = sums.norm(dim=-1)
    return length / (1 + length**2)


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

    def inputs(self, graphs: Sequence[Graph]) -> Inputs:
        return Inputs(graphs, self.vocabulary, structure_of(graphs) if self.network.settings.structure else None)

    def capsules(self, graphs: Sequence[Graph], silenced: Collection[int] = ()) -> Capsules:
        return self.capsules_of(self.inputs(graphs), silenced)

    @torch.no_grad()
    def capsules_of(self, inputs: Inputs, silenced: Collection[int] = ()) -> Capsules:
        def answers() -> Iterator[tuple[Tensor, Tensor, Tensor]]:
            for batch in inputs.in_order(_BATCH_NODES):
                found = self.network(batch, silenced)
                yield found.lengths, found.graph_capsules, found.class_capsules

        lengths, graph_capsules, class_capsules = (torch.cat(parts).numpy() for parts in zip(*answers(), strict=True))
        layers = (
            CapsuleLayer("Graph capsules", "voting", self._voting_channels, graph_capsules),
            CapsuleLayer("Class capsules", "class", self.classes, class_capsules),
        )
        return Capsules(lengths, layers)

    @torch.no_grad()
    def trace(self, graph: Graph, silenced: Collection[int] = ()) -> Trace:
        """With the last couplings and the squash factors held fixed, a class capsule is a sum over node capsules.

        Each node's term, projected on the capsule's direction, is its contribution.
        """
        network, batch = self.network, self.inputs([graph]).batch(np.arange(1))
        found = network(batch, silenced)
        children = found.node_capsules * found.scale[..., None]
        graph_sums, to_graph = network.to_graph.unsquashed(children, batch.ptr)
        graph_sums[:, list(silenced)] = 0
        graph_capsules = squash(graph_sums)
        class_sums, to_class = network.to_class.unsquashed(graph_capsules, torch.arange(2))

        direction = torch.nn.functional.normalize(class_sums[0], dim=-1) * _squash_factor(class_sums[0])[:, None]
        per_graph_capsule = torch.einsum("pk,pkef,kf->pke", to_class[-1][0], network.to_class.matrices(), direction)
        per_child = torch.einsum(
            "p,cpde,pke->cpdk", _squash_factor(graph_sums[0]), network.to_graph.matrices(), per_graph_capsule
        )
        voters, couplings = network.to_graph.voters(children), to_graph[-1]
        contributions = sum(
            torch.einsum("np,npk->nk", couplings[:, c], torch.einsum("nd,pdk->npk", voters[:, c], per_child[c]))
            for c in range(voters.shape[1])
        )
        along = torch.einsum(
            "cpde,pe->cpd", network.to_graph.matrices(), torch.nn.functional.normalize(graph_sums[0], dim=-1)
        )
        feeds = (couplings * torch.einsum("ncd,cpd->ncp", voters, along)).sum(dim=1).relu()
        weights = found.attention[:, : voters.shape[1], None]
        weights = weights / weights.sum(dim=0)
        return Trace(
            lengths=found.lengths[0].numpy(),
            class_capsules=found.class_capsules[0].numpy(),
            measure=self._measure(found.attention.numpy().copy()),
            contributions=np.asarray(contributions),
            remainder=np.zeros(len(self.classes), dtype=np.float32),
            contributions_about="A node's capsules describe its neighbourhood, so this shows where evidence was "
            "collected, not what deleting the node would do.",
            voting_channels=self._voting_channels,
            voting_contributions=torch.einsum("pe,pke->pk", graph_capsules[0], per_graph_capsule).numpy(),
            feeds=feeds.numpy(),
            rounds=tuple(
                RoutingRound((weights * first).sum(dim=0).numpy(), second[0].numpy())
                for first, second in zip(to_graph, to_class, strict=True)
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
