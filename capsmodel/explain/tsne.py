"""t-SNE (van der Maaten and Hinton 2008) with exact repulsion, which vectorises better than any tree at this size."""

import numpy as np
import scipy.sparse

from capsmodel.arrays import Array
from capsmodel.nn.kernels.simd import kernel

_STEPS, _EARLY_STEPS, _EXAGGERATION = 500, 120, 12.0


def principal_plane(vectors: Array) -> Array:
    """(n, 2): the two leading principal components. scikit-learn takes longer to import than a page may wait."""
    centred = np.pad(vectors - vectors.mean(axis=0), ((0, 0), (0, 1))).astype(np.float64)  # there may be just one
    _, axes = np.linalg.eigh(centred.T @ centred)
    return (centred @ axes[:, [-1, -2]]).astype(np.float32)


def affinities(vectors: Array, perplexity: float) -> scipy.sparse.csr_array:
    """The joint probabilities, from each point's 3 × perplexity nearest neighbours."""
    from sklearn.neighbors import NearestNeighbors

    points = len(vectors)
    search = NearestNeighbors(n_neighbors=min(points - 1, int(3 * perplexity) + 1), algorithm="brute")
    distances, neighbours = search.fit(vectors.astype(np.float64)).kneighbors()
    distances = distances**2 - distances[:, :1] ** 2
    distances = (distances / np.maximum(distances.max(axis=1, keepdims=True), 1e-30)).astype(np.float32)
    log_precision = np.full((points, 1), 10, dtype=np.float32)
    for step in 10 * 0.5 ** np.arange(16, dtype=np.float32):  # bisection, for all points at once
        exponents = np.minimum(distances * np.exp(log_precision), 60)
        weights = np.exp(-exponents)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * exponents).sum(axis=1, keepdims=True) / total
        log_precision += np.where(entropy > np.log(perplexity), step, -step)
    rows = np.arange(0, neighbours.size + 1, neighbours.shape[1])
    given = scipy.sparse.csr_array(((weights / total).ravel(), neighbours.ravel(), rows), shape=(points, points))
    return scipy.sparse.csr_array((given + given.T) / (2 * points), dtype=np.float32)


@kernel()
def gradient(plane: Array, row_ptr: Array, columns: Array, joint: Array, exaggeration: float) -> Array:
    """Of the Kullback–Leibler divergence, for points stored as (2, n)."""
    x, y, one = plane[0], plane[1], np.float32(1)
    pull, push, total = np.zeros_like(plane), np.zeros_like(plane), 0.0
    for i in range(len(x)):
        here_x, here_y = x[i], y[i]
        sum_x = sum_y = closeness = np.float32(0)
        for j in range(len(x)):
            dx, dy = here_x - x[j], here_y - y[j]
            q = one / (one + dx * dx + dy * dy)
            closeness += q
            sum_x += q * q * dx
            sum_y += q * q * dy
        push[0, i], push[1, i], total = sum_x, sum_y, total + float(closeness) - 1
        sum_x = sum_y = np.float32(0)
        for entry in range(np.uint64(row_ptr[i]), np.uint64(row_ptr[i + 1])):
            dx, dy = here_x - x[np.uint64(columns[entry])], here_y - y[np.uint64(columns[entry])]
            q = joint[entry] / (one + dx * dx + dy * dy)
            sum_x += q * dx
            sum_y += q * dy
        pull[0, i], pull[1, i] = sum_x, sum_y
    for axis in range(2):
        for i in range(len(x)):
            pull[axis, i] = 4 * (exaggeration * pull[axis, i] - push[axis, i] / total)
    return pull


def tsne(vectors: Array, perplexity: float = 30) -> Array:
    """(n, d) to (n, 2), the same every time. The perplexity is lowered where there are too few points for it."""
    start = principal_plane(vectors)
    if len(vectors) < 5 or not start.any():
        return start
    joint = affinities(vectors, min(perplexity, (len(vectors) - 1) / 3))
    links = joint.indptr.astype(np.int64), joint.indices.astype(np.int32), joint.data
    jitter = 1e-6 * np.random.default_rng(0).standard_normal(start.shape)  # or equal vectors would hide each other
    plane = np.ascontiguousarray((1e-4 * start / start[:, 0].std() + jitter).T, dtype=np.float32)
    for steps, exaggeration, momentum in ((_EARLY_STEPS, _EXAGGERATION, 0.5), (_STEPS - _EARLY_STEPS, 1.0, 0.8)):
        rate = max(len(vectors) / (4 * exaggeration), 50)
        velocity, gains = np.zeros_like(plane), np.ones_like(plane)
        for _ in range(steps):
            slope = gradient(plane, *links, exaggeration)
            gains = np.maximum(np.where(velocity * slope < 0, gains + 0.2, gains * 0.8), 0.01)
            velocity = momentum * velocity - rate * gains * slope
            plane += velocity
    return plane.T.copy()
