"""The CapsGNN network.

Axes: N nodes, B graphs, C node channels, P graph capsules, K outputs, d capsule width.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.models.capsgnn.subtrees import Known, SubtreeEmbedding
from capsmodel.nn import ops
from capsmodel.nn.attention import Attention, Gate, UniformAttention, spreads, strongest
from capsmodel.nn.batch import Columns, GraphBatch
from capsmodel.nn.encoders import EncoderShape, GCNEncoder, ResidualEncoder
from capsmodel.nn.routing import Routing
from capsmodel.training.heads import Head
from capsmodel.training.loop import Classifier
from capsmodel.training.readouts import readout_for
from capsmodel.training.trace import KEPT_SHARE

POSITION_WIDTH = 2
DECODER_WIDTH = 128
REHEARSALS = 0.25  # the share of steps that must do with the most attended nodes alone


@dataclass(frozen=True)
class Parts:
    """The replaceable modules. Without an `encoder`, the settings choose one."""

    encoder: Callable[[EncoderShape], nn.Module] | None = None
    attention: type[Attention] = Attention
    routing: type[Routing] = Routing

    # A plugin's subclass may spell out its constructor, so both are called by position, with the unused `engine`.
    def attend(self, channels: int, width: int, hidden: int) -> Attention:
        return self.attention(channels, width, hidden, "auto")

    def route(self, channels: int, parents: int, widths: tuple[int, int], rounds: int, position: int = 0) -> Routing:
        return self.routing(channels, parents, *widths, rounds, "auto", position)


def shares(weights: Tensor, ptr: Tensor) -> Tensor:
    """Weights (N, C) rescaled to sum to 1 over each graph."""
    return ops.softmax_by_graph(weights.clamp(1e-30).log(), ptr)


@dataclass(frozen=True, eq=False)
class Activations:
    node_capsules: Tensor  # (N, C, d)
    weights: Tensor  # (N, C): the softmax times the gate
    gates: Tensor | None  # (N, 1)
    priors: Tensor | None  # (N, P)
    scale: Tensor  # (N, C): the weights times the size factor
    graph_capsules: Tensor  # (B, P, d)
    class_capsules: Tensor  # (B, K, d)
    ptr: Tensor  # (B + 1,)

    @property
    def attention(self) -> Tensor:
        """(N, C); each channel sums to 1 over a graph."""
        return self.weights if self.gates is None else shares(self.weights, self.ptr)


class Encoding(Classifier):
    """What CapsGNN and its scalar twin share: the way from a batch to node capsules."""

    def __init__(self, columns: Columns, settings: CapsGNNSettings, parts: Parts, known: Known | None) -> None:
        super().__init__()
        self.columns, self.settings = columns, settings
        inputs = Columns(labels=1, degrees=0, extras=0, edges=columns.edges) if settings.same_input else columns
        shape = EncoderShape(
            inputs, settings.layers, settings.channels, settings.node_width, settings.hidden, settings.dropout
        )
        self.encoder = (parts.encoder or (GCNEncoder if settings.encoder == "gcn" else ResidualEncoder))(shape)
        self.subtrees: nn.Module | None = None
        if known and len(known.keys) and not settings.same_input:
            self.subtrees = SubtreeEmbedding(known, settings.channels * settings.node_width, settings.subtree_dropout)

    def encode(self, batch: GraphBatch) -> Tensor:
        """(N, C, d). A node's subtrees add the same to its capsules of every layer."""
        settings, nodes = self.settings, batch.num_nodes
        capsules: Tensor = self.encoder(replace(batch, x=batch.x.new_ones(nodes, 1)) if settings.same_input else batch)
        if self.subtrees:
            added = self.subtrees(batch)[:, None]
            capsules = (capsules.reshape(nodes, settings.layers, -1) + added).view(capsules.shape)
        for _ in range(settings.smoothing):
            capsules = ops.propagate(capsules.flatten(1), batch, ops.MEAN).view(capsules.shape)
        return capsules


