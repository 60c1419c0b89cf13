"""Standardising the numbers on nodes and edges. NaN stands for a value that a graph does not have."""

from collections.abc import Sequence

import numpy as np

from capsmodel.arrays import Array

_CLIP = 8.0  # standard deviations


def filled(values: Array | None, rows: int, width: int) -> Array:
    """`values`, or NaN where a graph lacks what the training graphs had."""
    return values if values is not None and values.shape[1] == width else np.full((rows, width), np.nan)


def moments(table: Array) -> tuple[Array, Array]:
    """Each column's mean and deviation: 0 and 1 for a column without values, and a deviation of 1 for a constant."""
    known = np.ma.masked_invalid(table.astype(np.float64))
    means, scales = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    return means, np.where(scales < 1e-12, 1, scales)


def standardised(table: Array, means: Sequence[float] | Array, scales: Sequence[float] | Array) -> Array:
    return np.nan_to_num((table - np.asarray(means)) / np.asarray(scales)).clip(-_CLIP, _CLIP)
