"""The steps of the routing kernel that visit every node: coupling children to parents, and pooling them.

A graph's couplings are a block (C, P, n') of one flat array, from `starts[graph]`. Its nodes, rounded up to n', lie
along the vector lanes, so the softmax over parents needs no shuffles. The spare lanes are never read. Priors lie the
same way, as (P, N + LANES); without any they have no rows.
"""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import simd
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.simd import LANES, kernel, load, splat, spread, store


@kernel(allocates=False)
def scale_children(rows: Array, children: Array, scale: Array) -> None:
    """Write children (N, C, d) times `scale` (N, C) to `rows` (N, C · d')."""
    count, channels, width = children.shape
    step, whole = rows.shape[1] // channels, width // LANES * LANES
    for i in range(0, whole, LANES):
        for n in range(count):
            own = children[n]
            for c in range(channels):
                store(rows, n, c * step + i, load(own, c, i) * spread(scale, n, c))
    for i in range(whole, width):
        for n in range(count):
            for c in range(channels):
                rows[n, c * step + i] = children[n, c, i] * scale[n, c]


@kernel(allocates=False)
def _through_scale(d_children: Array, d_scale: Array, children: Array, scale: Array) -> None:
    """Turn the scaled children's gradient into that of the children, in place, and add up the scale's."""
    count, channels, width = children.shape
    whole = width // LANES * LANES
    for i in range(0, whole, LANES):
        for n in range(count):
            own, d_own = children[n], d_children[n]
            for c in range(channels):
                d_scale[n, c] += simd.sum_of_lanes(load(d_own, c, i) * load(own, c, i))
                store(d_own, c, i, load(d_own, c, i) * spread(scale, n, c))
    for i in range(whole, width):
        for n in range(count):
            for c in range(channels):
                d_scale[n, c] += d_children[n, c, i] * children[n, c, i]
                d_children[n, c, i] *= scale[n, c]


@kernel(allocates=False)
def _meet(products: Array, seen: Array, rows: Array) -> None:
    """`products = seen @ rows.T`, for parents (P, d') and children (n, d'), which are read as far as n'."""
    for n in range(0, products.shape[1], LANES):
        for i in range(0, rows.shape[1], LANES):
            a, b, c, d, e, f, g, h = simd.load_columns(rows, n, i)
            for p in range(len(seen)):
                low, high = spread(seen, p, i) * a, spread(seen, p, i + 4) * e
                low, high = low + spread(seen, p, i + 1) * b, high + spread(seen, p, i + 5) * f
                low, high = low + spread(seen, p, i + 2) * c, high + spread(seen, p, i + 6) * g
                low, high = low + spread(seen, p, i + 3) * d, high + spread(seen, p, i + 7) * h
                store(products, p, n, low + high + load(products, p, n) if i else low + high)


@kernel(allocates=False)
def _couple(logits: Array, priors: Array) -> None:
    """The softmax over parents of `logits` (P, n') plus their priors, in place."""
    parents = range(len(logits))
    for n in range(0, logits.shape[1], LANES):
        for p in range(len(priors)):
            store(logits, p, n, load(logits, p, n) + load(priors, p, n))
        top, total = splat(-np.inf), splat(0)
        for p in parents:
            top = simd.maximum(top, load(logits, p, n))
        for p in parents:
            power = simd.exp(load(logits, p, n) - top)
            store(logits, p, n, power)
            total += power
        share = splat(1) / total
        for p in parents:
            store(logits, p, n, load(logits, p, n) * share)


@kernel(allocates=False)
def _pool(pooled: Array, couplings: Array, rows: Array) -> None:
    """`pooled = couplings @ rows`, eight parents at a time. Past the end the last is redone, to the same value."""
    last = len(pooled) - 1
    for i in range(0, rows.shape[1], LANES):
        for a in range(0, last + 1, 8):
            b, c, d, e = min(a + 1, last), min(a + 2, last), min(a + 3, last), min(a + 4, last)
            f, g, h = min(a + 5, last), min(a + 6, last), min(a + 7, last)
            s = t = u = v = w = x = y = z = splat(0)
            for n in range(len(rows)):
                child = load(rows, n, i)
                s, t = s + spread(couplings, a, n) * child, t + spread(couplings, b, n) * child
                u, v = u + spread(couplings, c, n) * child, v + spread(couplings, d, n) * child
                w, x = w + spread(couplings, e, n) * child, x + spread(couplings, f, n) * child
                y, z = y + spread(couplings, g, n) * child, z + spread(couplings, h, n) * child
            store(pooled, a, i, s), store(pooled, b, i, t), store(pooled, c, i, u), store(pooled, d, i, v)
            store(pooled, e, i, w), store(pooled, f, i, x), store(pooled, g, i, y), store(pooled, h, i, z)


