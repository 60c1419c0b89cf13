"""A trained blend. Its scores and contributions are both models'; its capsules and attention are the network's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.stored import part
from capsmodel.data.graph import Graph
from capsmodel.models.blend.kernel import KernelModel
from capsmodel.models.capsgnn.trained import TrainedCapsGNN
from capsmodel.training.trace import Answer, Capsules, Reconstruction, Trace


@dataclass(frozen=True, eq=False)
class Blend:
    network: TrainedCapsGNN
    kernel: KernelModel
    share: float  # the network's

    @property
    def known_labels(self) -> frozenset[str]:
        return self.network.known_labels

    def _mixed(self, network: Array, kernel: Array) -> Array:
        return (self.share * network + (1 - self.share) * kernel).astype(np.float32)

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        own, counts = (None, None) if prepared is None else (part("network", prepared), part("kernel", prepared))
        found = self.network.answer(graphs, own)
        return replace(found, scores=self._mixed(found.scores, self.kernel.scores(graphs, counts)))

    def capsules(self, graphs: Sequence[Graph], silenced: Collection[int] = ()) -> Capsules:
        found = self.network.capsules(graphs, silenced)
        return replace(found, lengths=self._mixed(found.lengths, self.kernel.scores(graphs)))

    def attend(self, graphs: Sequence[Graph], kept: float = 1.0) -> tuple[Array, list[Array]]:
        """The network's alone: the kernel has no attention to withhold, and would prop its verdicts up."""
        return self.network.attend(graphs, kept)

    def contributions_at_once(self, graphs: Sequence[Graph]) -> list[Array]:
        pairs = zip(self.network.contributions_at_once(graphs), graphs, strict=True)
        return [self._mixed(own, self.kernel.split(graph).contributions) for own, graph in pairs]

    def trace(self, graph: Graph, silenced: Collection[int] = ()) -> Trace:
        trace, split = self.network.trace(graph, silenced), self.kernel.split(graph)
        alone = f"Only the network attends, and it makes {self.share:.0%} of the blend."
        return replace(
            trace,
            lengths=self._mixed(trace.lengths, split.contributions.sum(axis=0) + split.remainder),
            measure=replace(trace.measure, about=f"{trace.measure.about} {alone}"),
            contributions=self._mixed(trace.contributions, split.contributions),
            remainder=self._mixed(trace.remainder, split.remainder),
            contributions_about=f"The network makes {self.share:.0%} of the blend and the kernel model the rest. Both "
            "read neighbourhoods, so this shows where evidence was collected, not what deleting a node would do.",
            voting_contributions=self.share * trace.voting_contributions,
            precedents=replace(split.precedents, parts=(1 - self.share) * split.precedents.parts),
        )

    def reconstruct(self, capsule: Array, target: int) -> Reconstruction | None:
        return self.network.reconstruct(capsule, target)
