"""The CapsGNN network.

Axes: N nodes, B graphs, C node channels, P graph capsules, K classes, d capsule width.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.nn.attention import Attention, UniformAttention
from capsmodel.nn.batch import Columns, GraphBatch
from capsmodel.nn.encoders import EncoderShape, GCNEncoder, ResidualEncoder
from capsmodel.nn.kernels.losses import CapsuleLoss
from capsmodel.nn.losses import histogram_loss, margin_loss
from capsmodel.nn.propagate import MEAN, propagate, propagate_plainly
from capsmodel.nn.routing import Routing, sum_by_graph
from capsmodel.training.loop import Classifier

POSITION_WIDTH = 2
DECODER_WIDTH = 128


@dataclass(frozen=True)
class Parts:
    """The replaceable modules. Without an `encoder`, the settings choose one."""

    encoder: Callable[[EncoderShape], nn.Module] | None = None
    attention: type[Attention] = Attention
    routing: type[Routing] = Routing


@dataclass(frozen=True, eq=False)
class Activations:
    node_capsules: Tensor  # (N, C, d)
    attention: Tensor  # (N, C)
    scale: Tensor  # (N, C): attention times the size factor
    graph_capsules: Tensor  # (B, P, d)
    class_capsules: Tensor  # (B, K, d)

    @property
    def lengths(self) -> Tensor:
        return torch.linalg.vector_norm(self.class_capsules, dim=-1)


def build_encoder(columns: Columns, settings: CapsGNNSettings, parts: Parts, compiled: bool) -> nn.Module:
    """The encoder to give to `encode`."""
    inputs = Columns(labels=1, degrees=0, extras=0) if settings.same_input else columns
    shape = EncoderShape(
        inputs, settings.layers, settings.channels, settings.node_width, settings.hidden, settings.dropout, compiled
    )
    return (parts.encoder or (GCNEncoder if settings.encoder == "gcn" else ResidualEncoder))(shape)


def encode(encoder: nn.Module, batch: GraphBatch, settings: CapsGNNSettings, compiled: bool) -> Tensor:
    """Node capsules (N, C, d)."""
    capsules: Tensor = encoder(replace(batch, x=batch.x.new_ones(len(batch.x), 1)) if settings.same_input else batch)
    average = propagate if compiled else propagate_plainly
    for _ in range(settings.smoothing):
        capsules = average(capsules.flatten(1), batch, MEAN).view(capsules.shape)
    return capsules


class CapsGNN(Classifier):
    """Node capsules, scaled by attention, are routed to graph capsules, and those to one capsule a class."""

    usual_size: Tensor

    def __init__(self, columns: Columns, classes: int, settings: CapsGNNSettings, parts: Parts, compiled: bool) -> None:
        super().__init__()
        self.columns, self.settings, self.compiled = columns, settings, compiled
        channels, width, parents = settings.node_channels, settings.node_width, settings.graph_capsules
        rounds, engine = settings.rounds if settings.routing else 1, settings.engine
        position = POSITION_WIDTH if settings.coordinates else 0

        self.encoder = build_encoder(columns, settings, parts, compiled)
        hidden = max(2, channels * width // 16)
        self.attention = parts.attention(channels, width, hidden, engine) if settings.attention else UniformAttention()
        self.size_power = nn.Parameter(torch.full((channels,), 0.5)) if settings.size_aware else None
        self.register_buffer("usual_size", torch.ones(()))
        self.to_graph = parts.routing(channels, parents, width, settings.graph_width, rounds, engine, position)
        self.to_class = parts.routing(
            parents, classes, settings.graph_width + position, settings.graph_width, rounds, engine
        )
        self.decoder = None
        if settings.reconstruction:
            self.decoder = nn.Sequential(
                nn.Linear(settings.graph_width, DECODER_WIDTH),
                nn.ReLU(),
                nn.Linear(DECODER_WIDTH, columns.counted),
                nn.Sigmoid(),
            )
        self._decoder_weights = list(self.decoder.parameters()) if self.decoder else []

    def forward(self, batch: Any, silenced: Collection[int] = ()) -> Activations:
        """Takes a `GraphBatch` or a torch-geometric `Batch`. The `silenced` graph capsules are set to zero."""
        if not isinstance(batch, GraphBatch):
            batch = GraphBatch.from_pyg(batch)
        node_capsules = encode(self.encoder, batch, self.settings, self.compiled)
        scale = attention = self.attention(node_capsules, batch)
        if self.size_power is not None:
            factors = (batch.sizes / self.usual_size)[:, None] ** self.size_power
            scale = attention * factors.index_select(0, batch.batch)
        graph_capsules = self.to_graph(node_capsules, batch.ptr, scale)
        if silenced:
            graph_capsules = graph_capsules.index_fill(1, batch.ptr.new_tensor(list(silenced)), 0)
        return Activations(node_capsules, attention, scale, graph_capsules, self.to_class(graph_capsules))

    @torch.no_grad()
    def calibrate(self, batch: GraphBatch) -> None:
        """Scale both routings so that these training graphs start with capsules of a useful length."""
        self.usual_size.copy_(batch.sizes.float().median())
        start = self(batch)
        self.to_class.calibrate(self.to_graph.calibrate(start.node_capsules * start.scale[..., None], batch.ptr))

    def scores(self, batch: Any) -> Tensor:
        return self(batch).lengths

    def losses(self, batch: Any, targets: Tensor) -> tuple[Tensor, Tensor]:
        capsules = self(batch).class_capsules
        weight = self.settings.reconstruction_weight
        if self.compiled:
            return CapsuleLoss.apply(capsules, targets, batch.x, batch.ptr, weight, *self._decoder_weights)
        lengths = torch.linalg.vector_norm(capsules, dim=-1)
        loss = margin_loss(lengths, targets)
        if self.decoder is None:
            return loss, lengths
        counts = sum_by_graph(batch.x[:, : self.columns.counted], batch.ptr)
        error = histogram_loss(self.decoder(capsules[torch.arange(len(targets)), targets]), counts)
        return loss + weight * error, lengths
