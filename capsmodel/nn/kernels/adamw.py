"""A step of AdamW, as `torch.optim.AdamW` defines it."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.nn.kernels.simd import kernel

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@kernel(allocates=False)
def adamw_step(arrays: tuple[Array, ...], rate: float, decay: float) -> None:
    """Updates the flat arrays in place, all but the gradient."""
    weights, gradient, mean, square, steps = arrays
    steps[0] += 1
    kept, size = np.float32(1 - rate * decay), np.float32(rate / (1 - BETA1 ** steps[0]))
    correction = np.float32((1 - BETA2 ** steps[0]) ** -0.5)
    for i in range(len(weights)):
        mean[i] += np.float32(1 - BETA1) * (gradient[i] - mean[i])
        square[i] = np.float32(BETA2) * square[i] + np.float32(1 - BETA2) * gradient[i] * gradient[i]
        weights[i] = kept * weights[i] - size * mean[i] / (np.sqrt(square[i]) * correction + np.float32(EPSILON))
