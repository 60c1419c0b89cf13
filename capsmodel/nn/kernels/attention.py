"""Node attention as one step of autograd. `capsmodel.nn.attention.Attention` defines it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.kernels import simd
from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.gcn import bias_tanh, through_tanh
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store


@kernel()
def _softmax_over_nodes(logits: Array, ptr: Array) -> None:
    for graph in range(len(ptr) - 1):
        nodes = range(ptr[graph], ptr[graph + 1])
        for c in range(0, logits.shape[1], LANES):
            top, total = load(logits, ptr[graph], c), splat(0)
            for n in nodes:
                top = simd.maximum(top, load(logits, n, c))
            for n in nodes:
                store(logits, n, c, simd.exp(load(logits, n, c) - top))
                total += load(logits, n, c)
            share = splat(1) / total
            for n in nodes:
                store(logits, n, c, load(logits, n, c) * share)


@kernel()
def _through_softmax(gradient: Array, attention: Array, ptr: Array) -> None:
    for graph in range(len(ptr) - 1):
        nodes = range(ptr[graph], ptr[graph + 1])
        for c in range(0, attention.shape[1], LANES):
            mean = splat(0)
            for n in nodes:
                mean += load(gradient, n, c) * load(attention, n, c)
            for n in nodes:
                store(gradient, n, c, (load(gradient, n, c) - mean) * load(attention, n, c))


def _whole_vectors(matrix: Array, rows: int | None = None) -> Array:
    """A copy with zero columns added up to a multiple of the vector length, and zero rows up to `rows`."""
    padded = np.zeros((rows or len(matrix), -(-matrix.shape[1] // LANES) * LANES), dtype=np.float32)
    padded[: len(matrix), : matrix.shape[1]] = matrix
    return padded


class Attend(torch.autograd.Function):
    """x (N, F), the hidden layer's weight (H, F) and bias (H,), and the last weight (C, H) to attention (N, C)."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, first: Tensor, bias: Tensor, second: Tensor, ptr: Tensor) -> Tensor:
        inputs, inward = array(x), _whole_vectors(array(first).T)
        outward = _whole_vectors(array(second).T, rows=inward.shape[1])
        hidden = np.zeros((len(x), len(outward)), dtype=np.float32)
        attention = np.zeros((len(x), outward.shape[1]), dtype=np.float32)
        add_product(hidden, inputs, inward)
        bias_tanh(hidden, _whole_vectors(array(bias)[None]))
        add_product(attention, hidden, outward)
        _softmax_over_nodes(attention, ptr.numpy())
        ctx.kept = inputs, array(first), outward, hidden, attention, ptr.numpy()
        return torch.from_numpy(attention[:, : len(second)].copy())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, first, outward, hidden, attention, ptr = ctx.kept
        d_logits, d_hidden, d_inputs = _whole_vectors(gradient.numpy()), np.zeros_like(hidden), np.zeros_like(inputs)
        d_first, d_bias, d_outward = np.zeros_like(first), np.zeros_like(hidden[:1]), np.zeros_like(outward)
        _through_softmax(d_logits, attention, ptr)
        add_product(d_outward, hidden.T, d_logits)
        add_product(d_hidden, d_logits, outward.T.copy())
        through_tanh(d_hidden, hidden, d_bias)
        units = len(first)
        add_product(d_first, d_hidden[:, :units].T, inputs)
        add_product(d_inputs, d_hidden[:, :units], first)
        d_second = d_outward[:units, : gradient.shape[1]].T.copy()
        return *map(torch.from_numpy, (d_inputs, d_first, d_bias[0, :units], d_second)), None
