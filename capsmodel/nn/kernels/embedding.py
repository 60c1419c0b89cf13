"""Embeddings of a node's input, part by part. `capsmodel.nn.encoders.embed` defines them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.product import product


class Embed(torch.autograd.Function):
    """x (N, F), a factor per node and part (N, T), and T tables whose rows make up F, to (N, T · width)."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, kept: Tensor, *tables: Tensor) -> Tensor:
        inputs, factors, ends = array(x), array(kept), np.cumsum([len(table) for table in tables])
        ctx.parts = [
            (inputs[:, end - len(table) : end], factors[:, part, None])
            for part, (table, end) in enumerate(zip(tables, ends, strict=True))
        ]
        pairs = zip(ctx.parts, tables, strict=True)
        return torch.from_numpy(np.hstack([product(part, array(table)) * factor for (part, factor), table in pairs]))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        pairs = zip(ctx.parts, gradient.numpy().reshape(len(gradient), len(ctx.parts), -1).swapaxes(0, 1), strict=True)
        return None, None, *(torch.from_numpy(product(part.T, rows * factor)) for (part, factor), rows in pairs)
