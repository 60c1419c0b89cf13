"""What an import says of duplicate graphs, and what is left of them when they are dropped."""

from collections.abc import Sequence

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.duplicates import disagree

_FATES = {
    "classes": ("Graphs that occur in more than one class", "They are left out."),
    "labels": ("Graphs that occur with opposite labels", "Those labels count as empty."),
    "numbers": ("Graphs that occur with different values", "Each keeps its mean."),
}


def report(dataset: Dataset, groups: Sequence[list[int]], places: Sequence[str], dropping: bool) -> list[str]:
    def such_as(found: Sequence[list[int]], fate: str) -> str:
        examples = "; ".join(" = ".join(places[index] for index in group[:3]) for group in found[:3])
        return f"such as {examples}. {fate if dropping else 'All are kept.'}"

    warnings = []
    if groups:
        count = f"{sum(map(len, groups)) - len(groups):,} of the {len(dataset):,} repeat an earlier one"
        warnings.append(f"Duplicate graphs: {count}, {such_as(groups, 'One of each is kept.')}")
    if torn := [group for group in groups if disagree(dataset, group).any()]:
        what, fate = _FATES[dataset.target_kind]
        warnings.append(f"{what}: {len(torn):,}, {such_as(torn, fate)}")
    if (split := dataset.split) is not None and (across := [group for group in groups if np.ptp(split[group])]):
        warnings.append(
            f"Graphs that occur in two parts of the split: {len(across):,}, {such_as(across, 'The first stays.')}"
        )
    return warnings


def merged(dataset: Dataset, groups: Sequence[list[int]]) -> Array:
    """The targets, where the first of each group holds what the group says and the others nothing."""
    target, targets = dataset.target, dataset.targets.copy()
    for group in groups:
        own, torn = dataset.targets[group], disagree(dataset, group)
        targets[group[1:]] = target.unknown
        if target.exclusive:
            targets[group[0]] = target.unknown if torn.any() else own[0]
            continue
        for column, cells in enumerate(own.swapaxes(0, 1)):
            # Exact values go before bounds, of which the first is kept.
            known, exact = (test(cells.reshape(len(cells), -1)).all(axis=1) for test in (_is_known, np.isfinite))
            best = cells[exact].mean(axis=0) if exact.any() else cells[known.argmax()]
            targets[group[0], column] = target.unknown if torn[column] and not target.continuous else best
    return targets


def _is_known(cells: Array) -> Array:
    return ~np.isnan(cells)
