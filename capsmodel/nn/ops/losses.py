"""The losses of capsule networks, one number a graph."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from capsmodel.nn.checks import check_indices, check_ptr, check_shape
from capsmodel.nn.kernels import losses as kernels
from capsmodel.nn.ops.dispatch import array, kernels_take, run
from capsmodel.nn.ops.graphs import sum_by_graph


def margin_loss(lengths: Tensor, targets: Tensor) -> Tensor:
    """Σ_k T_k max(0, 0.9 − |c_k|)² + λ (1 − T_k) max(0, |c_k| − 0.1)², for lengths (B, K) (CapsGNN, Eq. 4)."""
    classes = lengths.shape[1]
    true = torch.nn.functional.one_hot(targets.long(), classes).bool()
    absent = 1.0 if classes == 2 else 0.5
    return torch.where(true, (0.9 - lengths).relu() ** 2, absent * (lengths - 0.1).relu() ** 2).sum(dim=1)


def histogram_loss(decoded: Tensor, counts: Tensor) -> Tensor:
    """Mean squared error over the entries present plus that over those absent (CapsGNN, Eq. 5).

    `counts` (B, H) are scaled by each graph's largest before they are compared with `decoded`.
    """
    present = counts > 0
    found = present.sum(dim=1, keepdim=True)
    among = torch.where(present, found, counts.shape[1] - found)
    return ((decoded - counts / counts.amax(dim=1, keepdim=True).clamp(min=1)) ** 2 / among).sum(dim=1)


class Decoder(NamedTuple):
    """Two layers, with a ReLU between and a sigmoid after, from a class capsule to H counts."""

    first: Tensor  # (hidden, d)
    first_bias: Tensor
    second: Tensor  # (H, hidden)
    second_bias: Tensor


def capsule_loss(
    capsules: Tensor, targets: Tensor, x: Tensor, ptr: Tensor, decoder: Decoder | None = None, weight: float = 0.0
) -> Tensor:
    """The margin loss (B,) of class capsules (B, K, d), plus `weight` times the decoder's histogram loss.

    The decoder rebuilds each graph's sums of the first H columns of x (N, F) from the capsule of its class.
    """
    graphs, classes, width = check_shape("The capsules", capsules, None, None, None)
    nodes, features = check_shape("x", x, None, None)
    check_shape("The targets", targets, graphs)
    check_indices("The targets", targets, 0, classes)
    check_shape("ptr", ptr, graphs + 1)
    check_ptr("ptr", ptr, nodes)
    if decoder:
        hidden, _ = check_shape("The decoder's first weight", decoder.first, None, width)
        check_shape("The decoder's first bias", decoder.first_bias, hidden)
        counted, _ = check_shape("The decoder's second weight", decoder.second, None, hidden)
        check_shape("The decoder's second bias", decoder.second_bias, counted)
        if counted > features:
            raise ValueError(f"x must have the {counted} columns that the decoder rebuilds. Got {features}.")

    if kernels_take(capsules, x, *decoder or ()) and not x.requires_grad:
        given = {"targets": array(targets, np.int64), "x": array(x), "ptr": array(ptr, np.int64)}
        return run(kernels.capsule_loss, capsules, *decoder or (), **given, weight=float(weight))
    loss = margin_loss(torch.linalg.vector_norm(capsules, dim=-1), targets)
    if not decoder:
        return loss
    inner = linear(capsules[torch.arange(graphs), targets], decoder.first, decoder.first_bias).relu()
    decoded = linear(inner, decoder.second, decoder.second_bias).sigmoid()
    return loss + weight * histogram_loss(decoded, sum_by_graph(x[:, :counted], ptr))
