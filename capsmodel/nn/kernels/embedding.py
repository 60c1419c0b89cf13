"""The kernel of `capsmodel.nn.ops.embed`."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated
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


def embed(*tables: Array, x: Array, factors: Array) -> Differentiated:
    width, start, parts = tables[0].shape[1], 0, []
    out = np.zeros((len(x), len(tables) * width), np.float32)
    for part, table in enumerate(tables):
        own, columns = slice(part * width, (part + 1) * width), x[:, start : start + len(table)]
        add_product(out[:, own], columns, table)
        _scale_rows(out[:, own], out[:, own], factors[:, part])
        parts.append((own, columns, factors[:, part]))
        start += len(table)

    def backward(d_out: Array) -> list[Array]:
        scaled, d_tables = np.empty((len(x), width), np.float32), [np.zeros_like(table) for table in tables]
        for d_table, (own, columns, factor) in zip(d_tables, parts, strict=True):
            _scale_rows(scaled, d_out[:, own], factor)
            add_product(d_table, columns.T, scaled)
        return d_tables

    return out, backward
