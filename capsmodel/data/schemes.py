"""The ways to divide a dataset into folds."""

import numpy as np

from capsmodel.data.dataset import Dataset, FoldScheme
from capsmodel.data.splits import Fold, grouped_folds, stratified_folds
from capsmodel.errors import InputError

SCHEMES: dict[FoldScheme, str] = {
    "random": "Each class is dealt out at random. Close analogues land on both sides.",
    "cluster": "Similar molecules stay in one fold, so the test asks about new chemistry.",
    "scaffold": "Molecules with the same ring scaffold stay in one fold.",
    "group": "Graphs with the same value in the group column stay in one fold.",
}


def schemes_for(dataset: Dataset) -> tuple[FoldScheme, ...]:
    """The schemes that the dataset allows, its default first."""
    molecules = dataset.statistics.molecules
    allowed = {"random": True, "cluster": molecules, "scaffold": molecules, "group": dataset.groups is not None}
    return tuple(sorted((name for name in SCHEMES if allowed[name]), key=lambda name: name != dataset.fold_scheme))


def folds_for(dataset: Dataset, seed: int, scheme: str | None = None) -> tuple[Fold, ...]:
    """Ten folds that depend on the dataset, the seed and the scheme alone."""
    scheme = scheme or dataset.fold_scheme
    if not 0 <= seed < 2**32:
        raise InputError(f"The split seed must be from 0 to {2**32 - 1}. Got {seed}.")
    if scheme == "random":
        return stratified_folds(dataset.targets, seed)
    if scheme not in (allowed := schemes_for(dataset)):
        raise InputError(f"The folds of {dataset.name} must be one of {', '.join(allowed)}. Got {scheme!r}.")
    if scheme == "group":
        return grouped_folds(dataset.targets, np.array(dataset.groups), seed)
    from capsmodel.data import similarity  # imports RDKit

    groups = similarity.clusters(dataset.graphs) if scheme == "cluster" else similarity.scaffolds(dataset.graphs)
    return grouped_folds(dataset.targets, groups, seed)
