"""The kernel of `capsmodel.nn.ops.capsule_loss`."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.simd import kernel


@kernel()
def _margins(capsules: Array, targets: Array) -> tuple[Array, Array]:
    """Each graph's margin loss, and its derivatives."""
    graphs, classes, width = capsules.shape
    losses = np.zeros(graphs, np.float32)
    slopes, absent = np.empty_like(capsules), 1.0 if classes == 2 else 0.5
    for b in range(graphs):
        for k in range(classes):
            square = 0.0
            for i in range(width):
                square += capsules[b, k, i] ** 2
            length = np.sqrt(square)
            miss, weight = (min(length - 0.9, 0), 1.0) if k == targets[b] else (max(length - 0.1, 0), absent)
            losses[b] += weight * miss**2 + 0 * length  # NaN must come through, and min and max may drop it
            for i in range(width):
                slopes[b, k, i] = 2 * weight * miss * capsules[b, k, i] / max(length, 1e-30)
    return losses, slopes


@kernel()
def _linear(x: Array, weight: Array, bias: Array) -> Array:
    """`weight @ x + bias`, with a graph in each column."""
    out = np.empty((len(weight), x.shape[1]), np.float32)
    for j in range(len(out)):
        out[j].fill(bias[j])
    add_product(out, weight, x)
    return out


@kernel()
def _through_linear(gradient: Array, x: Array, weight: Array) -> tuple[Array, Array, Array]:
    """The gradients of `_linear`'s three arguments."""
    d_x, d_weight, d_bias = np.zeros_like(x), np.zeros_like(weight), np.zeros(len(weight), np.float32)
    add_product(d_x, weight.T, gradient)
    add_product(d_weight, gradient, x.T.copy())
    for j in range(len(gradient)):
        for b in range(gradient.shape[1]):
            d_bias[j] += gradient[j, b]
    return d_x, d_weight, d_bias


@kernel()
def _add_histogram_losses(losses: Array, logits: Array, x: Array, ptr: Array, weight: float) -> None:
    """The logits, a column a graph, are replaced by the weighted loss's derivatives."""
    counts = np.empty(len(logits), np.float32)
    for b in range(len(losses)):
        counts.fill(0)
        for row in x[ptr[b] : ptr[b + 1]]:
            for j in range(len(counts)):
                counts[j] += row[j]
        top, found = 1.0, 0
        for count in counts:
            top, found = max(top, float(count)), found + int(count > 0)
        for j in range(len(counts)):
            decoded = 1 / (1 + np.exp(-logits[j, b]))
            miss, among = decoded - counts[j] / top, found if counts[j] > 0 else len(counts) - found
            losses[b] += weight * miss**2 / among
            logits[j, b] = 2 * weight * miss / among * decoded * (1 - decoded)


def capsule_loss(
    capsules: Array, *decoder: Array, targets: Array, x: Array, ptr: Array, weight: float
) -> Differentiated:
    losses, margin_slopes = _margins(capsules, targets)
    if not decoder:
        return losses, lambda d_losses: [margin_slopes * d_losses[:, None, None]]
    (first, first_bias, second, second_bias), true = decoder, (np.arange(len(targets)), targets)
    chosen = capsules[true].T.copy()
    hidden = np.maximum(_linear(chosen, first, first_bias), 0)
    slopes = _linear(hidden, second, second_bias)
    _add_histogram_losses(losses, slopes, x, ptr, weight)

    def backward(d_losses: Array) -> list[Array]:
        d_hidden, *d_second = _through_linear(slopes * d_losses, hidden, second)
        d_chosen, *d_first = _through_linear(d_hidden * (hidden > 0), chosen, first)
        d_capsules = margin_slopes * d_losses[:, None, None]
        d_capsules[true] += d_chosen.T
        return [d_capsules, *d_first, *d_second]

    return losses, backward
