"""The kernel of `capsmodel.nn.ops.sum_rows`."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated
from capsmodel.nn.kernels.simd import kernel


@kernel()
def _gather(table: Array, chosen: Array, factors: Array) -> Array:
    sums = np.zeros((len(chosen), table.shape[1]), dtype=np.float32)
    for index in range(len(chosen)):
        for place in range(chosen.shape[1]):
            row, factor = chosen[index, place], factors[index, place]
            if row >= 0:
                for column in range(table.shape[1]):
                    sums[index, column] += factor * table[row, column]
    return sums


@kernel()
def _scatter(gradient: Array, chosen: Array, factors: Array, rows: int) -> Array:
    table = np.zeros((rows, gradient.shape[1]), dtype=np.float32)
    for index in range(len(chosen)):
        for place in range(chosen.shape[1]):
            row, factor = chosen[index, place], factors[index, place]
            if row >= 0:
                for column in range(gradient.shape[1]):
                    table[row, column] += factor * gradient[index, column]
    return table


def sum_rows(table: Array, *, chosen: Array, factors: Array) -> Differentiated:
    return _gather(table, chosen, factors), lambda d_out: [_scatter(d_out, chosen, factors, len(table))]
