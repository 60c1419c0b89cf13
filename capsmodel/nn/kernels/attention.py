"""The kernel of `capsmodel.nn.ops.attend`."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated, simd
from capsmodel.nn.kernels.gcn import bias_tanh, through_tanh
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store


@kernel()
def _softmax_over_nodes(logits: Array, ptr: Array) -> None:
    for graph in range(len(ptr) - 1):
        nodes = range(ptr[graph], ptr[graph + 1])
        for c in range(0, logits.shape[1], LANES):
            top, total = splat(-np.inf), splat(0)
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


@kernel("f4[:, ::1](f4[:, :], i8)")
def _whole_vectors(matrix: Array, rows: int) -> Array:
    """A copy with zero columns added up to a multiple of the vector length, and zero rows up to `rows`."""
    padded = np.zeros((rows, -(-matrix.shape[1] // LANES) * LANES), np.float32)
    for i in range(len(matrix)):
        for j in range(matrix.shape[1]):
            padded[i, j] = matrix[i, j]
    return padded


@kernel()
def _forward(x: Array, first: Array, bias: Array, second: Array, ptr: Array) -> tuple[Array, Array]:
    """The hidden layer and the attention, both in whole vectors."""
    inward = _whole_vectors(first.T, x.shape[1])
    outward = _whole_vectors(second.T, inward.shape[1])
    hidden, attention = np.zeros((len(x), len(outward)), np.float32), np.zeros((len(x), outward.shape[1]), np.float32)
    add_product(hidden, x, inward)
    bias_tanh(hidden, _whole_vectors(bias[None], 1))
    add_product(attention, hidden[:, : len(first)], outward)
    _softmax_over_nodes(attention, ptr)
    return hidden, attention


@kernel()
def _backward(
    gradient: Array, x: Array, first: Array, second: Array, ptr: Array, hidden: Array, attention: Array
) -> tuple[Array, ...]:
    units, d_logits = len(first), _whole_vectors(gradient, len(x))
    d_x, d_first, d_hidden = np.zeros_like(x), np.zeros_like(first), np.zeros_like(hidden)
    d_bias, d_outward = np.zeros((1, hidden.shape[1]), np.float32), np.zeros((units, d_logits.shape[1]), np.float32)
    _through_softmax(d_logits, attention, ptr)
    add_product(d_outward, hidden[:, :units].T, d_logits)
    add_product(d_hidden, d_logits[:, : len(second)], _whole_vectors(second, len(second)))
    through_tanh(d_hidden, hidden, d_bias)
    add_product(d_first, d_hidden[:, :units].T, x)
    add_product(d_x, d_hidden[:, :units], first)
    return d_x, d_first, d_bias[0, :units], d_outward[:, : len(second)].T


def attend(x: Array, first: Array, bias: Array, second: Array, *, ptr: Array) -> Differentiated:
    hidden, attention = _forward(x, first, bias, second, ptr)
    return attention[:, : len(second)].copy(), lambda d_out: _backward(d_out, x, first, second, ptr, hidden, attention)
