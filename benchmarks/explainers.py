"""The rivals of contributions: GNNExplainer and integrated gradients, on the same trained CapsGNN."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.nn import SimpleConv

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.models.capsgnn.trained import TrainedCapsGNN
from capsmodel.nn import ops
from capsmodel.nn.batch import Columns, GraphBatch

PATH_STEPS = 50
# Chosen on validation graphs of Motifs and Words. At GNNExplainer's defaults the penalty on a mask's size is too weak
# to switch edges off, and that on its entropy keeps its random start, so an edge mask ranks no better than chance.
TUNED: dict[str, Any] = {"lr": 0.05, "edge_size": 0.05, "edge_ent": 0.0, "node_feat_size": 3.0, "node_feat_ent": 0.0}


class _Fading(nn.Module):
    """Subtree vectors that fade with their node's one-hot degree. Otherwise no rival would see them."""

    def __init__(self, subtrees: nn.Module, columns: Columns) -> None:
        super().__init__()
        self.subtrees, self.degrees = subtrees, slice(columns.labels, columns.counted)

    def forward(self, batch: GraphBatch) -> Tensor:
        return self.subtrees(batch) * batch.x[:, self.degrees].sum(dim=1, keepdim=True)


def _differentiable(model: TrainedCapsGNN) -> Any:
    """A copy whose gradients go through the couplings too, as they do not in training."""
    network = deepcopy(model.network).requires_grad_(False)
    network.to_graph.full_gradients = network.to_class.full_gradients = True
    network.subtrees = network.subtrees and _Fading(network.subtrees, network.columns)
    return network


class _MaskedEncoder(nn.Module):
    """A residual encoder and its smoothing, in which every message is multiplied by its edge's mask m.

    A message is multiplied by 1 + e G already, and (1 + e G) m = 1 + [m e, m − 1] [G; 1].
    """

    def __init__(self, encoder: Any, smoothing: int) -> None:
        super().__init__()
        self.encoder, self.smoothing = encoder, smoothing
        for layer in encoder.layers:
            ones = torch.ones(1, encoder.shape.hidden)
            layer.gates = nn.Parameter(ones if layer.gates is None else torch.cat([layer.gates, ones]), False)

    def forward(self, batch: GraphBatch) -> Tensor:
        capsules: Tensor = self.encoder(batch)
        mask_only = torch.eye(batch.edge_columns)[:, -1:].expand(-1, capsules[0].numel())
        for _ in range(self.smoothing):
            capsules = ops.propagate(capsules.flatten(1), batch, ops.MEAN, mask_only).view(capsules.shape)
        return capsules


class Masked(nn.Module):
    """The model on one graph, as torch-geometric's explainers call it. It gives log probabilities."""

    def __init__(self, model: TrainedCapsGNN, graph: Graph) -> None:
        super().__init__()
        self.network, self.batch = _differentiable(model), model.inputs([graph]).batch(np.arange(1))
        self.network.encoder = _MaskedEncoder(self.network.encoder, self.network.settings.smoothing)
        self.network.settings = self.network.settings.model_copy(update={"smoothing": 0})
        self.reader = SimpleConv()

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        """An edge mask is set on torch-geometric's layers only, so a layer of loops, one an edge, reads it out."""
        edges, features = edge_index.shape[1], self.batch.edge_attr
        mask = self.reader(torch.ones(edges, 1), torch.arange(edges).expand(2, -1))
        edge_attr = mask - 1 if features is None else torch.cat([mask * features, mask - 1], dim=1)
        lengths = self.network.scores(replace(self.batch, x=x, edge_attr=edge_attr))
        return (lengths / lengths.sum()).log()


def gnn_explainer(model: TrainedCapsGNN, graph: Graph, target: int, *, on_edges: bool, **settings: float) -> Array:
    """`settings` are GNNExplainer's. An edge mask gives a node the largest weight among its edges."""
    masked = Masked(model, graph)
    masks = {"edge_mask_type": "object"} if on_edges else {"node_mask_type": "object"}
    config = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "log_probs"}
    explainer = Explainer(masked, GNNExplainer(**settings), "phenomenon", config, **masks)
    found = explainer(masked.batch.x, masked.batch.edge_index, target=torch.tensor([target]))
    if not on_edges:
        return found.node_mask[:, 0].numpy()
    ends, weights = masked.batch.edge_index.flatten(), found.edge_mask.repeat(2)
    return torch.zeros(graph.num_nodes).scatter_reduce(0, ends, weights, "amax").numpy()


def integrated_gradients(model: TrainedCapsGNN, graph: Graph, target: int, steps: int = PATH_STEPS) -> Array:
    """Of the class's length less the others' mean, from inputs of zero on the same edges (Sundararajan et al. 2017)."""
    batch = model.inputs([graph]).batch(np.zeros(steps, dtype=np.int64))
    along = ((torch.arange(steps) + 0.5) / steps)[batch.batch, None]
    x = (along * batch.x).requires_grad_()
    lengths = _differentiable(model).scores(replace(batch, x=x))
    others = (lengths.sum(dim=1) - lengths[:, target]) / (lengths.shape[1] - 1)
    (gradient,) = torch.autograd.grad((lengths[:, target] - others).sum(), x)
    return (gradient * batch.x).sum(dim=1).view(steps, -1).mean(dim=0).numpy()
