"""CapsGNN's losses, each as one step of autograd. `capsmodel.nn.losses` defines them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.kernels.bridge import array
from capsmodel.nn.kernels.product import product
from capsmodel.nn.kernels.simd import kernel


@kernel()
def _margins(capsules: Array, targets: Array, losses: Array, lengths: Array, slopes: Array) -> None:
    graphs, classes, width = capsules.shape
    absent = 1.0 if classes == 2 else 0.5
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


class MarginLoss(torch.autograd.Function):
    """Class capsules (B, K, d) and targets (B,) to losses (B,) and lengths (B, K), the latter without a gradient."""

    @staticmethod
    def forward(ctx: Any, capsules: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        losses, lengths = torch.zeros(len(capsules)), torch.empty(capsules.shape[:2])
        ctx.slopes = np.empty(capsules.shape, dtype=np.float32)
        _margins(array(capsules), array(targets), losses.numpy(), lengths.numpy(), ctx.slopes)
        ctx.mark_non_differentiable(lengths)
        return losses, lengths

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(ctx.slopes * gradient.numpy()[:, None, None]), None


@kernel()
def _compare(logits: Array, x: Array, ptr: Array, losses: Array) -> None:
    """Each graph's histogram loss. The logits are replaced by its derivatives."""
    counts = np.empty(logits.shape[1], dtype=np.float32)
    for b in range(len(logits)):
        counts.fill(0)
        for n in range(ptr[b], ptr[b + 1]):
            for j in range(len(counts)):
                counts[j] += x[n, j]
        top, found = max(1.0, counts.max()), np.count_nonzero(counts)
        for j in range(len(counts)):
            decoded = 1 / (1 + np.exp(-logits[b, j]))
            miss, among = decoded - counts[j] / top, found if counts[j] > 0 else len(counts) - found
            losses[b] += miss**2 / among
            logits[b, j] = 2 * miss / among * decoded * (1 - decoded)


class ReconstructionLoss(torch.autograd.Function):
    """Decodes each graph's true class capsule and compares it with the counts of its one-hot inputs `x`."""

    @staticmethod
    def forward(ctx: Any, capsules: Tensor, targets: Tensor, x: Tensor, ptr: Tensor, *decoder: Tensor) -> Tensor:
        first, first_bias, second, second_bias = map(array, decoder)
        chosen = np.arange(len(targets)), targets.numpy()
        true = array(capsules)[chosen]
        hidden = np.maximum(product(true, first.T) + first_bias, 0)
        slopes, losses = product(hidden, second.T) + second_bias, np.zeros(len(true), dtype=np.float32)
        _compare(slopes, array(x), ptr.numpy(), losses)
        ctx.kept = capsules.shape, chosen, true, hidden, slopes, first, second
        return torch.from_numpy(losses)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        shape, chosen, true, hidden, slopes, first, second = ctx.kept
        d_logits, d_capsules = slopes * gradient.numpy()[:, None], np.zeros(shape, dtype=np.float32)
        d_hidden = product(d_logits, second) * (hidden > 0)
        d_capsules[chosen] = product(d_hidden, first)
        d_decoder = product(d_hidden.T, true), d_hidden.sum(axis=0), product(d_logits.T, hidden), d_logits.sum(axis=0)
        return torch.from_numpy(d_capsules), None, None, None, *map(torch.from_numpy, d_decoder)
