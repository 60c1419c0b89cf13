"""Products with inputs that are mostly one-hot."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from capsmodel.nn.checks import check_indices, check_shape
from capsmodel.nn.kernels import embedding, gather
from capsmodel.nn.ops.dispatch import array, kernels_take, run


def embed(x: Tensor, tables: Sequence[Tensor], factors: Tensor) -> Tensor:
    """Each of T tables (rows, W) times its share of the columns of x (N, F) and its `factors` (N, T): (N, T · W)."""
    rows = [check_shape("A table", table, None, tables[0].shape[-1])[0] for table in tables]
    nodes, _ = check_shape("x", x, None, sum(rows))
    check_shape("The factors", factors, nodes, len(tables))
    if kernels_take(x, factors, *tables) and not (x.requires_grad or factors.requires_grad):
        return run(embedding.embed, *tables, x=array(x), factors=array(factors))
    parts = x.split(rows, dim=1)
    return torch.cat([factors[:, [at]] * (parts[at] @ table) for at, table in enumerate(tables)], dim=1)


def sum_rows(table: Tensor, chosen: Tensor, factors: Tensor | None = None) -> Tensor:
    """(M, F) sums of the rows of `table` (R, F) that `chosen` (M, J) lists, each times its entry of `factors` (M, J).

    A row of -1 adds nothing. A convolution over one-hot input is such a sum, at a fraction of the arithmetic.
    """
    rows, _ = check_shape("The table", table, None, None)
    shape = check_shape("The chosen rows", chosen, None, None)
    factors = table.new_ones(shape) if factors is None else factors
    check_shape("The factors", factors, *shape)
    check_indices("The chosen rows", chosen, -1, rows)
    if kernels_take(table, factors) and not factors.requires_grad:
        return run(gather.sum_rows, table, chosen=array(chosen, np.int64), factors=array(factors))
    present = (factors * (chosen >= 0)).to(table.dtype)
    return torch.nn.functional.embedding_bag(chosen.clamp(min=0), table, mode="sum", per_sample_weights=present)
