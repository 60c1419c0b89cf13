"""Graph networks with scalar neurons. Each takes the widths of its input and the number of outputs.

Axes: N nodes, E joined pairs, B graphs, F input columns, D edge columns, d hidden width, K outputs.
"""

from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import BatchNorm, SortAggregation
from torch_geometric.utils import to_dense_batch

from capsmodel.baselines import settings as s
from capsmodel.nn.batch import Columns, GraphBatch
from capsmodel.nn.ops import MEAN, SUM, SYMMETRIC, propagate, sum_by_graph
from capsmodel.training.loop import Classifier

HIDDEN = 128


class Network(Classifier):
    """A representation of each graph, and one linear layer from that to the outputs."""

    output: nn.Linear

    def represent(self, batch: Any) -> Tensor:
        raise NotImplementedError

    def forward(self, batch: Any) -> Tensor:
        return self.output(self.represent(batch))


def _norm(width: int) -> nn.Module:
    return BatchNorm(width, allow_single_element=True)


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), _norm(outputs), nn.ReLU())


def _hidden(inputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Dropout(dropout))


def _widths(inputs: Columns, settings: s.LayerSettings) -> list[tuple[int, int]]:
    return list(pairwise([inputs.total, *[settings.width] * settings.layers]))


class Gcn(Network):
    """x ↦ ReLU(D^-½ (A + I) D^-½ x W) (Kipf and Welling 2017). Every layer's sum over the nodes is read out."""

    powers, depth = SYMMETRIC, 1

    def __init__(self, inputs: Columns, outputs: int, settings: s.LayerSettings) -> None:
        super().__init__()
        widths = _widths(inputs, settings)
        self.layers = nn.ModuleList(
            nn.Sequential(_dense(before, after), *(_dense(after, after) for _ in range(self.depth - 1)))
            for before, after in widths
        )
        # Not zero: graphs that differ only in their edges would start equal, and batch norm would pass no gradient.
        self.gates = nn.ParameterList(
            0.5 * torch.randn(inputs.edges, before) / inputs.edges**0.5 for before, _ in widths if inputs.edges
        )
        pooled = settings.layers * settings.width
        self.hidden = nn.Sequential(_norm(pooled), _hidden(pooled, settings.dropout))
        self.output = nn.Linear(HIDDEN, outputs)

    def represent(self, batch: GraphBatch) -> Tensor:
        x, sums = batch.x, []
        for layer, gates in zip_longest(self.layers, self.gates):
            x = layer(propagate(x, batch, self.powers, gates))
            sums.append(sum_by_graph(x, batch.ptr))
        return self.hidden(torch.cat(sums, dim=1))


class Gin(Gcn):
    """x ↦ MLP((A + I) x): GIN-0 (Xu et al. 2019). An edge with inputs e scales its message by 1 + e G."""

    powers, depth = SUM, 2


