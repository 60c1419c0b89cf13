"""Whole stacks of message-passing layers. One step of autograd for each layer would cost as much as a small layer.

Axes: N nodes, L layers, H the state's width, W a layer's outputs, D the edges' columns. Â is D^-½ (A + I) D^-½.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import batch_norm, linear

from capsmodel.nn.batch import GraphBatch
from capsmodel.nn.checks import check_shape
from capsmodel.nn.kernels import gcn, residual
from capsmodel.nn.ops.dispatch import kernels_take, run
from capsmodel.nn.ops.propagation import SYMMETRIC, neighbourhoods, propagate


class GCNWeights(NamedTuple):
    weight: Tensor  # (W, inputs)
    bias: Tensor  # (W,)


def gcn_layers(x: Tensor, batch: GraphBatch, layers: Sequence[GCNWeights]) -> Tensor:
    """x ← tanh(Â x weightᵀ + bias), layer by layer: (N, F) to every layer's x, (N, L · W)."""
    _, inputs = check_shape("x", x, batch.num_nodes, None)
    (width,) = check_shape("A bias", layers[0].bias, None)
    for layer in layers:
        inputs, _ = check_shape("A weight", layer.weight, width, inputs)
        check_shape("A bias", layer.bias, width)
    weights = [tensor for layer in layers for tensor in layer]
    if kernels_take(x, *weights) and (around := neighbourhoods(batch, SYMMETRIC, gated=False)):
        return run(gcn.gcn_layers, x, *weights, links=around.links)
    return torch.cat(
        [x := (propagate(linear(x, weight), batch, SYMMETRIC) + bias).tanh() for weight, bias in layers], 1
    )


class ResidualWeights(NamedTuple):
    mean: Tensor  # (H,): the batch norm's running statistics, updated in training
    variance: Tensor
    mix: Tensor  # (H, 2H)
    norm_weight: Tensor  # (H,)
    norm_bias: Tensor
    update: Tensor  # (H, H)
    project: Tensor  # (W, H)
    bias: Tensor  # (W,)
    gates: Tensor | None = None  # (D, H), as in `propagate`; all layers have them, or none


def residual_layers(x: Tensor, batch: GraphBatch, layers: Sequence[ResidualWeights], training: bool) -> Tensor:
    """x ← x + relu(norm([x, Â x] mixᵀ)) updateᵀ: (N, H) to every layer's tanh(x projectᵀ + bias), (N, L · W)."""
    nodes, hidden = check_shape("x", x, batch.num_nodes, None)
    (width,) = check_shape("A bias", layers[0].bias, None)
    gated, from_batch = layers[0].gates is not None, training and nodes > 1  # one node has no spread
    row = (hidden,)
    shapes = row, row, (hidden, 2 * hidden), row, row, (hidden, hidden), (width, hidden), (width,)
    for layer in layers:
        if (layer.gates is not None) != gated:
            raise ValueError("All layers must have gates, or none.")
        for name, tensor, shape in zip(layer._fields, layer, (*shapes, (batch.edge_columns, hidden)), strict=True):
            if tensor is not None:
                check_shape(name, tensor, *shape)

    weights = [tensor for layer in layers for tensor in layer[2:] if tensor is not None]
    statistics = [tensor for layer in layers for tensor in (layer.mean, layer.variance)]
    if kernels_take(x, *weights, *statistics) and (around := neighbourhoods(batch, SYMMETRIC, gated)):
        running = [(layer.mean.numpy(), layer.variance.numpy()) for layer in layers]
        return run(residual.residual_layers, x, *weights, running=running, from_batch=from_batch, neighbourhoods=around)

    outputs = []
    for layer in layers:
        mixed = linear(torch.cat([x, propagate(x, batch, SYMMETRIC, layer.gates)], dim=1), layer.mix)
        norm_weight = layer.norm_weight.contiguous()  # the gradient of `batch_norm` ignores its stride
        normed = batch_norm(mixed, layer.mean, layer.variance, norm_weight, layer.norm_bias, from_batch)
        x = x + linear(normed.relu(), layer.update)
        outputs.append(linear(x, layer.project, layer.bias).tanh())
    return torch.cat(outputs, dim=1)
