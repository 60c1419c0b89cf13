"""The kernel of `capsmodel.nn.ops.route`: all rounds in one call, and their gradient in another.

Pooled children are (P, B, C · d'), where d' is the children's width rounded up to whole vectors. They meet parents of
width e through matrix products. `couplings` has the steps between nodes and pools.
"""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated
from capsmodel.nn.kernels.couplings import (
    pool_by_agreement,
    pool_by_priors,
    pool_evenly,
    scale_children,
    through_priors,
    unpool,
)
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.simd import LANES, kernel


@kernel(allocates=False)
def _products(out: Array, left: Array, right: Array) -> None:
    """`out = left @ right`, parent by parent."""
    out.fill(0)
    for p in range(len(out)):
        add_product(out[p], left[p], right[p])


@kernel(allocates=False)
def _squash(parents: Array, agreed: Array, sums: Array) -> None:
    for p in range(len(sums)):
        for graph in range(sums.shape[1]):
            square = np.float32(0)
            for o in range(sums.shape[2]):
                square += sums[p, graph, o] ** 2
            shrink = np.sqrt(square) / (np.float32(1) + square)
            for o in range(sums.shape[2]):
                parents[graph, p, o] = sums[p, graph, o] * shrink
                agreed[p, graph, o] += parents[graph, p, o]


@kernel(allocates=False)
def _through_squash(d_sums: Array, d_parents: Array, sums: Array) -> None:
    for p in range(len(sums)):
        for graph in range(sums.shape[1]):
            square = along = np.float32(0)
            for o in range(sums.shape[2]):
                square += sums[p, graph, o] ** 2
                along += sums[p, graph, o] * d_parents[graph, p, o]
            length, room = np.sqrt(square), np.float32(1) + square
            along *= (np.float32(1) - square) / (room * room * max(length, np.float32(1e-20)))
            for o in range(sums.shape[2]):
                d_sums[p, graph, o] = d_parents[graph, p, o] * (length / room) + sums[p, graph, o] * along


@kernel()
def _forward(inputs: tuple[Array, ...], gain: float, rounds: int) -> tuple[Array, ...]:
    children, scale, ptr, weight, priors = inputs
    channels, count, given_width, out_width = weight.shape
    graphs, width, starts = len(ptr) - 1, -(-given_width // LANES) * LANES, np.zeros_like(ptr)
    for graph in range(graphs):
        starts[graph + 1] = starts[graph] - (ptr[graph] - ptr[graph + 1]) // LANES * LANES * count * channels
    joined = channels * width
    onward, back = np.zeros((count, joined, out_width), np.float32), np.zeros((count, out_width, joined), np.float32)
    for c in range(channels):
        for p in range(count):
            for i in range(given_width):
                ci = np.uint64(c * width + i)
                for o in range(out_width):
                    onward[p, ci, o] = back[p, o, ci] = np.float32(gain) * weight[c, p, i, o]
    rows = np.zeros((len(children) + LANES, joined), np.float32)  # the last graph's last vector reaches past its end
    scale_children(rows, children, scale)
    couplings, parents = np.empty(starts[-1], np.float32), np.empty((graphs, count, out_width), np.float32)
    pooled, seen = np.empty((count, graphs, joined), np.float32), np.empty((count, graphs, joined), np.float32)
    sums, agreed = np.empty((count, graphs, out_width), np.float32), np.zeros((count, graphs, out_width), np.float32)
    for done in range(rounds):
        if done or rounds == 1:  # the last round's couplings are needed whole
            _products(seen, agreed, back)
            pool_by_agreement(pooled, seen, rows, priors, channels, (couplings, starts, ptr))
        elif len(priors):
            pool_by_priors(pooled, rows, priors, (couplings, starts, ptr))
        else:
            pool_evenly(pooled, rows, ptr)
        _products(sums, pooled, onward)
        _squash(parents, agreed, sums)
    return parents, sums, pooled, couplings, back, starts, rows


@kernel()
def _backward(d_parents: Array, inputs: tuple[Array, ...], gain: float, kept: tuple[Array, ...]) -> tuple[Array, ...]:
    children, scale, ptr, weight, priors = inputs
    sums, pooled, couplings, back, starts, rows = kept
    channels, count, given_width, out_width = weight.shape
    width = back.shape[2] // channels
    d_sums, d_pooled, d_back = np.empty_like(sums), np.empty_like(pooled), np.zeros_like(back)
    d_children, d_scale, d_weight = np.zeros_like(children), np.zeros_like(scale), np.empty_like(weight)
    _through_squash(d_sums, d_parents, sums)
    _products(d_pooled, d_sums, back)
    unpool(d_children, d_scale, d_pooled, children, scale, (couplings, starts, ptr))
    d_priors = np.zeros_like(priors)
    if len(priors):
        through_priors(d_priors, d_pooled, rows, channels, (couplings, starts, ptr))
    for p in range(count):
        add_product(d_back[p], d_sums[p].T, pooled[p])
        for c in range(channels):
            for i in range(given_width):
                for o in range(out_width):
                    d_weight[c, p, i, o] = np.float32(gain) * d_back[p, o, np.uint64(c * width + i)]
    return d_children, d_scale, d_weight, d_priors[:, : len(children)].T


def route(
    children: Array, scale: Array, weight: Array, *priors: Array, ptr: Array, gain: float, rounds: int
) -> Differentiated:
    """There may be one array of `priors`, (N, P)."""
    along_lanes = np.zeros((weight.shape[1] * len(priors), len(children) + LANES), np.float32)
    for each in priors:
        along_lanes[:, :-LANES] = each.T
    inputs = children, scale, ptr, weight, along_lanes
    parents, *kept = _forward(inputs, gain, rounds)
    return parents, lambda d_parents: _backward(d_parents, inputs, gain, tuple(kept))[: 3 + len(priors)]
