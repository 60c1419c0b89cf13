"""From the chosen columns to a target for each row: a class, several labels, or numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.importing import measurements
from capsmodel.data.importing.choices import Choices
from capsmodel.data.importing.sheet import ANSWERS, Sheet
from capsmodel.data.readers.archive import natural_order
from capsmodel.data.readers.text import key, listed, whole
from capsmodel.data.targets import Kind, Numbers
from capsmodel.errors import InputError

MOST_CLASSES, MOST_COLUMNS = 100, 1_000


@dataclass(frozen=True, eq=False)
class Outcome:
    """As in a Dataset, but for every row of the sheet: some may have no target."""

    kind: Kind
    columns: Sequence[str]
    names: tuple[str, ...]
    targets: Array
    wanted: str | None
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


def read(sheet: Sheet, choices: Choices) -> Outcome:
    cut = choices.threshold is not None
    fitting = filter(sheet.is_numeric, sheet.candidates) if choices.values or cut else sheet.label_columns
    free = [name for name in fitting if key(name) not in (key(choices.split or ""), key(choices.group or ""))]
    columns = sheet.find_all(choices.values or choices.classes, free) or [sheet.likely(cut)]
    limits.check(len(columns), MOST_COLUMNS, "target columns")
    if blank := [column for column in columns if not sheet.distinct(column)]:
        raise measurements.empty(blank[0])
    if choices.values:
        return _numbers(sheet, columns, choices)
    if choices.threshold is not None:
        return _cut(sheet, columns, choices.threshold, choices.wanted)
    return _labels(sheet, columns, choices.wanted) if columns[1:] else _classes(sheet, columns[0], choices.wanted)


def _one_of(names: Sequence[str], wanted: str, noun: str) -> str:
    if found := [name for name in names if name.casefold() == whole(wanted.strip()).casefold()]:
        return found[0]
    raise InputError(f"The wanted {noun} must be one of {listed(list(names), 20)}. Got {wanted!r}.")


def _classes(sheet: Sheet, column: str, wanted: str | None) -> Outcome:
    if sheet.is_measurement(column):
        advice = "Give a threshold that divides it into two classes, or predict the number itself with --value"
        raise InputError(f"The column {column!r} is numeric. {advice}.")
    names = sorted(sheet.distinct(column), key=natural_order)
    if len(names) > MOST_CLASSES:
        raise InputError(f"The column {column!r} has {len(names):,} values; {MOST_CLASSES} classes is the limit.")
    if wanted is not None:
        wanted = _one_of(names, wanted, "class")
    elif sheet.is_yes_no(column):
        wanted = next(name for name in names if ANSWERS[name.lower()])
    position = {name: index for index, name in enumerate(names)}
    targets = np.array([position.get(cell, -1) for cell in sheet.cells(column)], np.int64)
    return Outcome("classes", [column], tuple(names), targets, wanted)


def _labels(sheet: Sheet, columns: Sequence[str], wanted: str | None) -> Outcome:
    """`wanted` is one of the columns, or else the word in them that means yes."""
    yes = next((text for name in columns for text in sheet.distinct(name) if _same(text, wanted)), None)
    if label := next((name for name in columns if _same(name, wanted)), None):
        yes = None
    elif wanted is not None and yes is None:
        _one_of(columns, wanted, "label")
    table = []
    for column in columns:
        cells, answers = sheet.cells(column), ANSWERS
        if yes is not None:
            others = [text.lower() for text in cells if text and not _same(text, yes)]
            answers = {max(set(others), key=others.count, default=""): False, yes.lower(): True}
        elif {"0", "-1"} <= set(cells):
            raise sheet.fault(column, [cells.index("-1")], "unclear beside 0: leave unmeasured cells empty")
        if unknown := [row for row, text in enumerate(cells) if text and text.lower() not in answers]:
            raise sheet.fault(column, unknown, "neither yes nor no, as each of several labels must be")
        table.append([answers[text.lower()] if text else np.nan for text in cells])
    return Outcome("labels", columns, tuple(columns), np.array(table, np.float64).T, label)


def _same(text: str, other: str | None) -> bool:
    return other is not None and text.casefold() == whole(other.strip()).casefold()


def _measure(sheet: Sheet, columns: Sequence[str]) -> tuple[list[measurements.Measurements], list[str], list[str]]:
    found = [measurements.read(sheet, column) for column in columns]
    for column, own in zip(columns, found, strict=True):
        measurements.require_numbers(sheet, column, own)
    return found, [note for own in found for note in own.notes], [text for own in found for text in own.warnings]


def _cut(sheet: Sheet, columns: Sequence[str], threshold: float, wanted: str | None) -> Outcome:
    found, notes, warnings = _measure(sheet, columns)
    reached = np.column_stack([own.reach(threshold) for own in found])
    for column, own, sides in zip(columns, found, reached.T, strict=True):
        if own.texts:
            warnings.append(f"{sheet.fault(column, own.texts, 'no number')} Such a cell counts as empty.")
        if unsettled := np.flatnonzero(np.isnan(sides) & np.isfinite(own.values)).tolist():
            what = f"{len(unsettled):,} bounds in {column!r} could lie on either side of {threshold:g}"
            warnings.append(f"{what}, and count as empty: {sheet.places(unsettled)}.")
    sides_of = [{"low": f"{column} < {threshold:g}", "high": f"{column} >= {threshold:g}"} for column in columns]
    if len(columns) == 1:
        names = tuple(sides_of[0].values())
        side = _one_of([*names, "high", "low"], wanted or found[0].wanted, "class")
        targets = np.nan_to_num(reached[:, 0], nan=-1).astype(np.int64)
        return Outcome("classes", columns, names, targets, sides_of[0].get(side, side), notes, warnings)
    chosen = [_one_of(["high", "low"], wanted or own.wanted, "side") for own in found]
    names = tuple(own[side] for own, side in zip(sides_of, chosen, strict=True))
    targets = np.where(np.array(chosen) == "high", reached, 1 - reached)
    return Outcome("labels", columns, names, targets, None, notes, warnings)


def _numbers(sheet: Sheet, columns: Sequence[str], choices: Choices) -> Outcome:
    found, notes, warnings = _measure(sheet, columns)
    for column, own in zip(columns, found, strict=True):
        if own.texts:
            raise sheet.fault(column, own.texts, "no number")
        if choices.logarithm and (unfit := np.flatnonzero(own.values <= 0).tolist()):
            raise sheet.fault(column, unfit, "not above 0 and so has no logarithm")
        if own.spans_magnitudes and not choices.logarithm:
            span = f"{column!r} runs from {np.nanmin(own.values):g} to {np.nanmax(own.values):g}"
            warnings.append(f"{span}, so its largest values will rule the error. Its logarithm (--log) is fairer.")
        if bounds := np.count_nonzero(own.sides):
            notes.append(f"{bounds:,} values of {column!r} are bounds: a prediction on their right side has no error.")
    values, sides = np.column_stack([own.values for own in found]), np.column_stack([own.sides for own in found])
    names = tuple(f"log10({column})" if choices.logarithm else column for column in columns)
    targets = Numbers.between(np.log10(values) if choices.logarithm else values, sides)
    wanted = _one_of(["high", "low"], choices.wanted or found[0].wanted, "direction")
    return Outcome("numbers", columns, names, targets, wanted, notes, warnings)
