"""What a trained model answers, and what a capsule model tells of its work, in terms that fit every such model.

Axes: N nodes, B graphs, C node channels, P capsule channels that vote for the classes, K outputs, d width.
`lengths` are the scores: for numbers, they are read out of the output capsules, in the target's units.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import Graph

KEPT_SHARE = 1 / 3  # attention selects if the verdict stands on this share of the nodes, the most attended


@dataclass(frozen=True, eq=False)
class CapsuleLayer:
    """One layer's vectors for many graphs.

    A capsule model has one "voting" layer (the P channels below the classes) and one "class" layer, whose
    channels are in class order. A "view" is any other representation worth mapping, with one channel.
    """

    name: str  # "Graph capsules"
    role: Literal["voting", "class", "view"]
    channels: tuple[str, ...]  # "Graph capsule 1", ...
    values: Array  # (B, channels, d) float32


@dataclass(frozen=True, eq=False)
class Answer:
    """A model's answer for many graphs. The first layer is its own representation of them, if it has one."""

    scores: Array  # (B, K) float32: the highest is the predicted class, a label's is in [0, 1], a number's is its value
    layers: tuple[CapsuleLayer, ...] = ()


class Model(Protocol):
    """What `load` gives: one trained fold."""

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        """`prepared` is what the method's `prepare` gives for these graphs, if the caller has it."""


@dataclass(frozen=True, eq=False)
class Capsules:
    """A capsule model's answer."""

    lengths: Array  # (B, K)
    layers: tuple[CapsuleLayer, ...]


@dataclass(frozen=True, eq=False)
class NodeMeasure:
    """Where a model looked. Each channel is non-negative and sums to 1 over the nodes."""

    name: str  # "Attention"
    about: str  # a sentence for the page
    channels: tuple[str, ...]  # "Layer 1 · a", ...
    values: Array  # (N, channels)
    is_attention: bool


@dataclass(frozen=True, eq=False)
class RoutingRound:
    """The couplings of one round. Each row sums to 1."""

    to_voting: Array | None  # (C, P): node channels to graph capsules; None for a model with one routing
    to_classes: Array  # (P, K)


@dataclass(frozen=True, eq=False)
class Precedents:
    """The S training graphs that a model compares a graph with."""

    graphs: Array  # (S,): positions in the dataset
    similarities: Array  # (S,), from 0 to 1
    parts: Array  # (S, K), signed: what each adds to the scores


@dataclass(frozen=True, eq=False)
class Trace:
    """A model's work on one graph. `contributions.sum(0) + remainder` equals `lengths`."""

    lengths: Array  # (K,)
    class_capsules: Array  # (K, d)
    measure: NodeMeasure
    contributions: Array  # (N, K), signed
    remainder: Array  # (K,): the share of capsules that saw only padding, and any offset
    contributions_about: str  # a sentence on how exact the split over nodes is
    voting_channels: tuple[str, ...]
    voting_contributions: Array  # (P, K), signed; sums to the capsules' part of `lengths`
    feeds: Array  # (N, P), non-negative: how strongly each node feeds each voting channel
    rounds: tuple[RoutingRound, ...]
    seen: Array  # (N,) bool: False for nodes that never reached the model
    patches: Array | None = None  # (w, k) node indices, -1 for padding; None for a model without patches
    precedents: Precedents | None = None  # None for a model that keeps no training graphs


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """What the decoder makes of a class capsule."""

    about: str
    names: tuple[str, ...]
    values: Array  # (len(names),)


class CapsuleModel(Model, Protocol):
    """A model that explains itself. `silenced` lists voting channels whose capsules are set to zero."""

    @property
    def known_labels(self) -> frozenset[str]:
        """The node labels of the training graphs."""

    def capsules(self, graphs: Sequence[Graph], silenced: Collection[int] = ()) -> Capsules: ...

    def trace(self, graph: Graph, silenced: Collection[int] = ()) -> Trace: ...

    def reconstruct(self, capsule: Array, target: int) -> Reconstruction | None:
        """Decode `capsule` (d,) as that of class `target`; None for a model trained without a decoder."""


@runtime_checkable
class BatchingModel(Protocol):
    """A capsule model that finds contributions quicker for many graphs than by tracing each."""

    def contributions_at_once(self, graphs: Sequence[Graph]) -> list[Array]: ...


def contributions_of(model: CapsuleModel, graphs: Sequence[Graph]) -> list[Array]:
    """Those of each graph's trace."""
    if isinstance(model, BatchingModel):
        return model.contributions_at_once(graphs)
    return [model.trace(graph).contributions for graph in graphs]


@runtime_checkable
class AttendingModel(Protocol):
    """A capsule model whose node measure is attention, which it can be made to withhold."""

    def attend(self, graphs: Sequence[Graph], kept: float = 1.0) -> tuple[Array, list[Array]]:
        """Scores (B, K) with attention zeroed outside the top share `kept` of nodes, and each graph's attention."""
