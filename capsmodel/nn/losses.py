"""The losses of capsule networks, one number a graph."""

import torch
from torch import Tensor


def margin_loss(lengths: Tensor, targets: Tensor) -> Tensor:
    """Σ_k T_k max(0, 0.9 − |c_k|)² + λ (1 − T_k) max(0, |c_k| − 0.1)², for lengths (B, K) (CapsGNN, Eq. 4)."""
    classes = lengths.shape[1]
    true = torch.nn.functional.one_hot(targets, classes).bool()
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
