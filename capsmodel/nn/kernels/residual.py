"""The residual encoder's layers as one step of autograd. `capsmodel.nn.encoders.ResidualEncoder` defines them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from capsmodel.arrays import Array
from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.gcn import bias_tanh, through_tanh
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.propagate import Neighbourhoods
from capsmodel.nn.kernels.simd import kernel

PARAMETERS = 6  # a layer's: mixing weight, norm weight and bias, update weight, projection weight and bias


@kernel()
def _moments(x: Array, mean: Array, variance: Array) -> None:
    for n in range(len(x)):
        for j in range(len(mean)):
            mean[j] += x[n, j]
    for j in range(len(mean)):
        mean[j] /= len(x)
    for n in range(len(x)):
        for j in range(len(mean)):
            variance[j] += (x[n, j] - mean[j]) * (x[n, j] - mean[j])
    for j in range(len(mean)):
        variance[j] /= len(x)


@kernel()
def _normalise(x: Array, mean: Array, inverse: Array, weight: Array, bias: Array, active: Array) -> None:
    """Standardise `x` in place, and write relu(weight · x + bias) to `active`."""
    for n in range(len(x)):
        for j in range(len(mean)):
            x[n, j] = (x[n, j] - mean[j]) * inverse[j]
        for j in range(len(mean)):
            active[n, j] = max(x[n, j] * weight[j] + bias[j], np.float32(0))


@kernel()
def _through_norm(gradient: Array, x: Array, active: Array, scale: Array, share: float, d_affine: Array) -> None:
    """Undo `_normalise` for a gradient, in place. `share` is 1 / N if the moments came from `x`, else 0."""
    d_weight, d_bias = d_affine[0], d_affine[1]
    for n in range(len(x)):
        for j in range(len(scale)):
            gradient[n, j] *= np.float32(active[n, j] > 0)
        for j in range(len(scale)):
            d_weight[j] += gradient[n, j] * x[n, j]
            d_bias[j] += gradient[n, j]
    for n in range(len(x)):
        for j in range(len(scale)):
            gradient[n, j] = scale[j] * (gradient[n, j] - np.float32(share) * (d_bias[j] + x[n, j] * d_weight[j]))


def _statistics(x: Array, norm: nn.BatchNorm1d, from_batch: bool) -> tuple[Array, Array]:
    """The mean and inverse deviation to use, with the running ones updated as `norm` itself would."""
    assert norm.running_mean is not None and norm.running_var is not None and norm.momentum is not None
    mean, variance = running_mean, running_variance = norm.running_mean.numpy(), norm.running_var.numpy()
    if from_batch:
        mean, variance = np.zeros((2, x.shape[1]), dtype=np.float32)
        _moments(x, mean, variance)
        running_mean += norm.momentum * (mean - running_mean)
        running_variance += norm.momentum * (variance * (len(x) / (len(x) - 1)) - running_variance)
    return mean, (variance + norm.eps) ** -0.5


class ResidualStack(torch.autograd.Function):
    """x (N, H) and each layer's PARAMETERS, in turn, to all layers' projections (N, L · W)."""

    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        neighbourhoods: Neighbourhoods,
        norms: Sequence[nn.BatchNorm1d],
        from_batch: bool,
        *parameters: Tensor,
    ) -> Tensor:
        (nodes, hidden), width = x.shape, len(parameters[-1])
        out = np.zeros((nodes, len(norms) * width), dtype=np.float32)
        state, layers = array(x), []
        for layer, norm in enumerate(norms):
            own = [array(each) for each in parameters[layer * PARAMETERS : (layer + 1) * PARAMETERS]]
            mix, weight, bias, update, project, project_bias = own
            gathered, mixed, active = np.zeros((3, nodes, hidden), dtype=np.float32)
            neighbourhoods.add(gathered, state)
            add_product(mixed, state, mix[:, :hidden].T.copy())
            add_product(mixed, gathered, mix[:, hidden:].T.copy())
            mean, inverse = _statistics(mixed, norm, from_batch)
            _normalise(mixed, mean, inverse, weight, bias, active)
            before, state, capsules = state, state.copy(), out[:, layer * width : (layer + 1) * width]
            add_product(state, active, update.T.copy())
            add_product(capsules, state, project.T.copy())
            bias_tanh(capsules, project_bias[None])
            layers.append((mix, weight * inverse, update, project, before, gathered, mixed, active, state, capsules))
        ctx.kept = neighbourhoods, layers, 1 / nodes if from_batch else 0.0
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        neighbourhoods, layers, share = ctx.kept
        d_out, width = gradient.numpy().copy(), gradient.shape[1] // len(layers)
        d_state, d_mixed, d_gathered = np.zeros((3, *layers[0][4].shape), dtype=np.float32)
        hidden = d_state.shape[1]
        d_parameters: list[Array] = []
        for layer in reversed(range(len(layers))):
            mix, scale, update, project, before, gathered, mixed, active, state, capsules = layers[layer]
            d_mix, d_update, d_project = np.zeros_like(mix), np.zeros_like(update), np.zeros_like(project)
            d_affine, d_project_bias = np.zeros((2, hidden), dtype=np.float32), np.zeros((1, width), dtype=np.float32)
            d_capsules = d_out[:, layer * width : (layer + 1) * width]
            through_tanh(d_capsules, capsules, d_project_bias)
            add_product(d_project, d_capsules.T, state)
            add_product(d_state, d_capsules, project)
            add_product(d_update, d_state.T, active)
            d_mixed.fill(0)
            add_product(d_mixed, d_state, update)
            _through_norm(d_mixed, mixed, active, scale, share, d_affine)
            add_product(d_mix[:, :hidden], d_mixed.T, before)
            add_product(d_mix[:, hidden:], d_mixed.T, gathered)
            add_product(d_state, d_mixed, mix[:, :hidden])
            d_gathered.fill(0)
            add_product(d_gathered, d_mixed, mix[:, hidden:])
            neighbourhoods.add_transposed(d_state, d_gathered)
            d_parameters[:0] = d_mix, d_affine[0], d_affine[1], d_update, d_project, d_project_bias[0]
        return torch.from_numpy(d_state), None, None, None, *map(torch.from_numpy, d_parameters)
