"""A whole stack of GCN layers as one step of autograd. `capsmodel.nn.encoders.GCNEncoder` defines it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.kernels import simd
from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.propagate import Neighbourhoods
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store


@kernel("void(f4[:, :], f4[:, ::1])")
def bias_tanh(x: Array, bias: Array) -> None:
    """`x = tanh(x + bias)`, for a bias of one row."""
    whole = x.shape[1] // LANES * LANES
    for n in range(len(x)):
        for j in range(0, whole, LANES):
            shifted = load(x, n, j) + load(bias, 0, j)
            decayed = simd.exp(splat(-2) * simd.maximum(splat(-20), shifted))
            store(x, n, j, (splat(1) - decayed) / (splat(1) + decayed))
        for j in range(whole, x.shape[1]):
            x[n, j] = np.tanh(x[n, j] + bias[0, j])


@kernel("void(f4[:, :], f4[:, :], f4[:, ::1])")
def through_tanh(gradient: Array, output: Array, d_bias: Array) -> None:
    """Turn the gradient of `bias_tanh`'s output into that of its input, and add up the bias's."""
    whole = output.shape[1] // LANES * LANES
    for n in range(len(output)):
        for j in range(0, whole, LANES):
            inner = load(gradient, n, j) * (splat(1) - load(output, n, j) * load(output, n, j))
            store(gradient, n, j, inner)
            store(d_bias, 0, j, load(d_bias, 0, j) + inner)
        for j in range(whole, output.shape[1]):
            gradient[n, j] *= 1 - output[n, j] ** 2
            d_bias[0, j] += gradient[n, j]


class GCNStack(torch.autograd.Function):
    """x (N, F) and each layer's weight (W, inputs) and bias (W,), in turn, to all layers' outputs (N, L · W)."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, neighbourhoods: Neighbourhoods, *parameters: Tensor) -> Tensor:
        weights, biases = [array(weight) for weight in parameters[::2]], parameters[1::2]
        width = len(weights[0])
        out = np.zeros((len(x), len(weights) * width), dtype=np.float32)
        states = [array(x), *(out[:, start : start + width] for start in range(0, out.shape[1], width))]
        mixed = np.empty((len(x), width), dtype=np.float32)
        for layer, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
            mixed.fill(0)
            add_product(mixed, states[layer], weight.T.copy())
            neighbourhoods.add(states[layer + 1], mixed)
            bias_tanh(states[layer + 1], array(bias)[None])
        ctx.kept = neighbourhoods, weights, states
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        neighbourhoods, weights, states = ctx.kept
        width, d_out = len(weights[0]), gradient.numpy().copy()
        d_states = [np.zeros_like(states[0]), *(d_out[:, at : at + width] for at in range(0, d_out.shape[1], width))]
        d_mixed = np.empty((len(d_out), width), dtype=np.float32)
        d_parameters: list[Array] = []
        for layer, weight in reversed(list(enumerate(weights))):
            d_weight, d_bias = np.zeros_like(weight), np.zeros((1, width), dtype=np.float32)
            through_tanh(d_states[layer + 1], states[layer + 1], d_bias)
            d_mixed.fill(0)
            neighbourhoods.add_transposed(d_mixed, d_states[layer + 1])
            add_product(d_weight, d_mixed.T, states[layer])
            add_product(d_states[layer], d_mixed, weight)
            d_parameters[:0] = d_weight, d_bias[0]
        return torch.from_numpy(d_states[0]), None, *map(torch.from_numpy, d_parameters)
