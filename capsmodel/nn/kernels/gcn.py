"""The kernel of `capsmodel.nn.ops.gcn_layers`."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated, simd
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.propagate import Links, add_neighbours, add_to_neighbours
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store


@kernel("void(f4[:, :], f4[:, ::1])")
def bias_tanh(x: Array, bias: Array) -> None:
    """`x = tanh(x + bias)`, for a bias of one row."""
    whole = x.shape[1] // LANES * LANES
    for j in range(0, whole, LANES):
        shift = load(bias, 0, j)
        for n in range(len(x)):
            decayed = simd.exp(splat(-2) * simd.maximum(splat(-20), load(x, n, j) + shift))
            store(x, n, j, (splat(1) - decayed) / (splat(1) + decayed))
    for j in range(whole, x.shape[1]):
        for n in range(len(x)):
            x[n, j] = np.tanh(x[n, j] + bias[0, j])


@kernel("void(f4[:, :], f4[:, :], f4[:, ::1])")
def through_tanh(gradient: Array, output: Array, d_bias: Array) -> None:
    """Turn the gradient of `bias_tanh`'s output into that of its input, and add up the bias's."""
    whole = output.shape[1] // LANES * LANES
    for j in range(0, whole, LANES):
        total = load(d_bias, 0, j)
        for n in range(len(output)):
            inner = load(gradient, n, j) * (splat(1) - load(output, n, j) * load(output, n, j))
            store(gradient, n, j, inner)
            total += inner
        store(d_bias, 0, j, total)
    for j in range(whole, output.shape[1]):
        for n in range(len(output)):
            gradient[n, j] *= 1 - output[n, j] ** 2
            d_bias[0, j] += gradient[n, j]


@kernel()
def _layer(out: Array, x: Array, weight: Array, bias: Array, links: Links) -> None:
    mixed = np.zeros(out.shape, np.float32)
    add_product(mixed, x, weight.T.copy())
    add_neighbours(out, mixed, *links)
    bias_tanh(out, bias[None])


@kernel()
def _through_layer(d_x: Array, d_out: Array, out: Array, x: Array, weight: Array, links: Links) -> tuple[Array, Array]:
    """Adds to `d_x`, and returns the gradients of the weight and the bias."""
    d_mixed, d_weight = np.zeros(out.shape, np.float32), np.zeros(weight.shape, np.float32)
    d_bias = np.zeros((1, len(weight)), np.float32)
    through_tanh(d_out, out, d_bias)
    add_to_neighbours(d_mixed, d_out, *links)
    add_product(d_weight, d_mixed.T, x)
    add_product(d_x, d_mixed, weight)
    return d_weight, d_bias[0]


def gcn_layers(x: Array, *parameters: Array, links: Links) -> Differentiated:
    """The `parameters` are each layer's weight and bias, in turn."""
    weights, biases = parameters[::2], parameters[1::2]
    width = len(biases[0])
    out = np.zeros((len(x), len(weights) * width), np.float32)
    states = [x, *(out[:, start : start + width] for start in range(0, out.shape[1], width))]
    for layer, weight in enumerate(weights):
        _layer(states[layer + 1], states[layer], weight, biases[layer], links)

    def backward(gradient: Array) -> list[Array]:
        d_out = gradient.copy()
        d_states = [np.zeros_like(x), *(d_out[:, at : at + width] for at in range(0, d_out.shape[1], width))]
        d_parameters: list[Array] = []
        for layer in reversed(range(len(weights))):
            d_x, d_own = d_states[layer : layer + 2]
            d_parameters[:0] = _through_layer(d_x, d_own, states[layer + 1], states[layer], weights[layer], links)
        return [d_states[0], *d_parameters]

    return out, backward