class CapsGNN(Encoding):
    """Node capsules, scaled by attention, are routed to graph capsules, and those to one capsule an output."""

    usual_size: Tensor

    def __init__(
        self,
        columns: Columns,
        outputs: int,
        settings: CapsGNNSettings,
        parts: Parts,
        head: Head,
        known: Known | None = None,
    ) -> None:
        super().__init__(columns, settings, parts, known)
        channels, width, parents = settings.node_channels, settings.node_width, settings.graph_capsules
        rounds = settings.rounds if settings.routing else 1
        position = POSITION_WIDTH if settings.coordinates else 0

        hidden = max(2, channels * width // 16)
        self.attention = parts.attend(channels, width, hidden) if settings.attention else UniformAttention()
        self.size_power = nn.Parameter(torch.full((channels,), 0.5)) if settings.size_aware else None
        self.register_buffer("usual_size", torch.ones(()))
        self.to_graph = parts.route(channels, parents, (width, settings.graph_width), rounds, position)
        self.to_class = parts.route(parents, outputs, (settings.graph_width + position, settings.graph_width), rounds)
        self.gate = Gate(channels * width) if settings.attention and settings.gate_share < 1 else None
        self.priors = None
        if settings.priors and settings.routing and parts.routing is Routing:
            self.priors = nn.Linear(channels * width, parents, bias=False)
            nn.init.normal_(self.priors.weight, std=0.09)
        self.readout = readout_for(head, outputs, settings.graph_width)
        self.decoder: Any = None
        if settings.reconstruction and self.readout.one_is_true:
            self.decoder = nn.Sequential(
                nn.Linear(settings.graph_width, DECODER_WIDTH),
                nn.ReLU(),
                nn.Linear(DECODER_WIDTH, columns.counted),
                nn.Sigmoid(),
            )

    def forward(self, batch: Any, silenced: Collection[int] = (), kept: float = 1.0) -> Activations:
        """Takes a `GraphBatch` or a torch-geometric `Batch`.

        The `silenced` graph capsules are set to zero, and so is attention outside the top share `kept` of nodes.
        """
        if not isinstance(batch, GraphBatch):
            batch = GraphBatch.from_pyg(batch)
        node_capsules = self.encode(batch)
        weights = self.attention(node_capsules, batch)
        gates = self.gate(node_capsules) if self.gate else None
        scale = weights = weights if gates is None else weights * gates
        priors = 2 * self.priors(node_capsules.flatten(1)) if self.priors else None
        if self.size_power is not None:
            logs = (batch.sizes / self.usual_size).log().repeat_interleave(batch.sizes, output_size=batch.num_nodes)
            scale = weights * torch.outer(logs, self.size_power).exp()
        if kept < 1:
            scale = scale * strongest(shares(weights, batch.ptr).mean(dim=1), batch, kept)[:, None]
        graph_capsules = self.to_graph(node_capsules, batch.ptr, scale, priors)
        if silenced:
            graph_capsules = graph_capsules.index_fill(1, batch.ptr.new_tensor(list(silenced)), 0)
        return Activations(
            node_capsules, weights, gates, priors, scale, graph_capsules, self.to_class(graph_capsules), batch.ptr
        )

    @torch.no_grad()
    def calibrate(self, batch: GraphBatch) -> None:
        """Scale both routings so that these training graphs start with capsules of a useful length."""
        self.usual_size.copy_(batch.sizes.float().median())
        start = self(batch)
        self.to_class.calibrate(
            self.to_graph.calibrate(start.node_capsules * start.scale[..., None], batch.ptr, priors=start.priors)
        )

    def scores(self, batch: Any) -> Tensor:
        return self.readout(self(batch).class_capsules)

    def losses(self, batch: Any, targets: Tensor) -> tuple[Tensor, Tensor]:
        narrowing = self.training and self.settings.attention and self.settings.spread < 1
        rehearsing = narrowing and self.progress > 0.3 and torch.rand(()) < REHEARSALS
        found = self(batch, kept=KEPT_SHARE if rehearsing else 1.0)
        capsules = found.class_capsules
        if self.decoder is None:
            losses = self.readout.losses(capsules, targets)
        else:
            first, _, second, _ = self.decoder
            decoder, weight = (
                ops.Decoder(first.weight, first.bias, second.weight, second.bias),
                self.settings.reconstruction_weight,
            )
            losses = ops.capsule_loss(capsules, targets, batch.x, batch.ptr, decoder, weight)
        if found.gates is not None:
            opened = ops.sum_by_graph(found.gates[:, 0], found.ptr) / found.ptr.diff()
            losses = losses + 2 * self._penalty(opened, self.settings.gate_share)
        if narrowing:
            losses = losses + self._penalty(spreads(found.attention, found.ptr).mean(), self.settings.spread)
        return losses, self.readout(capsules.detach())

    def _penalty(self, share: Tensor, limit: float) -> Tensor:
        """For exceeding a limit that comes down from 1 between a tenth and a half of training."""
        ramp = min(max((self.progress - 0.1) / 0.4, 0), 1)
        return (share - (1 - ramp * (1 - limit))).relu().square()