@kernel(allocates=False)
def pool_by_agreement(
    pooled: Array, seen: Array, rows: Array, priors: Array, channels: int, blocks: tuple[Array, ...]
) -> None:
    """`seen` holds the parents as the children see them, in the shape of `pooled`."""
    couplings, starts, ptr = blocks
    width = rows.shape[1] // channels
    for graph in range(len(ptr) - 1):
        block = couplings[starts[graph] : starts[graph + 1]].reshape(channels, len(seen), -1)
        for c in range(channels):
            own = slice(c * width, (c + 1) * width)
            children = rows[ptr[graph] : ptr[graph + 1], own]
            _meet(block[c], seen[:, graph, own], children)
            _couple(block[c], priors[:, ptr[graph] :])
            _pool(pooled[:, graph, own], block[c], children)


@kernel(allocates=False)
def pool_by_priors(pooled: Array, rows: Array, priors: Array, blocks: tuple[Array, ...]) -> None:
    """The first round, in which a node's channels all have the same couplings. Only the first channel's are kept."""
    couplings, starts, ptr = blocks
    for graph in range(len(ptr) - 1):
        lanes = -((ptr[graph] - ptr[graph + 1]) // LANES) * LANES
        first = couplings[starts[graph] : starts[graph] + len(priors) * lanes].reshape(len(priors), lanes)
        first.fill(0)
        _couple(first, priors[:, ptr[graph] :])
        _pool(pooled[:, graph], first, rows[ptr[graph] : ptr[graph + 1]])


@kernel()
def through_priors(d_priors: Array, d_pooled: Array, rows: Array, channels: int, blocks: tuple[Array, ...]) -> None:
    """Write the priors' gradient through the last softmax. A graph overwrites the spare lanes of the one before."""
    couplings, starts, ptr = blocks
    width, parents = rows.shape[1] // channels, range(len(d_pooled))
    for graph in range(len(ptr) - 1):
        block = couplings[starts[graph] : starts[graph + 1]].reshape(channels, len(d_pooled), -1)
        d_couplings, d_own = np.empty_like(block[0]), d_priors[:, ptr[graph] :]
        for c in range(channels):
            own, shares = slice(c * width, (c + 1) * width), block[c]
            _meet(d_couplings, d_pooled[:, graph, own], rows[ptr[graph] : ptr[graph + 1], own])
            for n in range(0, shares.shape[1], LANES):
                mean = splat(0)
                for p in parents:
                    mean += load(shares, p, n) * load(d_couplings, p, n)
                for p in parents:
                    step = load(shares, p, n) * (load(d_couplings, p, n) - mean)
                    store(d_own, p, n, step + load(d_own, p, n) if c else step)


@kernel(allocates=False)
def pool_evenly(pooled: Array, rows: Array, ptr: Array) -> None:
    for graph in range(len(ptr) - 1):
        own = pooled[:, graph]
        for i in range(0, rows.shape[1], LANES):
            total = splat(0)
            for n in range(ptr[graph], ptr[graph + 1]):
                total += load(rows, n, i)
            for p in range(len(own)):
                store(own, p, i, total * splat(1 / len(own)))


@kernel(allocates=False)
def unpool(
    d_children: Array, d_scale: Array, d_pooled: Array, children: Array, scale: Array, blocks: tuple[Array, ...]
) -> None:
    """Add the gradients of the children and their scale, for fixed couplings, to zeros."""
    couplings, starts, ptr = blocks
    channels = children.shape[1]
    width = d_pooled.shape[2] // channels
    for graph in range(len(ptr) - 1):
        block = couplings[starts[graph] : starts[graph + 1]].reshape(channels, len(d_pooled), -1)
        nodes = slice(ptr[graph], ptr[graph + 1])
        for c in range(channels):
            add_product(d_children[nodes, c], block[c].T, d_pooled[:, graph, c * width :])
        _through_scale(d_children[nodes], d_scale[nodes], children[nodes], scale[nodes])
