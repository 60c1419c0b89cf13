"""Long representations made short enough to store for every graph of every fold."""

from functools import lru_cache

import numpy as np
import scipy.sparse

from capsmodel.arrays import Array
from capsmodel.training.trace import CapsuleLayer

WIDTH = 128


def view(name: str, rows: Array) -> CapsuleLayer:
    return CapsuleLayer(name, "view", (name,), rows[:, None])


def shorten(rows: Array | scipy.sparse.csr_array) -> Array:
    """`rows` (B, any length) as at most 128 numbers each, at nearly the same distances from each other.

    A count sketch (Charikar et al. 2002): each column is added to one of 128 with a random sign. Squared distances
    are right on average, and exactly right for rows that are short enough already.
    """
    sketched = rows @ _sketch(rows.shape[1])
    return np.asarray(sketched.toarray() if scipy.sparse.issparse(sketched) else sketched, dtype=np.float32)


@lru_cache(maxsize=8)
def _sketch(length: int) -> scipy.sparse.csr_array:
    random = np.random.RandomState(0)  # a frozen stream, so that a new graph lands among the stored ones
    signs = random.choice(np.array([-1, 1], dtype=np.float32), length)
    return scipy.sparse.csr_array((signs, (np.arange(length), random.permutation(length) % WIDTH)))
