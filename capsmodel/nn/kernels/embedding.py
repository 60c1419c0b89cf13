"""Embeddings of a node's input, part by part. `capsmodel.nn.encoders.embed` defines them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store


@kernel("void(f4[:, :], f4[:, :], f4[:])", allocates=False)
def _scale_rows(out: Array, rows: Array, factors: Array) -> None:
    """`out = rows * factors[:, None]`."""
    whole = out.shape[1] // LANES * LANES
    for i in range(0, whole, LANES):
        for n in range(len(out)):
            store(out, n, i, load(rows, n, i) * splat(factors[n]))
    for i in range(whole, out.shape[1]):
        for n in range(len(out)):
            out[n, i] = rows[n, i] * factors[n]


class Embed(torch.autograd.Function):
    """x (N, F), a factor per node and part (N, T), and T tables whose rows make up F, to (N, T · width)."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, kept: Tensor, *tables: Tensor) -> Tensor:
        inputs, factors, width, start = array(x), array(kept), tables[0].shape[1], 0
        out, ctx.parts = np.zeros((len(x), len(tables) * width), dtype=np.float32), []
        for part, table in enumerate(map(array, tables)):
            own, columns = slice(part * width, (part + 1) * width), inputs[:, start : start + len(table)]
            add_product(out[:, own], columns, table)
            _scale_rows(out[:, own], out[:, own], factors[:, part])
            ctx.parts.append((own, columns, factors[:, part]))
            start += len(table)
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        d_out, d_tables = array(gradient), []
        for own, columns, factors in ctx.parts:
            scaled, d_table = (
                np.empty_like(d_out[:, own]),
                np.zeros((columns.shape[1], own.stop - own.start), np.float32),
            )
            _scale_rows(scaled, d_out[:, own], factors)
            add_product(d_table, columns.T, scaled)
            d_tables.append(torch.from_numpy(d_table))
        return None, None, *d_tables
