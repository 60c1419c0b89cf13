"""Graph networks with scalar neurons. Each takes the width of a node's input and the number of classes.

Axes: N nodes, B graphs, F input columns, d hidden width, K classes.
"""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch_geometric.nn import BatchNorm, RGCNConv, SortAggregation
from torch_geometric.utils import to_dense_batch

from capsmodel.baselines import settings as s
from capsmodel.nn.batch import GraphBatch
from capsmodel.nn.propagate import MEAN, SUM, SYMMETRIC, propagate
from capsmodel.nn.routing import sum_by_graph
from capsmodel.training.loop import Classifier


def _norm(width: int) -> nn.Module:
    return BatchNorm(width, allow_single_element=True)


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), _norm(outputs), nn.ReLU())


def _head(inputs: int, classes: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Dropout(dropout), nn.Linear(128, classes))


def _widths(inputs: int, settings: s.LayerSettings) -> list[tuple[int, int]]:
    return list(pairwise([inputs, *[settings.width] * settings.layers]))


class Gcn(Classifier):
    """x ↦ ReLU(D^-½ (A + I) D^-½ x W) (Kipf and Welling 2017). Every layer's sum over the nodes is read out."""

    powers, depth = SYMMETRIC, 1

    def __init__(self, inputs: int, classes: int, settings: s.LayerSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(_dense(before, after), *(_dense(after, after) for _ in range(self.depth - 1)))
            for before, after in _widths(inputs, settings)
        )
        pooled = settings.layers * settings.width
        self.head = nn.Sequential(_norm(pooled), _head(pooled, classes, settings.dropout))

    def forward(self, batch: GraphBatch) -> Tensor:
        x, sums = batch.x, []
        for layer in self.layers:
            x = layer(propagate(x, batch, self.powers))
            sums.append(sum_by_graph(x, batch.ptr))
        return self.head(torch.cat(sums, dim=1))


class Gin(Gcn):
    """x ↦ MLP((A + I) x): GIN-0 (Xu et al. 2019)."""

    powers, depth = SUM, 2


class Dgcnn(Classifier):
    """x ↦ tanh(D⁻¹ (A + I) x W), then a 1-D CNN on the nodes that the last channel ranks first (Zhang et al. 2018)."""

    def __init__(self, inputs: int, classes: int, settings: s.LayerSettings, kept_nodes: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in [*_widths(inputs, settings), (settings.width, 1)])
        self.sort = SortAggregation(kept_nodes)
        self.per_node = nn.Linear(settings.layers * settings.width + 1, 16)
        self.along = nn.Sequential(nn.ReLU(), nn.MaxPool1d(2), nn.Conv1d(16, 32, 5), nn.ReLU(), nn.Flatten())
        self.head = _head(32 * (kept_nodes // 2 - 4), classes, settings.dropout)

    def forward(self, batch: GraphBatch) -> Tensor:
        x, states = batch.x, []
        for layer in self.layers:
            states.append(x := propagate(layer(x), batch, MEAN).tanh())
        ranked = self.sort(torch.cat(states, dim=1), batch.batch, dim_size=batch.num_graphs)
        return self.head(self.along(self.per_node(ranked.unflatten(1, (self.sort.k, -1))).mT))


class Dcnn(Classifier):
    """tanh(W ⊙ the mean over nodes of P^j x) for j hops of diffusion, then one layer (Atwood and Towsley 2016)."""

    def __init__(self, inputs: int, classes: int, settings: s.DiffusionSettings) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(settings.hops + 1, inputs))
        self.head = nn.Linear(self.weights.numel(), classes)

    def forward(self, batch: GraphBatch) -> Tensor:
        diffused = [batch.x]
        while len(diffused) < len(self.weights):
            diffused.append(propagate(diffused[-1], batch, MEAN))
        means = sum_by_graph(torch.stack(diffused, dim=1), batch.ptr) / batch.sizes[:, None, None]
        return self.head((self.weights * means).tanh().flatten(1))


class GcapsCnn(Classifier):
    """Layers that read several moments of each neighbourhood, pooled by their covariance (Verma and Zhang 2018)."""

    POOLED = 16

    def __init__(self, inputs: int, classes: int, settings: s.MomentSettings) -> None:
        super().__init__()
        width, self.moments = settings.width, settings.moments
        self.embed = nn.Linear(inputs, width)
        self.layers = nn.ModuleList(_dense((self.moments + 1) * width, width) for _ in range(settings.layers))
        self.narrow = _dense(settings.layers * width, self.POOLED)
        pooled = self.POOLED**2 + settings.layers * width
        self.head = nn.Sequential(_norm(pooled), _head(pooled, classes, settings.dropout))

    def forward(self, batch: GraphBatch) -> Tensor:
        x, states = self.embed(batch.x), []
        for layer in self.layers:
            bounded = x.tanh()  # powers of powers would overflow
            powers = torch.cat([bounded**order for order in range(1, self.moments + 1)], dim=1)
            states.append(x := layer(torch.cat([x, propagate(powers, batch, SUM)], dim=1)))
        joined, sizes = torch.cat(states, dim=1), batch.sizes[:, None]
        narrow = self.narrow(joined)
        centred, _ = to_dense_batch(narrow - (sum_by_graph(narrow, batch.ptr) / sizes)[batch.batch], batch.batch)
        covariance = (centred.mT @ centred).flatten(1) / sizes
        return self.head(torch.cat([covariance, sum_by_graph(joined, batch.ptr)], dim=1))


@dataclass(frozen=True, eq=False)
class Extended:
    """A batch with one more table of indices."""

    graphs: GraphBatch
    table: Tensor

    def to(self, device: torch.device) -> "Extended":
        return Extended(self.graphs.to(device), self.table.to(device))


class Ecc(Classifier):
    """The mean over a neighbourhood of Θ(edge label) x (Simonovsky and Komodakis 2017), then over the graph.

    Labels are categories, so the filter network comes down to a matrix per label, and one for the self loop.
    `table` is (3, 2E): source, target and label.
    """

    def __init__(self, inputs: int, classes: int, settings: s.LayerSettings, edge_labels: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            RGCNConv(*pair, edge_labels, aggr="add", bias=False) for pair in _widths(inputs, settings)
        )
        self.norms = nn.ModuleList(_norm(settings.width) for _ in self.layers)
        self.head = _head(settings.width, classes, settings.dropout)

    def forward(self, batch: Extended) -> Tensor:
        graphs, x = batch.graphs, batch.graphs.x
        for layer, norm in zip(self.layers, self.norms, strict=True):
            x = norm(layer(x, batch.table[:2], batch.table[2]) / (graphs.degrees[:, None] + 1)).relu()
        return self.head(sum_by_graph(x, graphs.ptr) / graphs.sizes[:, None])


class Pscn(Classifier):
    """16 filters on each patch, then 8 along ten patches (Niepert et al. 2016). `table` is (B, w, k) nodes, or -1."""

    def __init__(self, inputs: int, classes: int, settings: s.PscnSettings, patches: int) -> None:
        super().__init__()
        self.per_patch = nn.Linear(settings.patch_size * inputs, 16)
        self.along = nn.Sequential(nn.ReLU(), nn.Conv1d(16, 8, 10), nn.ReLU(), nn.Flatten())
        self.head = _head(8 * (patches - 9), classes, settings.dropout)

    def forward(self, batch: Extended) -> Tensor:
        fields = nn.functional.pad(batch.graphs.x, (0, 0, 0, 1))[batch.table]  # -1 takes the added row of zeros
        return self.head(self.along(self.per_patch(fields.flatten(2)).mT))
