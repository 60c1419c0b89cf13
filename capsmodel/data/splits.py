"""Folds: which graphs train, validate and test each of a run's models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from capsmodel.arrays import Array

FOLDS = 10


@dataclass(frozen=True, eq=False)
class Fold:
    """Three disjoint int64 arrays of graph indices."""

    train: Array
    validation: Array
    test: Array


def rotate(parts: Sequence[Array]) -> tuple[Fold, ...]:
    """Each part in turn is the test set, the next one validates and the others train."""
    everything = np.concatenate(parts)
    pairs = zip(parts, [*parts[1:], parts[0]], strict=True)
    return tuple(
        Fold(np.setdiff1d(everything, np.concatenate([test, validation])), np.sort(validation), np.sort(test))
        for test, validation in pairs
    )


def stratified_folds(targets: Array, seed: int) -> tuple[Fold, ...]:
    """Ten folds with the dataset's class shares, from the classes and the seed alone."""
    # RandomState's stream is frozen across NumPy versions, so a seed names the same folds for good.
    shuffled = np.random.RandomState(seed).permutation(len(targets))
    by_class = shuffled[np.argsort(targets[shuffled], kind="stable")].astype(np.int64)
    return rotate([by_class[part::FOLDS] for part in range(FOLDS)])
