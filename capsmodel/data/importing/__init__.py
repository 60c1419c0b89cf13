"""From a file that was read to a dataset that can be trained on, checked on the way."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data import oddities, schemes
from capsmodel.data.columns import Columns
from capsmodel.data.dataset import FOLDS, PARTS, Dataset
from capsmodel.data.duplicates import duplicates
from capsmodel.data.elements import node_kind
from capsmodel.data.importing import outcomes, repeats
from capsmodel.data.importing.choices import Choices
from capsmodel.data.importing.sheet import PART_OF, SMALLEST_CLASS, Sheet
from capsmodel.data.readers import Reading
from capsmodel.data.readers.text import key, listed
from capsmodel.data.uniform import uniform
from capsmodel.errors import InputError

__all__ = ["Choices", "Imported", "build", "chosen_rows"]


@dataclass(frozen=True, eq=False)
class Imported:
    dataset: Dataset
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def build(reading: Reading, name: str, choices: Choices | None = None) -> Imported:
    choices = choices or Choices()
    sheet = chosen_rows(Sheet.of(reading), choices.only)
    outcome = outcomes.read(sheet, choices)
    first, others = outcome.columns[:3], outcome.columns[3:]
    source = ", ".join(map(repr, first)) + f" and {len(others)} more" * bool(others)
    notes = [*reading.notes, f"{outcome.kind.capitalize()} come from {source}.", *outcome.notes]
    if choices.only:
        notes.append(f"{len(sheet.records):,} of the {len(reading.graphs):,} rows have {' and '.join(choices.only)}.")
    if choices.split is None:
        found = filter(sheet.is_split, sheet.names)
        notes += [
            f"The column {column!r} divides the graphs into training and test: --split uses it." for column in found
        ]
    warnings = [*(f"Left out, {problem}" for problem in reading.problems), *outcome.warnings]

    about = f"Your own data, read as {reading.format}, with {outcome.kind} from {source}."
    graphs = tuple(record.graph for record in sheet.records if record.graph is not None)
    dataset = Dataset(name.strip(), graphs, outcome.targets, outcome.names, "none", about, reading.label_codes)
    dataset = replace(dataset, recipe=reading.recipe, target_kind=outcome.kind, **_design(sheet, choices))
    if blank := np.flatnonzero(~(known := _known(dataset))).tolist():
        warnings.append(f"Left out for want of a usable value in {source}: {sheet.places(blank)}.")
    dataset = _subset(dataset, known)

    groups = duplicates(dataset.graphs)
    places = [record.place for record in compress(sheet.records, known)]
    warnings += repeats.report(dataset, groups, places, choices.drop_duplicates)
    if choices.drop_duplicates:
        dataset = replace(dataset, targets=repeats.merged(dataset, groups))
        dataset = _subset(dataset, _known(dataset))
    if dataset.target.exclusive:
        dataset = _with_sound_classes(dataset, sheet, outcome.columns[0], choices, warnings)
    else:
        _require_variety(dataset)

    graphs = uniform(dataset.graphs, dataset.recipe)
    columns = Columns.of(graphs)
    dataset = replace(dataset, graphs=columns, node_kind=node_kind(columns.vocabulary("labels")))
    dataset = _wanting(dataset, outcome.wanted)
    dataset = _with_folds(dataset, warnings)
    warnings += oddities.found_in(graphs, dataset.recipe)
    notes += [f"Rankings go by {dataset.target.ranked_by(dataset.target.wanted)}.", schemes.describe(dataset)]
    return Imported(dataset, tuple(notes), tuple(warnings))


def chosen_rows(sheet: Sheet, conditions: tuple[str, ...]) -> Sheet:
    for condition in conditions:
        column, _, value = condition.partition("=")
        sheet = sheet.only(column.strip(), value.strip())
    return sheet


def _design(sheet: Sheet, choices: Choices) -> dict[str, Any]:
    """The dataset's groups and split."""
    design: dict[str, Any] = {}
    if choices.group is not None:
        cells = sheet.cells(column := sheet.find(choices.group))
        if len(sheet.distinct(column)) < 2:
            raise InputError(f"Folds need two groups or more, and the column {column!r} has fewer.")
        design["groups"] = tuple(cell or record.place for cell, record in zip(cells, sheet.records, strict=True))
    if choices.split is not None:
        cells = sheet.cells(column := sheet.find(choices.split))
        if unknown := [row for row, cell in enumerate(cells) if key(cell) not in PART_OF]:
            raise sheet.fault(column, unknown, "none of train, validation and test")
        design["split"] = np.array([PART_OF[key(cell)] for cell in cells], np.int8)
    return design


