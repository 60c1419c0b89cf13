"""The kernel of `capsmodel.nn.ops.residual_layers`."""

from collections.abc import Sequence

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated
from capsmodel.nn.kernels.gcn import bias_tanh, through_tanh
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.propagate import Neighbourhoods
from capsmodel.nn.kernels.simd import kernel

MOMENTUM, EPSILON = 0.1, 1e-5  # of the batch norm: `nn.BatchNorm1d`'s defaults


@kernel("f4[:, ::1](i8, i8)")
def _zeros(rows: int, columns: int) -> Array:
    """Numba's arrays start on a whole vector, and NumPy's do not, which costs a product a tenth of its speed."""
    return np.zeros((rows, columns), np.float32)


@kernel("f4[:, ::1](f4[:, ::1])")
def _copy(matrix: Array) -> Array:
    """Aligned too."""
    out = np.empty_like(matrix)
    for n in range(len(out)):
        for j in range(out.shape[1]):
            out[n, j] = matrix[n, j]
    return out


@kernel("void(f4[:, :], f4[:, :], f4[:, :])")
def _add_linear(out: Array, x: Array, weight: Array) -> None:
    add_product(out, x, weight.T.copy())


@kernel()
def _moments(x: Array, running_mean: Array, running_variance: Array, momentum: float) -> tuple[Array, Array]:
    """Each column's mean and variance. The running ones are updated as `nn.BatchNorm1d` would."""
    mean, variance = np.zeros_like(running_mean), np.zeros_like(running_mean)
    for n in range(len(x)):
        for j in range(len(mean)):
            mean[j] += x[n, j]
    for j in range(len(mean)):
        mean[j] /= len(x)
    for n in range(len(x)):
        for j in range(len(mean)):
            variance[j] += (x[n, j] - mean[j]) * (x[n, j] - mean[j])
    for j in range(len(mean)):
        running_mean[j] += momentum * (mean[j] - running_mean[j])
        running_variance[j] += momentum * (variance[j] / (len(x) - 1) - running_variance[j])
        variance[j] /= len(x)
    return mean, variance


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


def residual_layers(
    x: Array,
    *parameters: Array,
    running: Sequence[tuple[Array, Array]],
    from_batch: bool,
    neighbourhoods: Neighbourhoods,
) -> Differentiated:
    """The `parameters` are each layer's, in turn, and `running` has each layer's mean and variance."""
    (nodes, hidden), each, width = x.shape, len(parameters) // len(running), len(parameters[4])
    out, state, layers = _zeros(nodes, len(running) * width), x, []
    for layer, (mean, variance) in enumerate(running):
        mix, weight, bias, update, project, project_bias, *gates = parameters[layer * each : (layer + 1) * each]
        gathered, mixed, active = (_zeros(nodes, hidden) for _ in range(3))
        neighbourhoods.add(gathered, state, *gates)
        _add_linear(mixed, state, mix[:, :hidden])
        _add_linear(mixed, gathered, mix[:, hidden:])
        if from_batch:
            mean, variance = _moments(mixed, mean, variance, MOMENTUM)
        inverse = (variance + EPSILON) ** -0.5
        _normalise(mixed, mean, inverse, weight, bias, active)
        before, state, capsules = state, _copy(state), out[:, layer * width : (layer + 1) * width]
        _add_linear(state, active, update)
        _add_linear(capsules, state, project)
        bias_tanh(capsules, project_bias[None])
        layers.append((mix, weight * inverse, update, project, gates, before, gathered, mixed, active, state, capsules))

    def backward(gradient: Array) -> list[Array]:
        d_out, share = gradient.copy(), 1 / nodes if from_batch else 0.0
        d_state, d_mixed, d_gathered = (_zeros(nodes, hidden) for _ in range(3))
        d_parameters: list[Array] = []
        for layer in reversed(range(len(layers))):
            mix, scale, update, project, gates, before, gathered, mixed, active, state, capsules = layers[layer]
            d_mix, d_update, d_project = _zeros(*mix.shape), _zeros(*update.shape), _zeros(*project.shape)
            d_affine, d_project_bias = _zeros(2, hidden), _zeros(1, width)
            mix, update = _copy(mix), _copy(update)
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
            d_gates = neighbourhoods.add_gradient(d_state, d_gathered, before, *gates)
            d_parameters[:0] = d_mix, d_affine[0], d_affine[1], d_update, d_project, d_project_bias[0], *d_gates
        return [d_state, *d_parameters]

    return out, backward
