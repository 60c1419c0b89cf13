"""The kernel of `capsmodel.nn.ops.propagate`: weighted sums over each node's neighbours."""

from typing import TypeAlias

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, store

Links: TypeAlias = tuple[Array, Array, Array, Array]  # the last arguments of `add_neighbours`
_LINKS = "i8[::1], i4[::1], f4[::1], f4[::1]"


@kernel(f"void(f4[:, :], f4[:, :], {_LINKS})", allocates=False)
def add_neighbours(out: Array, x: Array, row_ptr: Array, neighbours: Array, outer: Array, inner: Array) -> None:
    """`out[n] += outer[n] · Σ inner[m] · x[m]`, over n itself and its neighbours m."""
    width = x.shape[1]
    for n in range(len(out)):
        ends = range(np.uint64(row_ptr[n]), np.uint64(row_ptr[n + 1]))
        j = 0
        while j + 2 * LANES <= width:
            low, high = splat(inner[n]) * load(x, n, j), splat(inner[n]) * load(x, n, j + LANES)
            for end in ends:
                m = np.uint64(neighbours[end])
                low += splat(inner[m]) * load(x, m, j)
                high += splat(inner[m]) * load(x, m, j + LANES)
            store(out, n, j, load(out, n, j) + splat(outer[n]) * low)
            store(out, n, j + LANES, load(out, n, j + LANES) + splat(outer[n]) * high)
            j += 2 * LANES
        for last in range(j, width):
            total = inner[n] * x[n, last]
            for end in ends:
                total += inner[neighbours[end]] * x[neighbours[end], last]
            out[n, last] += outer[n] * total


@kernel(f"void(f4[:, :], f4[:, :], {_LINKS})", allocates=False)
def add_to_neighbours(out: Array, x: Array, row_ptr: Array, neighbours: Array, outer: Array, inner: Array) -> None:
    """The transpose of `add_neighbours`. It scatters, since an edge may be listed in one direction only."""
    width = x.shape[1]
    for n in range(len(out)):
        ends = range(np.uint64(row_ptr[n]), np.uint64(row_ptr[n + 1]))
        j = 0
        while j + 2 * LANES <= width:
            low, high = splat(outer[n]) * load(x, n, j), splat(outer[n]) * load(x, n, j + LANES)
            store(out, n, j, load(out, n, j) + splat(inner[n]) * low)
            store(out, n, j + LANES, load(out, n, j + LANES) + splat(inner[n]) * high)
            for end in ends:
                m = np.uint64(neighbours[end])
                share = splat(inner[m])
                store(out, m, j, load(out, m, j) + share * low)
                store(out, m, j + LANES, load(out, m, j + LANES) + share * high)
            j += 2 * LANES
        for last in range(j, width):
            sent = outer[n] * x[n, last]
            out[n, last] += inner[n] * sent
            for end in ends:
                out[neighbours[end], last] += inner[neighbours[end]] * sent


@kernel(allocates=False)
def _add_gated(out: Array, x: Array, gates: Array, edge_attr: Array, links: Links) -> None:
    """`out[n] += outer[n] · Σ inner[m] · (edge_attr @ gates) · x[m]`. Zeros, as of a one-hot label, cost nothing."""
    row_ptr, neighbours, outer, inner = links
    whole = x.shape[1] // LANES * LANES
    for n in range(len(out)):
        for end in range(row_ptr[n], row_ptr[n + 1]):
            m = neighbours[end]
            for k in range(len(gates)):
                share = outer[n] * inner[m] * edge_attr[end, k]
                if share != 0:
                    for j in range(0, whole, LANES):
                        store(out, n, j, load(out, n, j) + splat(share) * load(gates, k, j) * load(x, m, j))
                    for j in range(whole, x.shape[1]):
                        out[n, j] += share * gates[k, j] * x[m, j]


@kernel(allocates=False)
def _through_gates(
    d_x: Array, d_gates: Array, d_out: Array, x: Array, gates: Array, edge_attr: Array, links: Links
) -> None:
    row_ptr, neighbours, outer, inner = links
    whole = x.shape[1] // LANES * LANES
    for n in range(len(d_out)):
        for end in range(row_ptr[n], row_ptr[n + 1]):
            m = neighbours[end]
            for k in range(len(gates)):
                share = outer[n] * inner[m] * edge_attr[end, k]
                if share != 0:
                    for j in range(0, whole, LANES):
                        sent = splat(share) * load(d_out, n, j)
                        store(d_x, m, j, load(d_x, m, j) + sent * load(gates, k, j))
                        store(d_gates, k, j, load(d_gates, k, j) + sent * load(x, m, j))
                    for j in range(whole, x.shape[1]):
                        d_x[m, j] += share * d_out[n, j] * gates[k, j]
                        d_gates[k, j] += share * d_out[n, j] * x[m, j]


class Neighbourhoods:
    """The matrix D^-a (A + I) D^-b of a batch, where D counts the self loop and (a, b) are `powers`."""

    def __init__(self, row_ptr: Array, neighbours: Array, edge_attr: Array | None, powers: tuple[float, float]) -> None:
        counts = (row_ptr[1:] - row_ptr[:-1] + 1).astype(np.float32)
        outer = counts ** -float(powers[0])
        inner = outer if powers[0] == powers[1] else counts ** -float(powers[1])
        self.links, self.edge_attr = (row_ptr, neighbours, outer, inner), edge_attr

    def add(self, out: Array, x: Array, gates: Array | None = None) -> None:
        add_neighbours(out, x, *self.links)
        if gates is not None and self.edge_attr is not None:
            _add_gated(out, x, gates, self.edge_attr, self.links)

    def add_gradient(self, d_x: Array, d_out: Array, x: Array, gates: Array | None = None) -> list[Array]:
        """Adds to `d_x`, and returns the gradient of the gates if there are any."""
        add_to_neighbours(d_x, d_out, *self.links)
        if gates is None or self.edge_attr is None:
            return []
        d_gates = np.zeros_like(gates)
        _through_gates(d_x, d_gates, d_out, x, gates, self.edge_attr, self.links)
        return [d_gates]


def propagate(x: Array, *gates: Array, neighbourhoods: Neighbourhoods) -> Differentiated:
    out = np.zeros_like(x)
    neighbourhoods.add(out, x, *gates)

    def backward(d_out: Array) -> list[Array]:
        d_x = np.zeros_like(x)
        return [d_x, *neighbourhoods.add_gradient(d_x, d_out, x, *gates)]

    return out, backward
