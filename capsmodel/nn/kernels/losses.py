"""CapsGNN's loss as one step of autograd. `capsmodel.nn.losses` defines its two parts."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.product import add_product
from capsmodel.nn.kernels.simd import kernel


@kernel()
def _margins(capsules: Array, targets: Array) -> tuple[Array, Array, Array]:
    """Each graph's margin loss, its capsules' lengths, and the loss's derivatives."""
    graphs, classes, width = capsules.shape
    losses, lengths = np.zeros(graphs, np.float32), np.empty((graphs, classes), np.float32)
    slopes, absent = np.empty_like(capsules), 1.0 if classes == 2 else 0.5
    for b in range(graphs):
        for k in range(classes):
            square = 0.0
            for i in range(width):
                square += capsules[b, k, i] ** 2
            lengths[b, k] = length = np.sqrt(square)
            miss, weight = (min(length - 0.9, 0), 1.0) if k == targets[b] else (max(length - 0.1, 0), absent)
            losses[b] += weight * miss**2 + 0 * length  # NaN must come through, and min and max may drop it
            for i in range(width):
                slopes[b, k, i] = 2 * weight * miss * capsules[b, k, i] / max(length, 1e-30)
    return losses, lengths, slopes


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


class CapsuleLoss(torch.autograd.Function):
    """Class capsules (B, K, d) and targets (B,) to losses (B,) and lengths (B, K), the latter without a gradient.

    Given a decoder's parameters, each graph's true class capsule is decoded and compared with the counts of its
    one-hot inputs `x`, and `weight` times that error is added to the margin loss.
    """

    @staticmethod
    def forward(
        ctx: Any, capsules: Tensor, targets: Tensor, x: Tensor, ptr: Tensor, weight: float, *decoder: Tensor
    ) -> tuple[Tensor, Tensor]:
        classes, true = array(capsules), (np.arange(len(targets)), array(targets))
        losses, lengths, ctx.slopes = _margins(classes, true[1])
        ctx.decoded = None
        if decoder:
            first, first_bias, second, second_bias = map(array, decoder)
            chosen = classes[true].T.copy()
            hidden = np.maximum(_linear(chosen, first, first_bias), 0)
            slopes = _linear(hidden, second, second_bias)
            _add_histogram_losses(losses, slopes, array(x), array(ptr), weight)
            ctx.decoded = true, chosen, hidden, slopes, first, second
        scores = torch.from_numpy(lengths)
        ctx.mark_non_differentiable(scores)
        ctx.set_materialize_grads(False)
        return torch.from_numpy(losses), scores

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: None) -> tuple[Tensor | None, ...]:
        d_losses, d_decoder = gradient.numpy(), []
        d_capsules = ctx.slopes * d_losses[:, None, None]
        if ctx.decoded:
            true, chosen, hidden, slopes, first, second = ctx.decoded
            d_hidden, *d_second = _through_linear(slopes * d_losses, hidden, second)
            d_chosen, *d_first = _through_linear(d_hidden * (hidden > 0), chosen, first)
            d_capsules[true] += d_chosen.T
            d_decoder = [torch.from_numpy(each) for each in (*d_first, *d_second)]
        return torch.from_numpy(d_capsules), None, None, None, None, *d_decoder
