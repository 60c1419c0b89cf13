"""What a file says of whole graphs, as a table with a row for each, and which column is likely the target."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from capsmodel.data.readers import AmbiguousError, Reading, Record
from capsmodel.data.readers.text import is_missing, key, listed, number, whole
from capsmodel.errors import InputError

MOST_NUMBERED_CLASSES = 20  # more whole numbers than this are a measurement, unless each is common
SMALLEST_CLASS = 3  # one graph to test, and two to train and validate
_PARTS = ("train training tr", "validation valid val dev", "test testing holdout heldout")
PART_OF = {word: part for part, words in enumerate(_PARTS) for word in words.split()}
_YES = "1 true t yes y + active positive pos toxic"
_NO = "0 -1 false f no n - inactive negative neg nontoxic non-toxic"
ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_USUAL = ("class", "classlabel", "graphlabel", "target", "y", "active", "label", "activity", "outcome", "folder")
_NEVER = re.compile(r".*(smiles|inchi).*|file|name|sharedname|.*id|directed|multigraph|selected")
BOUND_SIGNS = "<>=~≤≥≈＜＞ "


@dataclass(frozen=True, eq=False)
class Sheet:
    records: tuple[Record, ...]  # each has a graph
    names: tuple[str, ...]
    _cells: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, reading: Reading) -> "Sheet":
        records = tuple(record for record in reading.records if record.graph is not None)
        return cls(records, tuple(dict.fromkeys(name for record in records for name in record.fields)))

    def cells(self, column: str) -> list[str]:
        """A value for each graph, "" where it is missing. Spellings that differ in case alone become the first."""
        if column not in self._cells:
            texts = [record.fields.get(column, "") for record in self.records]
            first: dict[str, str] = {}
            spelled = {text: first.setdefault(whole(text).casefold(), whole(text)) for text in dict.fromkeys(texts)}
            # These two may be classes in their own right.
            spelled |= {text: "" for text in spelled if is_missing(text) and text.lower() not in ("-", "none")}
            self._cells[column] = [spelled[text] for text in texts]
        return self._cells[column]

    def distinct(self, column: str) -> set[str]:
        return set(self.cells(column)) - {""}

    def places(self, rows: Sequence[int]) -> str:
        return listed([self.records[row].place for row in rows])

    def fault(self, column: str, rows: Sequence[int], what: str) -> InputError:
        """The error for cells that are `what`, which completes "which is"."""
        text, others = self.records[rows[0]].fields.get(column, ""), rows[1:]
        found = f"has {text[:40]!r}, which is {what}" if text else "is empty"
        more = f" The same goes for {self.places(others)}." if others else ""
        return InputError(f"In the column {column!r}, {self.records[rows[0]].place} {found}.{more}")

    def find(self, wanted: str) -> str:
        """The column of that name, in any case."""
        for found in ([name for name in self.names if spell(name) == spell(wanted)] for spell in (str, key)):
            if len(found) == 1:
                return found[0]
        raise InputError(f"The file has no column {wanted!r}. It has: {listed(list(self.names), 20) or 'none'}.")

    def find_all(self, wanted: Sequence[str], among: Collection[str]) -> list[str]:
        """Columns by name, where a * stands for any part of the name of one `among` these."""
        found = []
        for name in wanted:
            if "*" not in name or name in self.names:
                found.append(self.find(name))
            elif matching := [column for column in among if fnmatchcase(column.lower(), name.lower())]:
                found += matching
            else:
                raise InputError(f"No column is like {name!r}. These could be: {listed(list(among), 20) or 'none'}.")
        return list(dict.fromkeys(found))

    def only(self, column: str, value: str) -> "Sheet":
        """The rows with that value. A * keeps all, and hides the column, so that nothing is made of its differences."""
        cells = self.cells(column := self.find(column))
        if value == "*":
            return Sheet(self.records, tuple(name for name in self.names if name != column))
        wanted = plain(whole(value))
        if not (kept := [record for record, cell in zip(self.records, cells, strict=True) if plain(cell) == wanted]):
            raise InputError(f"No row has {value!r} in {column!r}. It has: {listed(sorted(self.distinct(column)))}.")
        return Sheet(tuple(kept), self.names)

    def is_numeric(self, column: str) -> bool:
        texts = self.distinct(column)
        return 2 * sum(number(text.lstrip(BOUND_SIGNS)) is not None for text in texts) > len(texts)

    def is_measurement(self, column: str) -> bool:
        """Whether the column holds numbers that cannot be the codes of classes."""
        cells = self.cells(column)
        numbers = {value for text in set(cells) if (value := number(text.lstrip(BOUND_SIGNS))) is not None}
        scattered = len(numbers) > max(MOST_NUMBERED_CLASSES, sum(map(bool, cells)) / SMALLEST_CLASS)
        inexact = any(value % 1 for value in numbers) or any(text[:1] in "<>" for text in self.distinct(column))
        return self.is_numeric(column) and (scattered or (len(numbers) > 2 and inexact))

    def is_yes_no(self, column: str) -> bool:
        return {ANSWERS.get(text.lower()) for text in self.distinct(column)} == {True, False}

    @property
    def label_columns(self) -> list[str]:
        """Those that say yes or no in nine cells of ten: one with a mistake must be refused, not passed over."""

        def answers(cells: list[str]) -> bool:
            return 10 * sum(cell.lower() in ANSWERS for cell in cells) >= 9 * sum(map(bool, cells))

        return [name for name in self.varying if self.distinct(name) and answers(self.cells(name))]

    def is_split(self, column: str) -> bool:
        parts = {PART_OF.get(key(text)) for text in self.distinct(column)}
        return len(parts) > 1 and None not in parts

    @property
    def varying(self) -> list[str]:
        return [name for name in self.names if len(self.distinct(name)) > 1 or key(name) in _USUAL]

    @property
    def candidates(self) -> list[str]:
        """The columns that could be targets: no structures, identifiers or splits."""
        return [name for name in self.varying if not (_NEVER.fullmatch(key(name)) or self.is_split(name))]

    def likely(self, numeric: bool = False) -> str:
        """The only likely target. With `numeric`, it is to be cut at a threshold."""
        likely = self.candidates
        measured = {name for name in likely if (self.is_numeric if numeric else self.is_measurement)(name)}
        sorting = {name for name in likely if 1 < len(set(self.cells(name))) <= max(2, len(self.records) // 2)}
        sorting -= {name for name in likely if self.is_measurement(name)}
        usual = {name for name in likely if key(name) in _USUAL}
        # Each preference narrows the choice, unless it would leave nothing.
        for preferred in (measured, measured - sorting) if numeric else (measured | sorting,):
            likely = [name for name in likely if name in preferred] or likely
        for preferred in (usual, usual & sorting):
            likely = [name for name in likely if name in preferred] or likely
        if "folder" in likely and any(name != "folder" and self._agree(name, "folder") for name in likely):
            likely.remove("folder")
        if len(likely) > 1:
            raise AmbiguousError("Several columns could hold the class.", "class", {name: name for name in likely[:30]})
        if not likely:
            raise InputError(
                "The graphs have no classes. Give a class column or attribute, or a folder for each class."
            )
        return likely[0]

    def _agree(self, one: str, other: str) -> bool:
        """Whether two columns sort the graphs alike."""
        pairs = set(zip(self.cells(one), self.cells(other), strict=True))
        return len(pairs) == len(set(self.cells(one))) == len(set(self.cells(other)))


def plain(text: str) -> str:
    """One spelling for a unit or a type: uM for µM."""
    return text.casefold().replace("μ", "u").strip("'\" ")
