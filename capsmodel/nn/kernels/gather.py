"""The kernel of `capsmodel.nn.ops.sum_rows`."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated
from capsmodel.nn.kernels.simd import kernel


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


def sum_rows(table: Array, *, chosen: Array) -> Differentiated:
    return _gather(table, chosen), lambda d_out: [_scatter(d_out, chosen, len(table))]
