"""From a batch's node inputs to primary capsules: `channels` of them from each of `layers` layers.

Encoders built with `compiled=False` use torch-geometric's layers and have the same weights, by the same names.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from capsmodel.nn.batch import Columns, GraphBatch
from capsmodel.nn.kernels.embedding import Embed
from capsmodel.nn.kernels.gcn import GCNStack
from capsmodel.nn.kernels.propagate import Neighbourhoods
from capsmodel.nn.kernels.residual import ResidualStack
from capsmodel.nn.propagate import SYMMETRIC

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
    compiled: bool


def embed(x: Tensor, tables: Sequence[Tensor], shape: EncoderShape, training: bool) -> Tensor:
    """Each table's share of the input columns times that table, joined. Dropout takes whole products."""
    kept = x.new_ones(len(x), len(tables))
    if training and shape.dropout:
        kept = torch.rand_like(kept).ge_(shape.dropout).div_(1 - shape.dropout)
    if shape.compiled and not x.requires_grad:
        return Embed.apply(x, kept, *tables)
    parts = x.split([len(table) for table in tables], dim=1)
    return torch.cat([kept[:, [at]] * (parts[at] @ table) for at, table in enumerate(tables)], dim=1)


class _GCNWeights(nn.Module):
    """GCNConv's parameters, without the seconds that importing torch-geometric takes."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.lin = nn.Linear(inputs, outputs, bias=False)
        self.bias = nn.Parameter(torch.zeros(outputs))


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
        if shape.compiled:
            layer = _GCNWeights
        else:
            from torch_geometric.nn import GCNConv as layer  # type: ignore[no-redef]  # noqa: N813
        widths = [EMBEDDING * len(parts)] + [shape.channels * shape.width] * shape.layers
        self.layers = nn.ModuleList(map(layer, widths, widths[1:]))
        for name, parameter in self.layers.named_parameters():
            if name.endswith("weight"):
                nn.init.orthogonal_(parameter, gain=1.4)
        # Listed once, since looking parameters up through modules takes as long as a layer does.
        self._tables = list(self.embeddings)
        self._weights = [layer.get_parameter(name) for layer in self.layers for name in ("lin.weight", "bias")]

    def forward(self, batch: GraphBatch) -> Tensor:
        x = embed(batch.x, self._tables, self.shape, self.training)
        if self.shape.compiled:
            joined = GCNStack.apply(x, Neighbourhoods(batch, SYMMETRIC), *self._weights)
        else:
            joined = torch.cat([x := layer(x, batch.edge_index).tanh() for layer in self.layers], dim=1)
        return joined.view(len(joined), -1, self.shape.width)


class _ResidualLayer(nn.Module):
    def __init__(self, hidden: int, outputs: int) -> None:
        super().__init__()
        self.mix = nn.Linear(2 * hidden, hidden, bias=False)
        self.norm = nn.BatchNorm1d(hidden)
        self.update = nn.Linear(hidden, hidden, bias=False)
        self.project = nn.Linear(hidden, outputs)

    def weights(self) -> tuple[Tensor, ...]:
        norm, project = self.norm, self.project
        return self.mix.weight, norm.weight, norm.bias, self.update.weight, project.weight, project.bias

    def forward(self, x: Tensor, gathered: Tensor, from_batch: bool) -> tuple[Tensor, Tensor]:
        norm, mixed = self.norm, self.mix(torch.cat([x, gathered], dim=1))
        mixed = nn.functional.batch_norm(mixed, norm.running_mean, norm.running_var, norm.weight, norm.bias, from_batch)
        x = x + self.update(mixed.relu())
        return x, self.project(x).tanh()


class ResidualEncoder(nn.Module):
    """x ← x + relu(norm([x, Â x] U)) V on a wide state, of which each layer projects its capsules, tanh(x W + b)."""

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Parameter(torch.randn(shape.inputs.total, shape.hidden) * (4 + shape.inputs.extras) ** -0.5)
        self.layers = nn.ModuleList(
            _ResidualLayer(shape.hidden, shape.channels * shape.width) for _ in range(shape.layers)
        )
        self._layers = [layer for layer in self.layers if isinstance(layer, _ResidualLayer)]
        self._weights = [weight for layer in self._layers for weight in layer.weights()]
        self._norms = [layer.norm for layer in self._layers]
        if not shape.compiled:
            from torch_geometric.nn import SimpleConv

            self.gather = SimpleConv(aggr="sum", combine_root="sum")

    def forward(self, batch: GraphBatch) -> Tensor:
        x = embed(batch.x, [self.embedding], self.shape, self.training)
        from_batch = self.training and len(x) > 1  # one node has no spread
        if self.shape.compiled:
            joined = ResidualStack.apply(x, Neighbourhoods(batch, SYMMETRIC), self._norms, from_batch, *self._weights)
        else:
            scale, capsules = (batch.degrees + 1.0).rsqrt()[:, None], []
            for layer in self._layers:
                x, projected = layer(x, scale * self.gather(scale * x, batch.edge_index), from_batch)
                capsules.append(projected)
            joined = torch.cat(capsules, dim=1)
        return joined.view(len(joined), -1, self.shape.width)
