"""From a batch's node inputs to primary capsules: `channels` of them from each of `layers` layers."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from capsmodel.nn import ops
from capsmodel.nn.batch import Columns, GraphBatch

EMBEDDING = 8


@dataclass(frozen=True)
class EncoderShape:
    """What an encoder is built from. It returns capsules (N, layers × channels, width)."""

    inputs: Columns
    layers: int
    channels: int
    width: int
    hidden: int
    dropout: float
    compiled: bool = True  # unused, since ops choose; plugins may read it


def _embed(x: Tensor, tables: list[Tensor], dropout: float) -> Tensor:
    """Dropout takes a node's whole embedding from a table."""
    size = x.shape[0], len(tables)
    if not dropout:
        return ops.embed(x, tables, x.new_ones(size))
    return ops.embed(x, tables, x.new_empty(size).uniform_().ge_(dropout).div_(1 - dropout))


class _GCNLayer(nn.Module):
    """GCNConv's parameters, by its names."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.lin = nn.Linear(inputs, outputs, bias=False)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def weights(self) -> ops.GCNWeights:
        return ops.GCNWeights(self.lin.weight, self.bias)


class GCNEncoder(nn.Module):
    """The paper's: embeddings of label and degree, then z ← tanh(Â z W + b), each layer's z cut into capsules."""

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.shape, columns = shape, shape.inputs
        parts = [size for size in (columns.labels, columns.degrees, columns.extras) if size]
        spreads = [1.0] * (len(parts) - 1) + [columns.extras**-0.5 if columns.extras else 1.0]
        self.embeddings = nn.ParameterList(
            spread * torch.randn(size, EMBEDDING) for size, spread in zip(parts, spreads, strict=True)
        )
        widths = [EMBEDDING * len(parts)] + [shape.channels * shape.width] * shape.layers
        layers = list(map(_GCNLayer, widths, widths[1:]))
        self.layers: Any = nn.ModuleList(layers)
        for layer in layers:
            nn.init.orthogonal_(layer.lin.weight, gain=1.4)

    def embed(self, x: Tensor) -> Tensor:
        return _embed(x, list(self.embeddings.parameters(recurse=False)), self.training * self.shape.dropout)

    def forward(self, batch: GraphBatch) -> Tensor:
        joined = ops.gcn_layers(self.embed(batch.x), batch, [layer.weights() for layer in self.layers])
        return joined.view(batch.num_nodes, -1, self.shape.width)


class _ResidualLayer(nn.Module):
    def __init__(self, hidden: int, outputs: int, edge_columns: int) -> None:
        super().__init__()
        self.mix = nn.Linear(2 * hidden, hidden, bias=False)
        self.norm: Any = nn.BatchNorm1d(hidden)
        self.update = nn.Linear(hidden, hidden, bias=False)
        self.project = nn.Linear(hidden, outputs)
        self.gates = nn.Parameter(torch.randn(edge_columns, hidden) * edge_columns**-0.5) if edge_columns else None

    def weights(self) -> ops.ResidualWeights:
        norm, project = self.norm, self.project
        return ops.ResidualWeights(
            *(norm.running_mean, norm.running_var, self.mix.weight, norm.weight, norm.bias),
            *(self.update.weight, project.weight, project.bias, self.gates),
        )


class ResidualEncoder(nn.Module):
    """x ← x + relu(norm([x, Â x] U)) V on a wide state, of which each layer projects its capsules, tanh(x W + b).

    Where edges have features e, each layer multiplies an edge's message by 1 + e G.
    """

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Parameter(torch.randn(shape.inputs.total, shape.hidden) * (4 + shape.inputs.extras) ** -0.5)
        self.layers: Any = nn.ModuleList(
            _ResidualLayer(shape.hidden, shape.channels * shape.width, shape.inputs.edges) for _ in range(shape.layers)
        )

    def forward(self, batch: GraphBatch) -> Tensor:
        x = _embed(batch.x, [self.embedding], self.training * self.shape.dropout)
        joined = ops.residual_layers(x, batch, [layer.weights() for layer in self.layers], self.training)
        return joined.view(batch.num_nodes, -1, self.shape.width)
