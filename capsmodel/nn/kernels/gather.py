"""Sums of chosen rows of a table. A convolution over one-hot input is such a sum, at a fraction of the arithmetic."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.kernels.bridge import array, can_compile_for
from capsmodel.nn.kernels.simd import kernel


def plain_sum_rows(table: Tensor, chosen: Tensor) -> Tensor:
    """(M, F) sums of the rows of `table` (R, F) that `chosen` (M, J) lists. Negative entries add nothing."""
    present = (chosen >= 0).to(table.dtype)
    return torch.nn.functional.embedding_bag(chosen.clamp(min=0), table, mode="sum", per_sample_weights=present)


def sum_rows(table: Tensor, chosen: Tensor) -> Tensor:
    """`plain_sum_rows`, compiled where the table is float32 on the processor."""
    if can_compile_for(table):
        return _SumRows.apply(table, chosen)
    return plain_sum_rows(table, chosen)


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, chosen: Tensor) -> Tensor:
        context.chosen, context.shape = array(chosen), table.shape
        return torch.from_numpy(_gather(array(table), context.chosen))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(_scatter(array(gradient), context.chosen, context.shape[0])), None


@kernel()
def _gather(table: Array, chosen: Array) -> Array:
    sums = np.zeros((len(chosen), table.shape[1]), dtype=np.float32)
    for index in range(len(chosen)):
        for row in chosen[index]:
            if row >= 0:
                for column in range(table.shape[1]):
                    sums[index, column] += table[row, column]
    return sums


@kernel()
def _scatter(gradient: Array, chosen: Array, rows: int) -> Array:
    table = np.zeros((rows, gradient.shape[1]), dtype=np.float32)
    for index in range(len(chosen)):
        for row in chosen[index]:
            if row >= 0:
                for column in range(gradient.shape[1]):
                    table[row, column] += gradient[index, column]
    return table