class Dgcnn(Network):
    """x ↦ tanh(D⁻¹ (A + I) x W), then a 1-D CNN on the nodes that the last channel ranks first (Zhang et al. 2018).

    Each tanh gets a batch-normalised input. Without that it underfits, in as few epochs as the other networks get.
    """

    def __init__(self, inputs: Columns, outputs: int, settings: s.LayerSettings, kept_nodes: int) -> None:
        super().__init__()
        widths = [*_widths(inputs, settings), (settings.width, 1)]
        self.layers = nn.ModuleList(nn.Linear(*pair, bias=False) for pair in widths)
        self.norms = nn.ModuleList(_norm(after) for _, after in widths)
        self.sort = SortAggregation(kept_nodes)
        self.per_node = nn.Linear(settings.layers * settings.width + 1, 16)
        self.along = nn.Sequential(nn.ReLU(), nn.MaxPool1d(2), nn.Conv1d(16, 32, 5), nn.ReLU(), nn.Flatten())
        self.hidden = _hidden(32 * (kept_nodes // 2 - 4), settings.dropout)
        self.output = nn.Linear(HIDDEN, outputs)

    def represent(self, batch: GraphBatch) -> Tensor:
        x, states = batch.x, []
        for layer, norm in zip(self.layers, self.norms, strict=True):
            states.append(x := norm(propagate(layer(x), batch, MEAN)).tanh())
        ranked = self.sort(torch.cat(states, dim=1), batch.batch, dim_size=batch.num_graphs)
        return self.hidden(self.along(self.per_node(ranked.unflatten(1, (self.sort.k, -1))).mT))


class Dcnn(Network):
    """tanh(W ⊙ the mean over nodes of P^j x) for j hops of diffusion, then one layer (Atwood and Towsley 2016)."""

    def __init__(self, inputs: Columns, outputs: int, settings: s.DiffusionSettings) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(settings.hops + 1, inputs.total))
        self.output = nn.Linear(self.weights.numel(), outputs)

    def represent(self, batch: GraphBatch) -> Tensor:
        diffused = [batch.x]
        while len(diffused) < len(self.weights):
            diffused.append(propagate(diffused[-1], batch, MEAN))
        means = sum_by_graph(torch.stack(diffused, dim=1), batch.ptr) / batch.sizes[:, None, None]
        return (self.weights * means).tanh().flatten(1)


class GcapsCnn(Network):
    """Layers that read several moments of each neighbourhood, pooled by their covariance (Verma and Zhang 2018)."""

    POOLED = 16

    def __init__(self, inputs: Columns, outputs: int, settings: s.MomentSettings) -> None:
        super().__init__()
        width, self.moments = settings.width, settings.moments
        self.embed = nn.Linear(inputs.total, width)
        self.layers = nn.ModuleList(_dense((self.moments + 1) * width, width) for _ in range(settings.layers))
        self.narrow = _dense(settings.layers * width, self.POOLED)
        pooled = self.POOLED**2 + settings.layers * width
        self.hidden = nn.Sequential(_norm(pooled), _hidden(pooled, settings.dropout))
        self.output = nn.Linear(HIDDEN, outputs)

    def represent(self, batch: GraphBatch) -> Tensor:
        x, states = self.embed(batch.x), []
        for layer in self.layers:
            bounded = x.tanh()  # powers of powers would overflow
            powers = torch.cat([bounded**order for order in range(1, self.moments + 1)], dim=1)
            states.append(x := layer(torch.cat([x, propagate(powers, batch, SUM)], dim=1)))
        joined, sizes = torch.cat(states, dim=1), batch.sizes[:, None]
        narrow = self.narrow(joined)
        centred, _ = to_dense_batch(narrow - (sum_by_graph(narrow, batch.ptr) / sizes)[batch.batch], batch.batch)
        covariance = (centred.mT @ centred).flatten(1) / sizes
        return self.hidden(torch.cat([covariance, sum_by_graph(joined, batch.ptr)], dim=1))


class Ecc(Network):
    """The mean over a neighbourhood of Θ(e) x (Simonovsky and Komodakis 2017), then over the graph.

    The filter is affine in the edge's inputs e, which for labels is a matrix per label. The self loop has its own.
    """

    def __init__(self, inputs: Columns, outputs: int, settings: s.LayerSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            _dense((2 + inputs.edges) * before, after) for before, after in _widths(inputs, settings)
        )
        self.hidden = _hidden(settings.width, settings.dropout)
        self.output = nn.Linear(HIDDEN, outputs)

    def represent(self, batch: GraphBatch) -> Tensor:
        x, means = batch.x, _means_by_filter(batch)
        for layer in self.layers:
            x = layer(torch.sparse.mm(means, x).view(len(x), -1))
        return self.hidden(sum_by_graph(x, batch.ptr) / batch.sizes[:, None])


def _means_by_filter(batch: GraphBatch) -> Tensor:
    """Sparse (N × (2 + D), N): for each node, its self loop, its edges, and its edges times each of their inputs."""
    (sources, targets), nodes = batch.edge_index, torch.arange(len(batch.x), device=batch.x.device)
    given = batch.x.new_zeros(len(sources), 0) if batch.edge_attr is None else batch.edge_attr
    factors = nn.functional.pad(given, (1, 0), value=1.0)
    (edge, column), filters = factors.nonzero().T, 1 + factors.shape[1]
    rows = torch.cat([nodes * filters, targets[edge] * filters + 1 + column])
    values = torch.cat([batch.x.new_ones(len(nodes)), factors[edge, column]]) / (batch.degrees + 1)[rows // filters]
    places, shape = torch.stack([rows, torch.cat([nodes, sources[edge]])]), (len(nodes) * filters, len(nodes))
    return torch.sparse_coo_tensor(places, values, shape, check_invariants=False)


@dataclass(frozen=True, eq=False)
class Patched:
    graphs: GraphBatch
    patches: Tensor  # (B, w, k) nodes, or -1

    def to(self, device: torch.device) -> "Patched":
        return Patched(self.graphs.to(device), self.patches.to(device))


class Pscn(Network):
    """16 filters on each patch, then 8 along ten patches (Niepert et al. 2016)."""

    def __init__(self, inputs: Columns, outputs: int, settings: s.PscnSettings, patches: int) -> None:
        super().__init__()
        self.per_patch = nn.Linear(settings.patch_size * inputs.total, 16)
        self.along = nn.Sequential(nn.ReLU(), nn.Conv1d(16, 8, 10), nn.ReLU(), nn.Flatten())
        self.hidden = _hidden(8 * (patches - 9), settings.dropout)
        self.output = nn.Linear(HIDDEN, outputs)

    def represent(self, batch: Patched) -> Tensor:
        fields = nn.functional.pad(batch.graphs.x, (0, 0, 0, 1))[batch.patches]  # -1 takes the added row of zeros
        return self.hidden(self.along(self.per_patch(fields.flatten(2)).mT))
