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
from capsmodel.nn.kernels.rows import add_row_dots, scale_rows, softmax_rows
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store

_UNIFORM, _LOGITS, _ZEROS = range(3)  # the rows of `start`: first couplings, first logits, and zeros
_GHOST = -1e30  # a ghost parent's logit


@kernel(allocates=False)
def _four(first: int, last: int) -> tuple[Any, ...]:
    """Four indices to work on at once, the last repeated where they run out. Unsigned ones need no sign check."""
    return (
        np.uint64(first),
        np.uint64(min(first + 1, last)),
        np.uint64(min(first + 2, last)),
        np.uint64(min(first + 3, last)),
    )


@kernel(allocates=False)
def _fill(out: Array, patterns: Array, pattern: int) -> None:
    for p in range(0, out.shape[1], LANES):
        value = load(patterns, pattern, p)
        for row in range(len(out)):
            store(out, row, p, value)


@kernel(allocates=False)
def _pull_back(out: Array, weight: Array, parents: Array) -> None:
    """`out[ci, p] = Σ_o weight[ci, o, p] · parents[o, p]`: the parents as the children see them."""
    lanes = parents.shape[1]
    for ci in range(len(weight)):
        for p in range(0, lanes, LANES):
            total = splat(0)
            for o in range(len(parents)):
                total += load(weight, ci, o * lanes + p) * load(parents, o, p)
            store(out, ci, p, total)


@kernel(allocates=False)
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


