"""A trained PatchyCapsules, answering for graphs and explaining its answers.

Axes: n positions in the tensor, c primary channels, k outputs; d and e the widths of primary and class capsules.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse
import torch

from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import Graph
from capsmodel.models.patchy import sketch
from capsmodel.models.patchy.capsules import PatchyCapsules
from capsmodel.models.patchy.inputs import Collator, PatchBatch, PatchVocabulary
from capsmodel.nn.squash import squash, squash_factor
from capsmodel.training.trace import Answer, CapsuleLayer, Capsules, NodeMeasure, Reconstruction, RoutingRound, Trace

_FAINT = 1e-12  # keeps weights summing to 1 when every capsule is silenced


@dataclass(frozen=True, eq=False)
class TrainedPatchyCapsules:
    network: PatchyCapsules
    vocabulary: PatchVocabulary

    @property
    def known_labels(self) -> frozenset[str]:
        return frozenset(self.vocabulary.nodes.labels)

    @property
    def _channels(self) -> tuple[str, ...]:
        return tuple(f"Primary channel {c + 1}" for c in range(self.network.settings.channels))

    def collator(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Collator:
        return Collator.of(graphs, self.vocabulary, self.network.settings, prepared)

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        found = self.capsules_of(self.collator(graphs, prepared))
        return Answer(found.lengths, found.layers)

    def capsules(self, graphs: Sequence[Graph], silenced: Collection[int] = ()) -> Capsules:
        return self.capsules_of(self.collator(graphs), silenced)

    @torch.no_grad()
    def capsules_of(self, collate: Collator, silenced: Collection[int] = ()) -> Capsules:
        """A primary channel is summed up by the mean of its capsules over the positions."""

        def answer(batch: PatchBatch) -> tuple[Array, ...]:
            found = self.network(batch, silenced)
            placed = found.primary.new_zeros(*found.present.shape, *found.primary.shape[1:])
            placed[found.present] = found.primary
            means = placed.sum(dim=1) / found.present.sum(dim=1)[:, None, None]
            tensor, primary = batch.one_hot(self.network.labels), placed.flatten(1).numpy()
            scores = self.network.readout(found.classes).numpy()
            return scores, means.numpy(), found.classes.numpy(), *map(sketch.shorten, (tensor, primary))

        lengths, means, classes, tensor, primary = map(
            np.concatenate, zip(*map(answer, collate.in_order()), strict=True)
        )
        layers = (
            CapsuleLayer("Primary capsules", "voting", self._channels, means),
            CapsuleLayer(self.network.readout.layer_name, "class", tuple(self.vocabulary.classes), classes),
            sketch.view("Input tensor", tensor),
            sketch.view("All primary capsules", primary),
        )
        return Capsules(lengths, layers)

    @torch.no_grad()
    def trace(self, graph: Graph, silenced: Collection[int] = ()) -> Trace:
        """With the last couplings and the squash factor held fixed, a class capsule is a sum over primary capsules.

        Each one's term, projected on the direction that the score is read along, is its contribution.
        """
        network, batch = self.network, self.collator([graph])(np.arange(1))
        found = network(batch, silenced)
        children, ptr = network.voters(found.primary, found.present)
        (sums,), rounds = network.routing.unsquashed(children, ptr)
        direction, offsets = network.readout.linear(squash(sums))
        along = torch.einsum("cpde,pe->cpd", network.routing.matrices(), direction * squash_factor(sums)[:, None])
        shape = (*found.primary.shape[:2], -1)
        shares = (rounds[-1] * torch.einsum("ncd,cpd->ncp", children, along)).reshape(shape).numpy()
        couplings = [each.reshape(shape).numpy() for each in rounds]
        strength = found.primary.norm(dim=-1).numpy() + _FAINT

        spread = _spread(network.fields(batch.nodes)[found.present].flatten(1).numpy(), graph.num_nodes)
        routed = spread @ np.einsum("nc,nck->nk", strength, couplings[-1] + _FAINT)
        measure = NodeMeasure(
            "Routing weight",
            "These weights are not attention: the model has none. Each primary capsule's length times its coupling "
            "to a class is spread evenly over the nodes that the capsule sees.",
            tuple(f"To {name}" for name in self.vocabulary.classes),
            routed / routed.sum(axis=0),
            is_attention=False,
        )
        sight = "ten patches" if network.sliding else "one patch"
        return Trace(
            lengths=network.readout(found.classes)[0].numpy(),
            class_capsules=found.classes[0].numpy(),
            measure=measure,
            contributions=spread @ shares.sum(axis=1),
            remainder=offsets.numpy() + shares[spread.sum(axis=0) == 0].sum(axis=(0, 1)),
            contributions_about=f"The shares are exact for each primary capsule, which sees {sight}. Spreading a "
            "share evenly over the nodes in there is a convention.",
            voting_channels=self._channels,
            voting_contributions=shares.sum(axis=0),
            feeds=spread @ found.primary.norm(dim=-1).numpy(),
            rounds=tuple(
                RoutingRound(None, np.einsum("nc,nck->ck", strength / strength.sum(axis=0), each)) for each in couplings
            ),
            seen=spread.sum(axis=1) > 0,
            patches=batch.nodes[0].numpy(),
        )

    @torch.no_grad()
    def reconstruct(self, capsule: Array, target: int) -> Reconstruction | None:
        if self.network.decoder is None:
            return None
        capsules = torch.tensor(capsule, dtype=torch.float32).expand(1, len(self.vocabulary.classes), -1)
        return Reconstruction(
            about="The decoder's guess at the tensor, summed up as the share of its slots that each label fills.",
            names=self.vocabulary.labels,
            values=self.network.decode(capsules, torch.tensor([target])).mean(dim=(0, 1, 2)).numpy(),
        )


def _spread(fields: Array, nodes: int) -> scipy.sparse.csr_array:
    """(nodes, n): each position shares 1 among the filled slots of its field (n, slots); nothing if it has none."""
    position, slot = np.nonzero(fields >= 0)
    shares = (1 / np.bincount(position)[position]).astype(np.float32)
    return scipy.sparse.csr_array((shares, (fields[position, slot], position)), shape=(nodes, len(fields)))
