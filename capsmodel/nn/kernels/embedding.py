"""Embeddings of a node's input, part by part. `capsmodel.nn.encoders.embed` defines them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.product import add_product, product
from capsmodel.nn.kernels.rows import scale_rows


class Embed(torch.autograd.Function):
    """x (N, F), a factor per node and part (N, T), and T tables whose rows make up F, to (N, T · width)."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, kept: Tensor, *tables: Tensor) -> Tensor:
        inputs, factors, width, start = array(x), array(kept), tables[0].shape[1], 0
        out, ctx.parts = np.zeros((len(x), len(tables) * width), dtype=np.float32), []
        for part, table in enumerate(map(array, tables)):
            own, columns = slice(part * width, (part + 1) * width), inputs[:, start : start + len(table)]
            add_product(out[:, own], columns, table)
            scale_rows(out[:, own], out[:, own], factors[:, part])
            ctx.parts.append((own, columns, factors[:, part]))
            start += len(table)
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        d_out, d_tables = array(gradient), []
        for own, columns, factors in ctx.parts:
            scaled = np.empty_like(d_out[:, own])
            scale_rows(scaled, d_out[:, own], factors)
            d_tables.append(torch.from_numpy(product(columns.T, scaled)))
        return None, None, *d_tables
