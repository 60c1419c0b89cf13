"""A matrix product for the thin matrices of capsule networks, where a BLAS call costs more than the arithmetic."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store

_DEPTH = 64  # rows of `right` taken at a time, so that they stay in the first-level cache


@kernel("void(f4[:, :], f4[:, :], f4[:, :])", allocates=False)
def add_product(out: Array, left: Array, right: Array) -> None:
    """`out += left @ right`. `left` may have any strides; rows of the other two are contiguous."""
    rows, columns = np.uint64(out.shape[0]), out.shape[1]
    one = np.uint64(1)  # unsigned indices spare numba's check for negative ones
    for start in range(0, left.shape[1], _DEPTH):
        inner = range(np.uint64(start), np.uint64(min(start + _DEPTH, left.shape[1])))
        for a in range(np.uint64(0), rows, np.uint64(4)):
            # Four rows at a time keep the multipliers busy. Past the end the last row is redone, to the same value.
            b = min(a + one, rows - one)
            c = min(b + one, rows - one)
            d = min(c + one, rows - one)
            j = 0
            while j + 2 * LANES <= columns:
                m = j + LANES
                a0, b0, c0, d0 = load(out, a, j), load(out, b, j), load(out, c, j), load(out, d, j)
                a1, b1, c1, d1 = load(out, a, m), load(out, b, m), load(out, c, m), load(out, d, m)
                for k in inner:
                    low, high = load(right, k, j), load(right, k, m)
                    a0, a1 = a0 + splat(left[a, k]) * low, a1 + splat(left[a, k]) * high
                    b0, b1 = b0 + splat(left[b, k]) * low, b1 + splat(left[b, k]) * high
                    c0, c1 = c0 + splat(left[c, k]) * low, c1 + splat(left[c, k]) * high
                    d0, d1 = d0 + splat(left[d, k]) * low, d1 + splat(left[d, k]) * high
                store(out, a, j, a0), store(out, b, j, b0), store(out, c, j, c0), store(out, d, j, d0)
                store(out, a, m, a1), store(out, b, m, b1), store(out, c, m, c1), store(out, d, m, d1)
                j += 2 * LANES
            if j + LANES <= columns:
                a0, b0, c0, d0 = load(out, a, j), load(out, b, j), load(out, c, j), load(out, d, j)
                for k in inner:
                    low = load(right, k, j)
                    a0, b0 = a0 + splat(left[a, k]) * low, b0 + splat(left[b, k]) * low
                    c0, d0 = c0 + splat(left[c, k]) * low, d0 + splat(left[d, k]) * low
                store(out, a, j, a0), store(out, b, j, b0), store(out, c, j, c0), store(out, d, j, d0)
                j += LANES
            for last in range(j, columns):
                w, x, y, z = out[a, last], out[b, last], out[c, last], out[d, last]
                for k in inner:
                    value = right[k, last]
                    w, x = w + left[a, k] * value, x + left[b, k] * value
                    y, z = y + left[c, k] * value, z + left[d, k] * value
                out[a, last], out[b, last], out[c, last], out[d, last] = w, x, y, z
