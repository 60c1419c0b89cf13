"""Adjacency matrices in a table, with or without the names of their rows and columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.readers.draft import CELLS, from_arcs
from capsmodel.data.readers.options import AmbiguousError, Options
from capsmodel.data.readers.record import Reading
from capsmodel.data.readers.table import TOTALS, Row, Table, cell
from capsmodel.data.readers.text import is_missing, key, number, whole
from capsmodel.errors import InputError

TITLE_ROWS = 8
SMALL = 4  # up to this many rows, a square of numbers may as well be edges with their weights


def _value(text: str) -> float:
    """Infinity for NaN, Inf and their like, which may stand on the diagonal; NaN for a word."""
    value = {"": 0.0, "false": 0.0, "true": 1.0}.get(text.lower(), number(text))
    if value is None:
        return np.inf if is_missing(text) else np.nan
    return value if abs(value) < 3e38 else np.inf


def _is_word(text: str) -> bool:
    return not np.isfinite(_value(text))


def _square(rows: Sequence[Row], skip: int, sparse: bool = False) -> Array | None:
    """The numbers after `skip` cells of each row, if they make a square.

    Empty cells are zeros. Only a `sparse` square may have nothing in its whole last column.
    """
    size, width = len(rows), max(map(len, rows), default=0) - skip
    if not rows or size**2 > CELLS or width > size or (width < size and not sparse):
        return None
    values, value = np.zeros((size, size), np.float32), cache(_value)
    for target, row in zip(values, rows, strict=True):
        target[: len(row) - skip] = list(map(value, row[skip:]))
    return values if np.isnan(values).mean() < 0.1 else None


def _starts_with_data(rows: Sequence[Row], square: Array, options: Options) -> bool:
    """Whether the first row and column of a square of numbers are a node's weights, and not the nodes' numbers.

    They are equal in both cases, if the matrix is symmetric.
    """
    corner, names, inner = rows[0][0], square[1:, 0], square[1:, 1:]
    if np.isnan(square[0, 1:]).any() or np.isnan(names).any() or sorted(rows[0]) == sorted(r[0] for r in rows[1:]):
        return False  # words, or the numbers that R writes without a corner
    diagonal = all(cell(row, k) == corner for k, row in enumerate(rows))
    mirrored = sorted(names) == sorted(square[0, 1:])
    matching = len(set(names)) == len(names) and mirrored and bool(np.isfinite(names).all())
    if options.header is not None and matching:
        return not options.header
    integers = matching and not (names % 1).any()
    counting = integers and names.min() in (0, 1) and names.max() - names.min() == len(names) - 1
    if number(corner) is None and not diagonal:  # a corner unlike the diagonal stands above names
        data, unsure = False, not integers and mirrored and bool((np.nan_to_num(names) % 1).any())
    elif not corner:
        data, unsure = not counting, integers and not counting
    else:
        binary = bool(np.isin(inner[np.isfinite(inner)], (0, 1)).all())
        data, unsure = True, integers and len(names) > SMALL and (counting or binary)
    if unsure and options.header is None:
        question = "The first row and column of the matrix could be the numbers of its nodes, or weights."
        raise AmbiguousError(question, "header", {"Numbers of nodes": True, "Weights": False})
    return not options.header if unsure else bool(data)


def _find(rows: Sequence[Row], options: Options) -> tuple[Array, Row | None, Row | None] | None:
    """The square that ends the table, with the names of its columns and of its rows."""
    if len(rows) < 2:
        return None
    if (square := _square(rows, 0)) is not None and _starts_with_data(rows, square, options):
        return square, None, None
    head, body = rows[0], rows[1:]
    names = tuple(whole(row[0]) for row in body)
    heading = tuple(map(whole, head[-len(body) :]))
    if (
        len(body) > 1
        and len(head) - len(body) in (0, 1)
        and (square := _square(body, 1, sparse=len(head) > len(body))) is not None
    ):
        if sorted(heading) == sorted(names):
            return square, heading, names
        if not head[0] and len(head) > len(body) > 2:
            return square, heading, names
    counting = heading in (tuple(map(str, range(first, first + len(body)))) for first in (0, 1))
    named = counting or all(map(_is_word, head)) or bool(options.header)
    if len(head) == len(body) and named and (square := _square(body, 0)) is not None:
        return square, heading, None
    if len(rows) > 2 and all(_is_word(row[0]) for row in rows) and (square := _square(rows, 1)) is not None:
        return None if np.isnan(square[0]).any() else (square, None, tuple(row[0] for row in rows))
    return None


def _without_totals(table: Table) -> Table:
    """The table without the last row and column that a pivot table adds."""
    *rows, last = table.rows
    if not rows or key(last[0]) not in TOTALS:
        return table
    width = next((len(row) - 1 for row in rows[:TITLE_ROWS] if len(row) > 2 and row[-1] == last[0]), None)
    notes = (*table.notes, f"Skipped as totals: {last[0]!r}.")
    return replace(table, rows=[row[:width] for row in rows], numbers=table.numbers[:-1], notes=notes)


def _is_something_else(square: Array, bare: bool) -> bool:
    """Whether a small square is more likely edges with their weights, or measurements."""
    if len(square) > SMALL or (bare and (np.nan_to_num(square[:, :2]) % 1).any()):
        return False
    if np.isin(square, (0, 1)).all():
        return len(square) < 3
    symmetric, hollow = (square == square.T).all(), not square.diagonal().any()
    if bare and len(square) > 2 and (symmetric or hollow):
        answers = {"An edge list": "edges", "An adjacency matrix": "matrix"}
        raise AmbiguousError(
            "The table is ambiguous: it could be an edge list or an adjacency matrix.", "layout", answers
        )
    return not (symmetric and hollow)


def _short_row(rows: Sequence[Row], separator: str) -> int | None:
    """The first row that ends early, unless the matrix is a triangle or writes its zeros as empty cells."""
    lengths = list(map(len, rows))
    if not separator or lengths == list(range(lengths[0], lengths[0] + len(rows))) or any("" in row for row in rows):
        return None
    return next((k for k, length in enumerate(lengths) if length < max(lengths)), None)


def _is_cut_triangle(rows: Sequence[Row], square: Array) -> bool:
    """Such a triangle has an empty row and column, which are gone from the table: what is left looks square."""
    upper = not any(any(row[:k]) for k, row in enumerate(rows))
    lower = all(len(row) <= k + 1 for k, row in enumerate(rows))
    return (upper or lower) and len(set(square.diagonal())) > 1


def read(table: Table, options: Options) -> Reading | None:
    """None for a table that is no matrix."""
    if len(table.rows) > 2 * max(map(len, table.rows[:1000])) + TITLE_ROWS:
        return None
    table = _without_totals(table)
    for start in range(min(TITLE_ROWS, len(table.rows))):
        rows = table.rows[start:]
        if (found := _find(rows, options)) is not None:
            break
        values = rows[0][len(rows[0]) > 2 :]  # after what may be a name
        if len(values) > 1 and not any(np.isnan(_value(text)) for text in values):
            return None  # a row of numbers is no title
    else:
        return None
    square, columns, names = found
    if (short := _short_row(rows[-len(square) :], table.separator)) is not None:
        if not (columns and names):
            return None
        raise InputError(f"Row {table.numbers[short - len(square)]} of the adjacency matrix is cut short.")
    if columns and names and columns != names:
        square = _align(square, columns, names)
    np.fill_diagonal(square, np.nan_to_num(square.diagonal(), nan=np.nan, posinf=0))
    if options.layout is None and not (columns and names) and _is_something_else(square, bare=not (columns or names)):
        return None
    if len(faults := np.argwhere(~np.isfinite(square))):
        line, position = table.numbers[-len(square) :][faults[0][0]], faults[0][1]
        where = repr(known[position]) if (known := names or columns) else position + 1
        raise InputError(f"Row {line} of the adjacency matrix has a cell that is not a number, in column {where}.")
    if not (columns or names) and _is_cut_triangle(rows, square):
        raise InputError("The table is a triangle of numbers without its diagonal. Write the whole matrix.")
    limits.check(int(np.count_nonzero(square)) // 2, limits.EDGES, "edges in one graph")
    names = names or columns
    ids = names if names and len(set(names)) == len(names) else None
    record = from_arcs(
        len(square), np.argwhere(square), square[square != 0], columns={"name": names} if names else {}, ids=ids
    )
    return Reading("Adjacency matrix", (record,), table.below(start).notes)


def _align(square: Array, columns: Row, names: Row) -> Array:
    """The columns in the order of the rows."""
    position = {name: index for index, name in enumerate(columns)}
    if position.keys() == set(names) and len(position) == len(names):
        return square[:, [position[name] for name in names]]
    # R calls columns V1 or X1, and pandas numbers repeated names C.1, C.2.
    renamed = all(
        a in (f"V{k}", f"X{b}") or a.split(".")[0] == b for k, (a, b) in enumerate(zip(columns, names, strict=True), 1)
    )
    if not renamed and not (square == square.T).all():
        raise InputError("The rows and the columns of the adjacency matrix must name the same nodes in one order.")
    return square
