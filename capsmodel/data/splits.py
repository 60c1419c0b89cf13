"""Folds: which graphs train, validate and test each of a run's models."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.errors import InputError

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


def grouped_folds(targets: Array, groups: Array, seed: int) -> tuple[Fold, ...]:
    """Ten folds that never divide a group, with class shares as even as the groups allow."""
    names, groups = np.unique(groups, return_inverse=True)
    if len(names) < FOLDS:
        raise InputError(f"Ten folds need at least ten groups, and there are {len(names)}. Choose other folds.")
    shares = np.zeros((len(names), targets.max() + 1))
    np.add.at(shares, (groups, targets), 1 / np.bincount(targets)[targets])
    shuffled = np.random.RandomState(seed).permutation(len(names))
    held, part_of = np.zeros((FOLDS, shares.shape[1])), np.empty(len(names), np.int64)
    # The largest groups go first, each to the part that has least of its classes; a tie goes to the smallest part.
    for group in shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]:
        part_of[group] = np.lexsort([held.sum(axis=1), (held * shares[group]).sum(axis=1)])[0]
        held[part_of[group]] += shares[group]
    return rotate([np.flatnonzero(part_of[groups] == part) for part in range(FOLDS)])


def read_splits(content: bytes, dataset: Dataset) -> tuple[Fold, ...]:
    """Folds from JSON: `{"folds": [{"train": [...], "validation": [...], "test": [...]}]}`, indices from 0."""
    try:
        listed = [[fold[part] for part in Fold.__dataclass_fields__] for fold in json.loads(content)["folds"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        listed = []
    if not listed:
        raise InputError('Splits must be JSON: {"folds": [{"train": [...], "validation": [...], "test": [...]}]}.')
    for number, parts in enumerate(listed):
        if not all(isinstance(part, list) and part and all(type(index) is int for index in part) for part in parts):
            raise InputError(f"Fold {number} of the splits needs three lists of whole numbers, none of them empty.")
        indices = [index for part in parts for index in part]
        if outside := [index for index in indices if not 0 <= index < len(dataset)]:
            raise InputError(
                f"Fold {number} of the splits names graph {outside[0]}, but {dataset.name} has 0 to {len(dataset) - 1}."
            )
        if len(set(indices)) < len(indices):
            raise InputError(f"Fold {number} of the splits has a graph twice: train, validation and test overlap.")
        if len(indices) < len(dataset):
            raise InputError(
                f"Fold {number} of the splits covers {len(indices):,} of the {len(dataset):,} graphs of {dataset.name}."
                " Is it the file of another dataset?"
            )
    return tuple(Fold(*(np.sort(np.array(part, np.int64)) for part in parts)) for parts in listed)