def _known(dataset: Dataset) -> Array:
    return np.isfinite(dataset.target.measured(dataset.targets)).sum(axis=1) > 0


def _subset(dataset: Dataset, kept: Array) -> Dataset:
    return replace(
        dataset,
        graphs=tuple(compress(dataset.graphs, kept)),
        targets=dataset.targets[kept],
        groups=dataset.groups and tuple(compress(dataset.groups, kept)),
        split=None if dataset.split is None else dataset.split[kept],
    )


def _with_sound_classes(dataset: Dataset, sheet: Sheet, column: str, choices: Choices, warnings: list[str]) -> Dataset:
    """The dataset without empty or dropped classes, and with no more folds than its smallest class has graphs."""
    counts, drop = np.array(dataset.target.counts(dataset.targets)), choices.drop_small_classes
    small = (counts > 0) & (counts < (FOLDS if drop else SMALLEST_CLASS))
    kept = (counts > 0) & ~small
    if np.count_nonzero(counts) < 2:
        found = f"a single class, {dataset.class_names[counts.argmax()]!r}" if counts.any() else "no class"
        raise InputError(f"Training needs two classes or more, and {column!r} gives {found}.")
    if small.any():
        places = {record.graph: record.place for record in sheet.records}
        firsts = {k: places[dataset.graphs[int(np.argmax(dataset.targets == k))]] for k in np.flatnonzero(small)}
        sizes = listed([f"{dataset.class_names[k]!r} has {counts[k]} ({place})" for k, place in firsts.items()])
        message = (
            f"Classes of {column!r} that are too small, with under {FOLDS if drop else SMALLEST_CLASS} graphs: {sizes}."
        )
        if not drop or kept.sum() < 2:
            numeric = choices.threshold is None and sheet.is_numeric(column)
            advice = " Add graphs, or drop small classes." * int((counts >= FOLDS).sum() > 1)
            raise InputError(message + advice + " If it is a measurement, give --value or a threshold." * numeric)
        warnings.append(f"{message} They are left out.")
    if (smallest := int(counts[kept].min())) < FOLDS and dataset.split is None:
        warnings.append(
            f"The smallest class has {smallest} graphs, so runs have no more than {smallest} folds by default."
        )
    dataset = _subset(dataset, kept[dataset.targets])
    names, targets = tuple(compress(dataset.class_names, kept)), (np.cumsum(kept) - 1)[dataset.targets]
    return replace(dataset, class_names=names, targets=targets, fold_count=min(FOLDS, smallest))


def _require_variety(dataset: Dataset) -> None:
    if len(dataset) < FOLDS:
        raise InputError(f"Training on {dataset.target_kind} needs {FOLDS} graphs or more. There are {len(dataset)}.")
    measured = dataset.target.measured(dataset.targets)
    if len(constant := np.flatnonzero(~(np.fmin.reduce(measured) < np.fmax.reduce(measured)))):
        truth = next(filter(None, dataset.target.truths(dataset.targets, constant[0])), "empty")
        raise InputError(f"The column {dataset.class_names[constant[0]]!r} is constant: it is {truth} in every row.")


def _wanting(dataset: Dataset, wanted: str | None) -> Dataset:
    """What would be wanted anyway is not recorded: the dataset then has the same bytes as in format 1."""
    if dataset.target.exclusive and wanted not in (None, *dataset.class_names):
        raise InputError(f"The wanted class {wanted!r} has too few graphs, and was left out.")
    chosen = replace(dataset, wanted=wanted)
    return dataset if chosen.target == dataset.target else chosen


def _with_folds(dataset: Dataset, warnings: list[str]) -> Dataset:
    """The dataset with its default scheme: the strictest that gives it folds."""
    if dataset.groups is not None:
        dataset = replace(dataset, fold_count=min(dataset.fold_count, max(2, len(set(dataset.groups)))))
    if dataset.split is not None:
        for part in ("train", "test"):
            if PARTS.index(part) not in dataset.split:
                raise InputError(f"The split column has no {part} rows with a graph and a target.")
    for scheme in filter(schemes.schemes_for(dataset).__contains__, schemes.SCHEMES):
        try:
            warnings += schemes.doubts(dataset, schemes.folds_for(dataset, 0, scheme))
            break
        except InputError as error:
            if scheme not in ("cluster", "scaffold"):
                raise
            warnings.append(f"No {scheme} folds. {error}")
    return replace(dataset, fold_scheme=scheme)
