"""Folds: which graphs train, validate and test each of a run's models."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.dataset import FOLDS, PARTS, Dataset
from capsmodel.errors import InputError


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


def _deal(strata: Array, seed: int, count: int) -> list[Array]:
    # RandomState's stream is frozen across NumPy versions, so a seed names the same folds for good.
    shuffled = np.random.RandomState(seed).permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")].astype(np.int64)
    return [by_stratum[part::count] for part in range(count)]


def _pack(strata: Array, groups: Array, seed: int, count: int) -> list[Array]:
    names, groups = np.unique(groups, return_inverse=True)
    shares = np.zeros((len(names), strata.max() + 1))
    np.add.at(shares, (groups, strata), 1 / np.bincount(strata)[strata])
    shuffled = np.random.RandomState(seed).permutation(len(names))
    held, part_of = np.zeros((count, shares.shape[1])), np.empty(len(names), np.int64)
    # The largest groups go first, each to the part that has least of its strata; a tie goes to the smallest part.
    for group in shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]:
        part_of[group] = np.lexsort([held.sum(axis=1), (held * shares[group]).sum(axis=1)])[0]
        held[part_of[group]] += shares[group]
    return [np.flatnonzero(part_of[groups] == part) for part in range(count)]


def hold_out(strata: Array, test: Array, seed: int, groups: Array | None = None) -> Fold:
    """The fold in which a tenth of the graphs outside `test` validate: whole groups, where those come near a tenth."""
    rest = np.setdiff1d(np.arange(len(strata)), test)
    chosen = _deal(strata[rest], seed, FOLDS)[FOLDS // 2]  # the middle part holds a tenth, rounded to the nearest
    if groups is not None:
        whole = min(_pack(strata[rest], groups[rest], seed, FOLDS), key=lambda part: abs(len(part) - len(chosen)))
        if len(chosen) / 2 < len(whole) < 2 * len(chosen) and set(strata[rest[whole]]) >= set(strata[rest[chosen]]):
            chosen = whole
    return Fold(np.delete(rest, chosen), np.sort(rest[chosen]), np.sort(test))


def _folds(parts: Sequence[Array], strata: Array, seed: int, groups: Array | None = None) -> tuple[Fold, ...]:
    """Only where there are ten parts is the next part of the right size to validate."""
    return rotate(parts) if len(parts) == FOLDS else tuple(hold_out(strata, test, seed, groups) for test in parts)


def stratified_folds(strata: Array, seed: int, count: int = FOLDS) -> tuple[Fold, ...]:
    """Folds with the dataset's shares of each class or stratum, from the strata and the seed alone."""
    if len(strata) < count:
        raise InputError(f"{count} folds need at least {count} graphs, and there are {len(strata)}.")
    return _folds(_deal(strata, seed, count), strata, seed)


def grouped_folds(strata: Array, groups: Array, seed: int, count: int = FOLDS) -> tuple[Fold, ...]:
    """Folds that never test a group that they train on, with shares of the strata as even as the groups allow."""
    names, groups = np.unique(groups, return_inverse=True)
    if len(names) < count:
        raise InputError(f"{count} folds need at least {count} groups, and there are {len(names)}.")
    return _folds(_pack(strata, groups, seed, count), strata, seed, groups)


def check_folds(folds: Iterable[Any], dataset: Dataset) -> tuple[Fold, ...]:
    """Folds from Python: each a Fold, a mapping of train, validation and test, or those three lists of indices."""
    checked = tuple(_checked(fold, f"Fold {number} of the splits", dataset) for number, fold in enumerate(folds))
    if not checked:
        raise InputError("No folds were given.")
    return checked


def _checked(fold: Any, which: str, dataset: Dataset) -> Fold:
    named = vars(fold) if isinstance(fold, Fold) else fold
    try:
        parts = [np.asarray(part) for part in ([named[p] for p in PARTS] if isinstance(named, Mapping) else named)]
    except (KeyError, TypeError, ValueError):
        parts = []
    if len(parts) != 3 or not all(part.ndim == 1 and (part.dtype.kind in "iu" or not len(part)) for part in parts):
        raise InputError(f"{which} needs three lists of whole numbers: train, validation and test.")
    train, validation, test = (part.astype(np.int64) for part in parts)
    if not len(train) or not len(test):
        raise InputError(f"{which} has no {'test' if len(train) else 'training'} graphs.")
    indices = np.concatenate([train, validation, test])
    if len(outside := indices[(indices < 0) | (indices >= len(dataset))]):
        raise InputError(f"{which} names graph {outside[0]}, but {dataset.name} has 0 to {len(dataset) - 1}.")
    if (uses := np.bincount(indices)).max() > 1:
        raise InputError(f"{which} has graph {uses.argmax()} twice: train, validation and test overlap.")
    return Fold(np.sort(train), np.sort(validation), np.sort(test))


def read_splits(content: bytes, dataset: Dataset, whole: bool = True) -> tuple[Fold, ...]:
    """Folds from JSON: `{"folds": [{"train": [...], "validation": [...], "test": [...]}]}`, indices from 0.

    With `whole`, each must use every graph, as the folds of another dataset seldom do.
    """
    try:
        listed = [[fold[part] for part in PARTS] for fold in json.loads(content)["folds"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        listed = []
    if not listed:
        raise InputError('Splits must be JSON: {"folds": [{"train": [...], "validation": [...], "test": [...]}]}.')
    folds = check_folds(listed, dataset)
    for number, fold in enumerate(folds):
        if whole and (used := sum(map(len, vars(fold).values()))) < len(dataset):
            raise InputError(
                f"Fold {number} of the splits covers {used:,} of the {len(dataset):,} graphs of {dataset.name}."
                " Is it the file of another dataset?"
            )
    return folds
