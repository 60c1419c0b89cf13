"""Weighted sums over each node's neighbours. The plain version is `capsmodel.nn.propagate`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.batch import GraphBatch
from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store


@kernel("void(f4[:, :], f4[:, :], i8[::1], i4[::1], f4[::1], f4[::1])")
def add_neighbours(out: Array, x: Array, row_ptr: Array, neighbours: Array, outer: Array, inner: Array) -> None:
    """`out[n] += outer[n] · Σ inner[m] · x[m]`, over n itself and its neighbours m."""
    width = x.shape[1]
    for n in range(len(out)):
        ends = range(np.uint64(row_ptr[n]), np.uint64(row_ptr[n + 1]))
        j = 0
        while j + 2 * LANES <= width:
            low, high = splat(inner[n]) * load(x, n, j), splat(inner[n]) * load(x, n, j + LANES)
            for end in ends:
                m = np.uint64(neighbours[end])
                low += splat(inner[m]) * load(x, m, j)
                high += splat(inner[m]) * load(x, m, j + LANES)
            store(out, n, j, load(out, n, j) + splat(outer[n]) * low)
            store(out, n, j + LANES, load(out, n, j + LANES) + splat(outer[n]) * high)
            j += 2 * LANES
        for last in range(j, width):
            total = inner[n] * x[n, last]
            for end in ends:
                total += inner[neighbours[end]] * x[neighbours[end], last]
            out[n, last] += outer[n] * total


class Neighbourhoods:
    """The matrix D^-a (A + I) D^-b of a batch, where D counts the self loop and (a, b) are `powers`."""

    def __init__(self, batch: GraphBatch, powers: tuple[float, float]) -> None:
        row_ptr, neighbours = batch.row_ptr.numpy(), batch.neighbours.numpy()
        counts = (row_ptr[1:] - row_ptr[:-1] + 1).astype(np.float32)
        outer = counts ** -powers[0]
        inner = outer if powers[0] == powers[1] else counts ** -powers[1]
        self.links = row_ptr, neighbours, outer, inner  # the last arguments of `add_neighbours`
        self.transposed = row_ptr, neighbours, inner, outer

    def add(self, out: Array, x: Array) -> None:
        add_neighbours(out, x, *self.links)

    def add_transposed(self, out: Array, x: Array) -> None:
        add_neighbours(out, x, *self.transposed)


class Propagate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, neighbourhoods: Neighbourhoods) -> Tensor:
        ctx.neighbourhoods, out = neighbourhoods, np.zeros(x.shape, dtype=np.float32)
        neighbourhoods.add(out, array(x))
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        out = np.zeros(gradient.shape, dtype=np.float32)
        ctx.neighbourhoods.add_transposed(out, array(gradient))
        return torch.from_numpy(out), None
