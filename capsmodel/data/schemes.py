"""The ways to divide a dataset into folds."""

from collections.abc import Sequence

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.data.dataset import PARTS, Dataset, FoldScheme
from capsmodel.data.kept import kept
from capsmodel.data.readers.text import listed
from capsmodel.data.splits import Fold, grouped_folds, hold_out, stratified_folds
from capsmodel.errors import InputError

MOST_FOLDS = 1_000
SCHEMES: dict[FoldScheme, str] = {
    "split": "The file's split column says which graphs train and which test, as one fold.",
    "group": "Graphs with the same value in the group column stay in one fold.",
    "cluster": "Similar molecules stay in one fold, so the test asks about new chemistry.",
    "scaffold": "Molecules with the same ring scaffold stay in one fold.",
    "random": "Graphs are dealt out at random, evenly by their target. Near twins can land on both sides.",
}


def schemes_for(dataset: Dataset) -> tuple[FoldScheme, ...]:
    """The schemes that the dataset allows: its default, and then the others from the strictest."""
    molecules = dataset.statistics.molecules
    allowed = {"split": dataset.split is not None, "group": dataset.groups is not None, "random": True}
    names = (name for name in SCHEMES if allowed.get(name, molecules))
    return tuple(sorted(names, key=lambda name: name != dataset.fold_scheme))


def settle(dataset: Dataset, scheme: str | None = None, count: int | None = None) -> tuple[FoldScheme, int]:
    """The scheme and the number of folds, with the dataset's defaults for whichever is not given."""
    allowed = schemes_for(dataset)
    if scheme is None:
        scheme = next(name for name in allowed if name != "split" or count in (None, 1))
    if (chosen := next((name for name in allowed if name == scheme), None)) is None:
        raise InputError(f"The folds of {dataset.name} must be one of {', '.join(allowed)}. Got {scheme!r}.")
    if chosen == "split":
        if count not in (None, 1):
            raise InputError(f"A split column is one fold. For {count} folds, choose {' or '.join(allowed[1:])} folds.")
        return chosen, 1
    if count is not None and not 2 <= count <= MOST_FOLDS:
        raise InputError(f"The number of folds must be from 2 to {MOST_FOLDS:,}. Got {count}.")
    return chosen, count or dataset.fold_count


def folds_for(dataset: Dataset, seed: int, scheme: str | None = None, count: int | None = None) -> tuple[Fold, ...]:
    """Folds that depend on these four alone."""
    if not 0 <= seed < 2**32:
        raise InputError(f"The split seed must be from 0 to {2**32 - 1}. Got {seed}.")
    scheme, count = settle(dataset, scheme, count)
    strata = dataset.target.strata(dataset.targets)
    if scheme == "random":
        return stratified_folds(strata, seed, count)
    if scheme != "split":
        return grouped_folds(strata, groups_of(dataset, scheme), seed, count)
    fold = Fold(*(np.flatnonzero(dataset.split == part) for part in range(len(PARTS))))
    groups = None if dataset.groups is None else np.array(dataset.groups)
    return (fold if len(fold.validation) else hold_out(strata, fold.test, seed, groups),)


def groups_of(dataset: Dataset, scheme: FoldScheme) -> Array:
    """What stays together under a scheme. Clusters and scaffolds take a while, and are kept in the cache."""
    if scheme == "group":
        return np.array(dataset.groups)

    def groups() -> Arrays:
        from capsmodel.data import similarity  # imports RDKit

        found = similarity.clusters(dataset.graphs) if scheme == "cluster" else similarity.scaffolds(dataset.graphs)
        return {"groups": np.unique(found, return_inverse=True)[1]}

    return kept(scheme, dataset.columns.smiles, groups)["groups"]


def doubts(dataset: Dataset, folds: Sequence[Fold]) -> list[str]:
    """Warnings for the classes or columns that the graphs of some fold cannot teach or test."""
    target, found = dataset.target, []
    measured = target.measured(dataset.targets)
    for part, graphs, outcome in (("train", "training", "learned"), ("test", "test", "tested")):
        tables = (measured[getattr(fold, part)] for fold in folds)
        if target.exclusive:
            fault, faulty = "no member of the class", np.array([~table.any(axis=0) for table in tables])
        else:
            fault = "one value at most of" if target.continuous else "one answer at most for the label"
            faulty = ~np.array([np.fmin.reduce(table) < np.fmax.reduce(table) for table in tables])
        if names := [repr(name[:38]) for name, own in zip(target.names, faulty.T, strict=True) if own.any()]:
            where = f" of {faulty.any(axis=1).sum()} of the {len(folds)} folds" * (len(folds) > 1)
            found.append(f"The {graphs} graphs{where} have {fault} {listed(names)}, which cannot be {outcome} there.")
    return found


def describe(dataset: Dataset) -> str:
    scheme, count = settle(dataset)
    folds = "the split" if scheme == "split" else f"{count} {scheme} folds"
    unvalidated = dataset.split is not None and PARTS.index("validation") not in dataset.split
    return f"Runs use {folds} by default. {SCHEMES[scheme]}" + " A tenth of the training rows validate." * unvalidated
