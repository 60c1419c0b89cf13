"""The capsule non-linearity (Sabour et al. 2017, Eq. 1)."""

import torch
from torch import Tensor


def squash(capsules: Tensor) -> Tensor:
    """Shrink each vector to a length in [0, 1), keeping its direction."""
    length = torch.linalg.vector_norm(capsules, dim=-1, keepdim=True)
    return capsules * length / (1 + length**2)


def squash_factor(sums: Tensor) -> Tensor:
    """What `squash` multiplies each vector by."""
    length = torch.linalg.vector_norm(sums, dim=-1)
    return length / (1 + length**2)
