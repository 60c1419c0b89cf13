"""Where tensors meet the kernels, which take NumPy arrays."""

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array


def can_compile_for(tensor: Tensor) -> bool:
    """Kernels run on the CPU in single precision; anything else takes the plain tensor path."""
    return tensor.is_cpu and tensor.dtype == torch.float32


def array(tensor: Tensor) -> Array:
    """The tensor's own memory when it is contiguous, otherwise a contiguous copy. Gradients must be off."""
    return np.ascontiguousarray(tensor.numpy())
