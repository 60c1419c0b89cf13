"""Rows of text, before anything is known of what they hold."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress, pairwise
from typing import TypeAlias

from capsmodel import limits
from capsmodel.data.readers.text import clean, key, listed

Row: TypeAlias = tuple[str, ...]
HEAD = 30  # a header is looked for in this many rows
SMILES_LIKE = re.compile(r"(?=[A-Za-z\[*])(?:Br|Cl|[BCNOPSFIbcnops*\d=#$:/\\().%-]|\[[^\]\s]{1,20}\])++")
TOTALS = ("total", "totals", "grandtotal", "sum")


@dataclass(frozen=True, eq=False)
class Table:
    """Rows that are neither blank nor comments, without their empty cells at the end."""

    rows: Sequence[Row]
    numbers: Sequence[int]  # where each row stands in the file, from 1
    separator: str = ""  # none in a sheet
    notes: tuple[str, ...] = ()
    widths: Mapping[int, int] = field(default_factory=dict)  # of the top rows by their numbers, with their empty cells

    @property
    def spaced(self) -> bool:
        """Cells were divided at spaces, so the last may have been cut in pieces."""
        return self.separator == " "

    def find(self, *wanted: Collection[str]) -> int | None:
        """The first row with a column name from each of `wanted`."""
        names = ({key(cell) for cell in row} for row in self.rows[:HEAD])
        return next((index for index, row in enumerate(names) if all(row & set(some) for some in wanted)), None)

    def below(self, start: int) -> "Table":
        """The table without the title rows above row `start`."""
        if not start:
            return self
        note = f"Skipped above the table: row {listed([str(number) for number in self.numbers[:start]])}."
        return replace(self, rows=self.rows[start:], numbers=self.numbers[start:], notes=(*self.notes, note))

    def body(self) -> "Table":
        """The table without its first row."""
        return replace(self, rows=self.rows[1:], numbers=self.numbers[1:])

    def keeping(self, kept: Sequence[bool]) -> "Table":
        return replace(self, rows=list(compress(self.rows, kept)), numbers=list(compress(self.numbers, kept)))

    def has_row_numbers(self) -> bool:
        """R writes no name above them."""
        width, body = len(self.rows[0]), self.rows[1 : HEAD + 1]
        if not body or self.widths.get(self.numbers[0], width) > width:
            return False
        if not all(len(row) == width + 1 and row[0].isdecimal() and len(row[0]) < 10 for row in body):
            return False
        return body[0][0] == "1" if len(body) == 1 else all(int(a[0]) < int(b[0]) for a, b in pairwise(body))

    def _unnamed_columns(self) -> int:
        """How many follow the header. Other long rows may have a separator inside a cell, such as a decimal comma."""
        width, widest = len(self.rows[0]), max(map(len, self.rows))
        if self.separator in ("", "\t") or widest == width:
            return min(widest - width, 100 * width)
        if declared := min(widest, self.widths.get(self.numbers[0], width)) - width:
            return declared
        cut_number = any(
            len(row) > width and row[width].isdecimal() and row[width - 1].lstrip("-").isdecimal() for row in self.rows
        )
        if self.spaced or (cut_number and self.separator == ","):
            return 0
        # If a long row's cells had moved, the last named column would not hold what it holds in the other rows.
        usual = {re.sub(r"\d", "0", cell(row, width - 1)) for row in self.rows[1:] if len(row) <= width}
        in_place = all(re.sub(r"\d", "0", row[width - 1]) in usual for row in self.rows if len(row) > width)
        alike = len(self.rows) > 3 and all(len(row) == widest for row in self.rows[1:])
        return widest - width if in_place or alike else 0

    def header(self) -> Row:
        """The first row as distinct column names, with made-up ones for the columns that have none."""
        first = ("", *self.rows[0]) if self.has_row_numbers() else self.rows[0] + ("",) * self._unnamed_columns()
        counts = Counter(first)
        return tuple(
            name if name and counts[name] == 1 else f"{name or 'column'} {n}" for n, name in enumerate(first, 1)
        )


def column(header: Row, names: Iterable[str]) -> int | None:
    """The position of the first of `names` that the header has."""
    keys = [key(name) for name in header]
    return next((keys.index(name) for name in names if name in keys), None)


def cell(row: Row, position: int | None) -> str:
    return row[position] if position is not None and position < len(row) else ""


def collect(lines: Iterable[Sequence[str]], separator: str = "") -> Table:
    widths = {}
    rows, numbers, tidy = [], [], lru_cache(2 * limits.NODES)(clean)  # equal cells share their memory
    for number, line in enumerate(lines, 1):
        if len(line) > limits.NODES:
            limits.check(len(line), limits.NODES, "cells in one row")
        row = tuple(map(tidy, line))
        if row and not row[-1]:
            row = row[: next((end for end in range(len(row), 0, -1) if row[end - 1]), 0)]
        if row:
            rows.append(row)
            numbers.append(number)
            if len(rows) <= HEAD:
                widths[number] = len(line)
    margin = min((next(k for k, text in enumerate(row) if text) for row in rows[:HEAD]), default=0)
    if margin and not any(any(row[:margin]) for row in rows):
        rows, widths = [row[margin:] for row in rows], {line: width - margin for line, width in widths.items()}
    return Table(rows, numbers, separator, widths=widths)
