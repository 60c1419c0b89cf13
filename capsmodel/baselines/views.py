"""A method's own representation of graphs, narrowed to the directions in which the training graphs differ most."""

import numpy as np
from scipy.sparse import csr_array

from capsmodel.arrays import Array

WIDTH = 32
LANDMARKS = 256


def spread(count: int, most: int = LANDMARKS) -> Array:
    """Ascending positions, spaced evenly among `count`."""
    return np.arange(min(count, most)) * count // min(count, most)


def centred(kernel: Array) -> Array:
    """The kernel between the same points, once their mean is at the origin."""
    return kernel - kernel.mean(axis=0) - kernel.mean(axis=1, keepdims=True) + kernel.mean()


def kernel_axes(kernel: Array) -> Array:
    """Kernel PCA on L landmarks: (L, WIDTH) that turn a graph's kernel with them into coordinates.

    The coordinates are not centred, which changes no distance. Axes beyond the kernel's rank are zero.
    """
    values, vectors = np.linalg.eigh(centred(kernel))
    kept = np.flatnonzero(values > 1e-6 * np.abs(kernel).max())[::-1][:WIDTH]
    return np.pad(vectors[:, kept] / np.sqrt(values[kept]), ((0, 0), (0, WIDTH - len(kept))))


def feature_axes(features: csr_array) -> Array:
    """(F, WIDTH): the same for features, which is plain PCA."""
    landmarks = features[spread(features.shape[0])]
    return (landmarks.T @ kernel_axes((landmarks @ landmarks.T).toarray())).astype(np.float16)
