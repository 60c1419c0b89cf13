"""Delimited text and Excel sheets as rows of text, before anything is known of what they hold."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress, islice
from typing import TypeAlias

from capsmodel import limits
from capsmodel.data.readers.draft import CELLS, ITEMS
from capsmodel.data.readers.text import clean, key, listed
from capsmodel.errors import InputError

Row: TypeAlias = tuple[str, ...]
HEAD = 30  # a header is looked for in this many rows
SMILES_LIKE = re.compile(r"(?=[A-Za-z\[*])(?:Br|Cl|[BCNOPSFIbcnops*\d=#$:/\\().%-]|\[[^\]\s]{1,20}\])++")
TOTALS = ("total", "totals", "grandtotal", "sum")
_COMMENT = ("#", "%", "//")


@dataclass(frozen=True, eq=False)
class Table:
    """Rows that are neither blank nor comments, without their empty cells at the end."""

    rows: Sequence[Row]
    numbers: Sequence[int]  # where each row stands in the file, from 1
    spaced: bool = False  # cells were divided at spaces, so the last may have been cut in pieces
    notes: tuple[str, ...] = ()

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

    def header(self) -> Row:
        """The first row as distinct column names. R writes none above its row numbers."""
        first, body = self.rows[0], self.rows[1:]
        if body and all(len(row) == len(first) + 1 and row[0] == str(n) for n, row in enumerate(body[:HEAD], 1)):
            first = ("", *first)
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


def _collect(lines: Iterable[Sequence[str]], spaced: bool = False) -> Table:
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
    margin = min((next(k for k, text in enumerate(row) if text) for row in rows[:HEAD]), default=0)
    if margin and not any(any(row[:margin]) for row in rows):
        rows = [row[margin:] for row in rows]
    return Table(rows, numbers, spaced)


def _cells(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(sample: list[str]) -> str:
    """The one that divides most lines into the same number of cells."""
    sample = [re.sub(r'"[^"]*"?', "quoted", line) for line in sample]
    spaced = [line.split(" ")[0] for line in sample if re.match(r"[^\s,;]+ +[^\s,;][^\t]*$", line)]
    named_smiles = sum(len(word) > 3 and bool(SMILES_LIKE.fullmatch(word)) for word in spaced)
    decimal_commas = sum(bool(re.fullmatch(r"([^\s,;]+ +){2}[\d ,-]+\n?", line)) for line in sample)
    if 2 * max(named_smiles, decimal_commas) > len(sample):
        return " "

    def fit(separator: str) -> float:
        widths = Counter(len(row) for row in _cells(sample, separator) if len(row) > 1)
        # Spaces also stand inside cells, so they win only where most lines have no other separator.
        return 0.5 * len(sample) if separator == " " else (widths.total() + max(widths.values(), default=0) / 100)

    return max("\t;,| ", key=fit)


def from_text(text: str) -> Table:
    limits.check(text.count("\n"), ITEMS, "lines")
    declared = re.match(r'"?sep=(.)"?[,;]*\n', text)
    text = text[declared.end() - 1 :] if declared else text
    if re.match(r"\s*\([^()\n]*,[^()\n]*\),?\n", text):  # a Python tuple on each line
        text = re.sub(r"[()']", "", text)
    comments, separator = 0, ""

    def lines() -> Iterator[str]:
        nonlocal comments
        started = False
        for line in io.StringIO(text):
            # Below the top of a CSV file, "#tag" is a value.
            if line.lstrip().startswith(_COMMENT) and not (started and separator in ",;" and line[1:2].strip()):
                comments += 1
                # A header may be written as a comment.
                line = line.lstrip("#% ") if not started and re.match(r"[#% ]+smiles[\s,;]", line, re.I) else ""
            started = started or bool(line.strip())
            yield line

    try:
        sample = [line[:10_000] for line in islice(filter(str.strip, lines()), 2 * HEAD)]
        comments, separator = 0, declared[1] if declared else _separator(sample)
        if separator != " " and text.count('"') % 2 and re.search(rf'(^|{re.escape(separator)})"[^"]*\Z', text, re.M):
            line = text.count("\n", 0, text.rindex('"')) + 1
            raise InputError(f"A quotation mark in line {line} is never closed.")
        table = _collect(_cells(lines(), separator), separator == " ")
    except csv.Error as error:
        raise InputError(f"The file is not a table: {error}.") from error
    return replace(table, notes=(f"Comment lines skipped: {comments:,}.",) if comments else ())


def from_workbook(content: bytes) -> dict[str, Table]:
    """Every visible sheet that holds something, by name."""
    import openpyxl

    def texts(rows: Iterable[Sequence[object]]) -> Iterator[list[str]]:
        cells = 0
        for row in rows:
            limits.check(cells := cells + len(row) + 1, CELLS // 10, "cells in one sheet")
            yield ["" if value is None else str(value) for value in row]

    try:
        tables = {}
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers declare them wrongly
            if sheet.sheet_state == "visible":
                tables[sheet.title] = _collect(texts(sheet.iter_rows(values_only=True)))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise InputError("The Excel workbook is damaged.") from error
    return {name: table for name, table in tables.items() if table.rows}