@kernel(allocates=False)
def _meet(logits: Array, children: Array, seen: Array, start: Array) -> None:
    """`logits[cn, p] = Σ_i children[cn, i] · seen[ci, p]`."""
    width = children.shape[1]
    nodes = len(children) * width // len(seen)
    for p in range(0, logits.shape[1], LANES):
        for channel in range(len(seen) // width):
            last = (channel + 1) * nodes - 1
            for row in range(channel * nodes, last + 1, 4):
                a, b, c, d = _four(row, last)
                w = x = y = z = load(start, _LOGITS, p)
                for i in range(np.uint64(width)):
                    value = load(seen, channel * width + np.int64(i), p)
                    w, x = w + splat(children[a, i]) * value, x + splat(children[b, i]) * value
                    y, z = y + splat(children[c, i]) * value, z + splat(children[d, i]) * value
                store(logits, a, p, w), store(logits, b, p, x), store(logits, c, p, y), store(logits, d, p, z)


@kernel(allocates=False)
def _pool(pooled: Array, children: Array, couplings: Array) -> None:
    """`pooled[ci, p] = Σ_n children[cn, i] · couplings[cn, p]`."""
    width = children.shape[1]
    nodes = len(children) * width // len(pooled)
    for p in range(0, pooled.shape[1], LANES):
        for channel in range(len(pooled) // width):
            for i in range(0, width, 4):
                a, b, c, d = _four(i, width - 1)
                w = x = y = z = splat(0)
                for row in range(np.uint64(channel * nodes), np.uint64((channel + 1) * nodes)):
                    value = load(couplings, row, p)
                    w, x = w + splat(children[row, a]) * value, x + splat(children[row, b]) * value
                    y, z = y + splat(children[row, c]) * value, z + splat(children[row, d]) * value
                at = np.uint64(channel * width)
                store(pooled, at + a, p, w), store(pooled, at + b, p, x)
                store(pooled, at + c, p, y), store(pooled, at + d, p, z)


@kernel(allocates=False)
def _dots(left: Array, right: Array, p: int) -> Any:
    total = splat(0)
    for o in range(len(left)):
        total += load(left, o, p) * load(right, o, p)
    return total


@kernel(allocates=False)
def _forward(inputs: tuple[Array, ...], rounds: int, start: Array, out: tuple[Array, ...]) -> None:
    children, scale, ptr, weight = inputs
    parents, agreed, seen, scratch, sums, pooled, couplings = out
    channels = children.shape[1]
    lanes = start.shape[1]
    for graph in range(len(ptr) - 1):
        first, nodes = ptr[graph], ptr[graph + 1] - ptr[graph]
        scaled = scratch[: channels * nodes]
        for c in range(channels):
            rows = slice(first, first + nodes)
            scale_rows(scaled[c * nodes : (c + 1) * nodes], children[rows, c], scale[rows, c])
        own = couplings[first * channels : (first + nodes) * channels]  # channel by channel
        pool, total, parent = pooled[graph], sums[graph], parents[graph]
        _fill(agreed, start, _ZEROS)
        for done in range(rounds):
            if done:
                _pull_back(seen, weight, agreed)
                _meet(own, scaled, seen, start)
                softmax_rows(own)
            else:
                _fill(own, start, _UNIFORM)
            _pool(pool, scaled, own)
            _push_forward(total, weight, pool)
            for p in range(0, lanes, LANES):
                square = _dots(total, total, p)
                shrink = simd.sqrt(square) / (splat(1) + square)
                for o in range(len(total)):
                    store(parent, o, p, load(total, o, p) * shrink)
                    store(agreed, o, p, load(agreed, o, p) + load(parent, o, p))


@kernel(allocates=False)
def _backward(inputs: tuple[Array, ...], kept: tuple[Array, ...], gradients: tuple[Array, ...]) -> None:
    children, scale, ptr, weight = inputs
    d_parents, sums, pooled, couplings = kept
    d_children, d_scale, d_weight, d_sums, d_pooled, turned = gradients
    _, channels, width = children.shape
    lanes = couplings.shape[1]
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
            add_row_dots(d_scale[first : first + nodes, c], d_scaled, children[first : first + nodes, c])
            scale_rows(d_scaled, d_scaled, scale[first : first + nodes, c])


class Route(torch.autograd.Function):
    """children (N, C, d), scale (N, C), weight (C, P, d, e), ptr (B + 1,) to parents (B, P, e)."""

    @staticmethod
    def forward(ctx: Any, children: Tensor, scale: Tensor, weight: Tensor, ptr: Tensor, rounds: int) -> Tensor:
        channels, count, width, out_width = weight.shape
        graphs, lanes = len(ptr) - 1, -(-count // LANES) * LANES
        padded = np.zeros((channels, width, out_width, lanes), dtype=np.float32)
        padded[..., :count] = weight.detach().numpy().transpose(0, 2, 3, 1)
        start = np.zeros((3, lanes), dtype=np.float32)
        start[_UNIFORM, :count], start[_LOGITS, count:] = 1 / count, _GHOST
        parents, sums = np.empty((2, graphs, out_width, lanes), dtype=np.float32)
        pooled = np.empty((graphs, channels * width, lanes), dtype=np.float32)
        couplings = np.empty((len(children) * channels, lanes), dtype=np.float32)
        ctx.inputs = (array(children), array(scale), ptr.numpy(), padded.reshape(channels * width, -1))
        ctx.kept, ctx.padded_shape = (sums, pooled, couplings), padded.shape
        scaled = np.empty((channels * np.diff(ptr.numpy()).max(), width), dtype=np.float32)
        _forward(ctx.inputs, rounds, start, (parents, sums[0].copy(), pooled[0].copy(), scaled, *ctx.kept))
        return torch.from_numpy(parents[..., :count].transpose(0, 2, 1).copy())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        children, scale, _, weight = ctx.inputs
        count, d_parents = gradient.shape[1], np.zeros_like(ctx.kept[0])
        d_parents[..., :count] = gradient.numpy().transpose(0, 2, 1)
        d_children, d_scale, d_weight = np.zeros_like(children), np.zeros_like(scale), np.zeros_like(weight)
        scratch = ctx.kept[0][0].copy(), ctx.kept[1][0].copy(), ctx.kept[1][0].T.copy()
        _backward(ctx.inputs, (d_parents, *ctx.kept), (d_children, d_scale, d_weight, *scratch))
        d_weight = d_weight.reshape(ctx.padded_shape)[..., :count].transpose(0, 3, 1, 2).copy()
        return torch.from_numpy(d_children), torch.from_numpy(d_scale), torch.from_numpy(d_weight), None, None
