"""The capsule non-linearity (Sabour et al. 2017, Eq. 1)."""

import torch
from torch import Tensor


def squash(capsules: Tensor) -> Tensor:
    """Shrink each vector to a length in [0, 1), keeping its direction."""
    length = torch.linalg.vector_norm(capsules, dim=-1, keepdim=True)
    return capsules * length / (1 + length**2)
