"""All rounds of dynamic routing in one call, and their gradient in another. `capsmodel.nn.routing` defines them.

Parents lie along the vector lanes, padded with ghosts that no child couples to. Weights are (C · d, e · P') and a
graph's pooled children (C · d, P'), for children of width d, parents of width e and P' parents with ghosts.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.kernels import simd
from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store

_GHOST = -1e30  # a ghost parent's logit


@kernel()
def _softmax_rows(logits: Array) -> None:
    blocks = range(0, logits.shape[1], LANES)
    # Three passes, since a row's steps wait for each other but rows do not.
    for n in range(len(logits)):
        top = load(logits, n, 0)
        for p in blocks:
            top = simd.maximum(top, load(logits, n, p))
        top = simd.largest_lane(top)
        for p in blocks:
            store(logits, n, p, load(logits, n, p) - top)
    for n in range(len(logits)):
        for p in blocks:
            store(logits, n, p, simd.exp(load(logits, n, p)))
    for n in range(len(logits)):
        total = splat(0)
        for p in blocks:
            total += load(logits, n, p)
        share = splat(1) / simd.sum_of_lanes(total)
        for p in blocks:
            store(logits, n, p, load(logits, n, p) * share)


@kernel()
def _pull_back(out: Array, weight: Array, parents: Array) -> None:
    """`out[ci, p] = Σ_o weight[ci, o, p] · parents[o, p]`: the parents as the children see them."""
    lanes = parents.shape[1]
    for ci in range(len(weight)):
        for p in range(0, lanes, LANES):
            total = splat(0)
            for o in range(len(parents)):
                total += load(weight, ci, o * lanes + p) * load(parents, o, p)
            store(out, ci, p, total)


@kernel()
def _push_forward(sums: Array, weight: Array, pooled: Array) -> None:
    """`sums[o, p] = Σ_ci weight[ci, o, p] · pooled[ci, p]`."""
    lanes, last = sums.shape[1], len(sums) - 1
    for p in range(0, lanes, LANES):
        for a in range(0, last + 1, 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            w = x = y = z = splat(0)
            for ci in range(len(weight)):
                value = load(pooled, ci, p)
                w, x = w + load(weight, ci, a * lanes + p) * value, x + load(weight, ci, b * lanes + p) * value
                y, z = y + load(weight, ci, c * lanes + p) * value, z + load(weight, ci, d * lanes + p) * value
            store(sums, a, p, w), store(sums, b, p, x), store(sums, c, p, y), store(sums, d, p, z)


@kernel()
def _dots(left: Array, right: Array, p: int) -> Any:
    total = splat(0)
    for o in range(len(left)):
        total += load(left, o, p) * load(right, o, p)
    return total


@kernel()
def _forward(
    children: Array, scale: Array, ptr: Array, weight: Array, rounds: int, start: Array, out: tuple[Array, ...]
) -> None:
    parents, sums, pooled, couplings = out
    _, channels, width = children.shape
    lanes = start.shape[1]
    agreed, seen = np.empty_like(sums[0]), np.empty_like(pooled[0])
    for graph in range(len(ptr) - 1):
        first, nodes = ptr[graph], ptr[graph + 1] - ptr[graph]
        scaled = np.empty((channels, nodes, width), dtype=np.float32)
        for n in range(nodes):
            for c in range(channels):
                child, factor, target = children[first + n, c], scale[first + n, c], scaled[c, n]
                for i in range(width):
                    target[i] = child[i] * factor
        own = couplings[first * channels : (first + nodes) * channels]  # channel by channel
        pool, total, parent = pooled[graph], sums[graph], parents[graph]
        agreed.fill(0)
        for done in range(rounds):
            if done:
                _pull_back(seen, weight, agreed)
            pool.fill(0)
            for row in range(len(own)):
                for p in range(0, lanes, LANES):
                    store(own, row, p, load(start, min(done, 1), p))
            if done:
                for c in range(channels):
                    add_product(own[c * nodes : (c + 1) * nodes], scaled[c], seen[c * width : (c + 1) * width])
                _softmax_rows(own)
            for c in range(channels):
                add_product(pool[c * width : (c + 1) * width], scaled[c].T, own[c * nodes : (c + 1) * nodes])
            _push_forward(total, weight, pool)
            for p in range(0, lanes, LANES):
                square = _dots(total, total, p)
                shrink = simd.sqrt(square) / (splat(1) + square)
                for o in range(len(total)):
                    store(parent, o, p, load(total, o, p) * shrink)
                    store(agreed, o, p, load(agreed, o, p) + load(parent, o, p))


@kernel()
def _backward(
    children: Array, scale: Array, ptr: Array, weight: Array, kept: tuple[Array, ...], gradients: tuple[Array, ...]
) -> None:
    d_parents, sums, pooled, couplings = kept
    d_children, d_scale, d_weight = gradients
    _, channels, width = children.shape
    lanes = couplings.shape[1]
    d_sums, d_pooled = np.empty_like(sums[0]), np.empty_like(pooled[0])
    turned = np.empty((lanes, channels * width), dtype=np.float32)
    for graph in range(len(ptr) - 1):
        first, nodes = ptr[graph], ptr[graph + 1] - ptr[graph]
        pool, total, d_parent = pooled[graph], sums[graph], d_parents[graph]
        for p in range(0, lanes, LANES):
            square = _dots(total, total, p)
            length, room = simd.sqrt(square), splat(1) + square
            slope = (splat(1) - square) / (room * room * simd.maximum(splat(1e-20), length))
            along, shrink = _dots(total, d_parent, p) * slope, length / room
            for o in range(len(total)):
                store(d_sums, o, p, load(d_parent, o, p) * shrink + load(total, o, p) * along)
        for ci in range(len(weight)):
            for p in range(0, lanes, LANES):
                value = load(pool, ci, p)
                for o in range(len(total)):
                    store(d_weight, ci, o * lanes + p, load(d_weight, ci, o * lanes + p) + value * load(d_sums, o, p))
        _pull_back(d_pooled, weight, d_sums)
        for ci in range(len(weight)):
            for p in range(lanes):
                turned[p, ci] = d_pooled[ci, p]
        for c in range(channels):
            rows = first * channels + c * nodes
            d_scaled = d_children[first : first + nodes, c]
            add_product(d_scaled, couplings[rows : rows + nodes], turned[:, c * width : (c + 1) * width])
        for n in range(first, first + nodes):
            for c in range(channels):
                child, d_child, factor, dot = children[n, c], d_children[n, c], scale[n, c], np.float32(0)
                for i in range(width):
                    dot += d_child[i] * child[i]
                    d_child[i] *= factor
                d_scale[n, c] = dot


class Route(torch.autograd.Function):
    """children (N, C, d), scale (N, C), weight (C, P, d, e), ptr (B + 1,) to parents (B, P, e)."""

    @staticmethod
    def forward(ctx: Any, children: Tensor, scale: Tensor, weight: Tensor, ptr: Tensor, rounds: int) -> Tensor:
        channels, count, width, out_width = weight.shape
        graphs, lanes = len(ptr) - 1, -(-count // LANES) * LANES
        padded = np.zeros((channels, width, out_width, lanes), dtype=np.float32)
        padded[..., :count] = weight.detach().numpy().transpose(0, 2, 3, 1)
        start = np.zeros((2, lanes), dtype=np.float32)  # the first round's couplings, and later rounds' logits
        start[0, :count], start[1, count:] = 1 / count, _GHOST
        parents, sums = np.empty((2, graphs, out_width, lanes), dtype=np.float32)
        pooled = np.empty((graphs, channels * width, lanes), dtype=np.float32)
        couplings = np.empty((len(children) * channels, lanes), dtype=np.float32)
        ctx.inputs = (array(children), array(scale), ptr.numpy(), padded.reshape(channels * width, -1))
        ctx.kept, ctx.padded_shape = (sums, pooled, couplings), padded.shape
        _forward(*ctx.inputs, rounds, start, (parents, *ctx.kept))
        return torch.from_numpy(parents[..., :count].transpose(0, 2, 1).copy())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        children, scale, _, weight = ctx.inputs
        count, d_parents = gradient.shape[1], np.zeros_like(ctx.kept[0])
        d_parents[..., :count] = gradient.numpy().transpose(0, 2, 1)
        d_children, d_scale, d_weight = np.zeros_like(children), np.empty_like(scale), np.zeros_like(weight)
        _backward(*ctx.inputs, (d_parents, *ctx.kept), (d_children, d_scale, d_weight))
        d_weight = d_weight.reshape(ctx.padded_shape)[..., :count].transpose(0, 3, 1, 2).copy()
        return torch.from_numpy(d_children), torch.from_numpy(d_scale), torch.from_numpy(d_weight), None, None
