"""Where an edge list starts, and which of its columns are the two ends."""

import re
from dataclasses import replace
from itertools import compress

from capsmodel.data.readers.record import AmbiguousError, Options
from capsmodel.data.readers.table import HEAD, Row, Table, cell, column
from capsmodel.data.readers.text import key, number
from capsmodel.errors import InputError

SAMPLE = 100_000  # rows that are searched for a node
_NOUNS = ("", "id", "node", "nodeid", "name", "vertex")
_STEMS = ("node", "vertex", "id", "protein", "gene", "atom", "atomindex", "user", "actor", "interactor")
SOURCES = (
    *(word + noun for word in ("source", "from", "src") for noun in _NOUNS),
    *(stem + end for stem in _STEMS for end in "1a"),
    *("startnode", "startid", "origin", "sender", "head", "parent", "ego", "start"),
)
TARGETS = (
    *(word + noun for word in ("target", "to", "dst", "dest", "tgt") for noun in _NOUNS),
    *(stem + end for stem in _STEMS for end in "2b"),
    *("endnode", "endid", "destination", "receiver", "recipient", "tail", "child", "alter", "end"),
)
_NOT_ENDS = re.compile(r"column1|id|index|edgeid|weight|type|label|interaction|relation|graph(id)?|time(stamp)?|date")


def locate(table: Table, options: Options) -> tuple[Table, Row, tuple[int, int]]:
    """The rows of edges, the column names (none without a header) and the positions of the ends."""
    start = None if options.header is False else table.find(SOURCES, TARGETS)
    if start is not None and (options.header or _recurring(table, start) < (1 if start else 2)):
        table = table.below(start)
        header = table.header()
        source, target = column(header, SOURCES), column(header, TARGETS)
        if source is not None and target is not None:
            return _body(table), header, (source, target)
        raise InputError("The table has several columns of one name for the source or the target.")
    start, headed = _start(table, options)
    table = table.below(start)
    if not headed:
        _check_plausible(table, options)
        return table, (), (0, 1)
    header = table.header()
    ends = [k for k, name in enumerate(header) if len(header) == 2 or not _NOT_ENDS.fullmatch(key(name))]
    if len(ends) < 2 or (len(header) > 3 and not _share_nodes(_body(table), ends[0], ends[1])):
        raise InputError("No graph was recognised in the table. Name the columns of an edge list source and target.")
    _check_plausible(_body(table), options)
    return _body(table), header, (ends[0], ends[1])


def _body(table: Table) -> Table:
    """The rows below the header, without a row of units or the header again, as in files that were joined."""
    header, rows, numbers, notes = table.rows[0], table.rows[1:], table.numbers[1:], table.notes
    bracketed = [all(not text or text[0] + text[-1] in ("()", "[]") for text in row) for row in rows[:2]]
    if bracketed == [True, False]:
        rows, numbers, notes = rows[1:], numbers[1:], (*notes, f"Skipped as units: row {numbers[0]}.")
    if header in rows and not any(_shape(header)):
        kept = [row != header for row in rows]
        rows, numbers = list(compress(rows, kept)), list(compress(numbers, kept))
    return replace(table, rows=rows, numbers=numbers, notes=notes)


def _recurring(table: Table, index: int) -> int:
    """How many of a row's first two cells are nodes of later rows."""
    this = table.rows[index]
    return len(set(this[:2]) & {text for row in table.rows[index:SAMPLE] if row != this for text in row[:2] if text})


def _share_nodes(table: Table, first: int, second: int) -> bool:
    rows = [row for row in table.rows[:SAMPLE] if len(row) > max(first, second)]
    return not {row[first] for row in rows}.isdisjoint(row[second] for row in rows)


def _shape(row: Row) -> list[bool]:
    return [number(text) is not None for text in row]


def _start(table: Table, options: Options) -> tuple[int, bool]:
    """The first row that is no title, and whether it is a header."""
    rows = table.rows
    usual = max((shapes := [_shape(row) for row in rows[-HEAD:]][::-1]), key=shapes.count)
    for index, row in enumerate(rows[: min(HEAD, len(rows) - 1)]):
        numeric, apart = all(_shape(row[:2])), table.numbers[index + 1] > table.numbers[index] + 1
        if len(row) < 2 and not (numeric and index):
            continue
        if not row[0]:
            return index, True
        known = numeric or _recurring(table, index) > 0
        next_fits = _shape(rows[index + 1]) == usual
        if not known and (len(row) != len(usual) or not next_fits or (apart and _shape(row) == usual and index < 5)):
            if next_fits and len(row) == len(usual) - 1 and rows[index + 1][0] == "1" and not apart:
                return index, True  # R's header, which has no name for the row numbers
            continue
        if options.header is not None:
            return index, options.header
        if not known and _shape(row) != usual:
            return index, True
        like_others = re.sub(r"\d+", "0", row[0]) in {re.sub(r"\d+", "0", other[0]) for other in rows[index + 1 : HEAD]}
        if _counts(table, index) if numeric else not (known or like_others):
            question = f"Row {table.numbers[index]} ({row[0][:30]}, {row[1][:30]}) could be a header or an edge."
            raise AmbiguousError(question, "header", {"A header": True, "An edge": False})
        return index, False
    return (0 if len(rows) > HEAD else len(rows) - 1), bool(options.header)


def _counts(table: Table, index: int) -> bool:
    """Whether a row gives the numbers of nodes and edges below it."""
    row, rest = table.rows[index], table.rows[index + 1 :]
    return len(rest) > 2 and row[-1] == str(len(rest)) and row[0] == str(len({n for r in rest for n in r[:2]}))


def _check_plausible(table: Table, options: Options) -> None:
    """Refuse what would pass for an edge list without being one."""
    head = table.rows[:1000]
    width = max(map(len, head), default=0)
    if width < 2:
        raise InputError("No graph was recognised: an edge list needs two nodes in each row.")
    if options.layout == "edges":
        return
    second = {number(row[1]) for row in head if len(row) > 1}
    zeros = sum(number(text) == 0 for row in head for text in row[:50])
    if width > 3 and 4 * zeros > len(head) * min(width, 50) and (second <= {0, 1, None} or width > 5):
        raise InputError(f"The table looks like an adjacency matrix, but it has {len(table.rows)} rows of {width}.")
    linked = _share_nodes(table, 0, 1)
    ragged = width > 2 and min(map(len, head)) < width and len({row[0] for row in head}) == len(head)
    if ragged and (linked or _share_nodes(table, 0, 2)):
        answers = {"One edge, then its data": "edges", "A node, then all its neighbours": "neighbours"}
        raise AmbiguousError("Each row could be one edge or a list of neighbours.", "layout", answers)
    decimal = [all(re.fullmatch(r"-?\d+[.,]\d+", cell(row, k)) for row in head) for k in (0, 1)]
    fractional = all(all(_shape(row[:2])) for row in head) and any((number(row[0]) or 0) % 1 for row in head)
    wordy = width > 2 and not any(any(_shape(row[2:])) for row in head)
    if fractional or decimal[0] != decimal[1] or ((wordy or width > 5) and not linked):
        raise InputError(
            "No graph was recognised: the first two columns do not look like nodes. "
            "Name the columns of an edge list source and target, or give --layout edges."
        )
