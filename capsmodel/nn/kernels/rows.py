"""Operations on the rows of a thin matrix."""

from capsmodel.arrays import Array
from capsmodel.nn.kernels import simd
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store


@kernel("void(f4[:, :], f4[:, :], f4[:])", allocates=False)
def scale_rows(out: Array, rows: Array, factors: Array) -> None:
    """`out = rows * factors[:, None]`."""
    whole = out.shape[1] // LANES * LANES
    for i in range(0, whole, LANES):
        for n in range(len(out)):
            store(out, n, i, load(rows, n, i) * splat(factors[n]))
    for i in range(whole, out.shape[1]):
        for n in range(len(out)):
            out[n, i] = rows[n, i] * factors[n]


@kernel(allocates=False)
def add_row_dots(out: Array, left: Array, right: Array) -> None:
    """`out += (left * right).sum(axis=1)`."""
    whole = left.shape[1] // LANES * LANES
    for i in range(0, whole, LANES):
        for n in range(len(out)):
            out[n] += simd.first_lane(simd.sum_of_lanes(load(left, n, i) * load(right, n, i)))
    for i in range(whole, left.shape[1]):
        for n in range(len(out)):
            out[n] += left[n, i] * right[n, i]


@kernel(allocates=False)
def softmax_rows(logits: Array) -> None:
    """In place, for contiguous rows of whole vectors. Rows do not wait for each other, so each step is a pass."""
    rest, last = range(LANES, logits.shape[1] - LANES, LANES), logits.shape[1] - LANES
    for n in range(len(logits)):
        head, tail = load(logits, n, 0), load(logits, n, last)  # the same vector, or all there is, in short rows
        top = simd.maximum(head, tail)
        for p in rest:
            top = simd.maximum(top, load(logits, n, p))
        top = simd.largest_lane(top)
        store(logits, n, 0, head - top), store(logits, n, last, tail - top)
        for p in rest:
            store(logits, n, p, load(logits, n, p) - top)
    for p in range(0, logits.size, LANES):  # straight through all rows
        store(logits, 0, p, simd.exp(load(logits, 0, p)))
    for n in range(len(logits)):
        head, tail = load(logits, n, 0), load(logits, n, last)
        total = head + tail if last else head
        for p in rest:
            total += load(logits, n, p)
        share = splat(1) / simd.sum_of_lanes(total)
        store(logits, n, 0, head * share), store(logits, n, last, tail * share)
        for p in rest:
            store(logits, n, p, load(logits, n, p) * share)
