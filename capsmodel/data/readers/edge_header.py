"""Where an edge list starts, and which of its columns are the two ends."""

import re
from dataclasses import replace
from itertools import combinations

from capsmodel.data.readers import edge_evidence
from capsmodel.data.readers.edge_evidence import SAMPLE, refusal, share_nodes
from capsmodel.data.readers.options import AmbiguousError, Options
from capsmodel.data.readers.table import HEAD, Row, Table, cell, column
from capsmodel.data.readers.text import key, number
from capsmodel.errors import InputError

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
# What a cell may say of an edge's direction.
ARROWS = {"directed": True, "->": True, "-->": True, "→": True, "undirected": False, "--": False, "<->": False}
_NOT_ENDS = re.compile(r"column1|id|index|edgeid|weight|type|label|interaction|relation|graph(id)?|time(stamp)?|date")


def locate(table: Table, options: Options, promised: bool) -> tuple[Table, Row, tuple[int, int]]:
    """The rows of edges, the column names (none without a header) and the positions of the ends."""
    table = _without_units(table)
    start = None if options.header is False else table.find(SOURCES, TARGETS)
    if start is not None and (options.header or _recurring(table, start) < (1 if start else 2)):
        table = table.below(start)
        header = table.header()
        source, target = column(header, SOURCES), column(header, TARGETS)
        if source is not None and target is not None:
            edge_evidence.check_lengths(table.body(), header, (source, target))
            return _body(table), header, (source, target)
        raise InputError("The table has several columns of one name for the source or the target.")
    try:
        start, headed = _start(table, options)
    except AmbiguousError:
        locate(table, replace(options, header=True), promised)  # a table that is no edge list needs no answer
        raise
    if start > len(table.rows) - start and options.layout != "edges":
        raise refusal(table, "most of its rows are no edges")
    table = table.below(start)
    header, body = (table.header(), _body(table)) if headed else ((), table)
    ends = _ends(header, body)
    if options.layout != "edges":
        edge_evidence.check(body, header, ends, promised)
    if header:
        edge_evidence.check_lengths(body, header, ends)
    return body, header, ends


def _ends(header: Row, body: Table) -> tuple[int, int]:
    """The first two columns that may be nodes, unless words in two others name the same nodes."""
    if body.rows and all(cell(row, 1) in ARROWS for row in body.rows[:HEAD]):
        return 0, 2
    width = len(header) or min(3, max(map(len, body.rows[:HEAD])))
    places = [k for k in range(min(width, HEAD)) if width == 2 or not _NOT_ENDS.fullmatch(key(cell(header, k)))]
    if len(places) < 2:
        raise refusal(body, "it has no two columns of nodes", header)
    usual = places[0], places[1]
    # A weight can equal a node's number by chance, but not where a word such as "likes" stands between them.
    others = (pair for pair in combinations(places, 2) if not _is_numeric(body, usual[1]))
    return next((pair for pair in (usual, *others) if share_nodes(body, *pair)), usual)


def _is_numeric(table: Table, position: int) -> bool:
    return all(number(cell(row, position)) is not None for row in table.rows[:HEAD])


def _without_units(table: Table) -> Table:
    """A row of units is the only one near the top with every cell in brackets, or with words alone and no nodes."""
    units = [
        all(not text or text[0] + text[-1] in ("()", "[]") for text in row) or not (any(row[:2]) or any(_shape(row)))
        for row in table.rows[:HEAD]
    ]
    if sum(units) != 1 or units[0]:
        return table
    notes = (*table.notes, f"Skipped as units: row {table.numbers[units.index(True)]}.")
    return replace(table, notes=notes).keeping([not unit for unit in units] + [True] * len(table.rows))


def _body(table: Table) -> Table:
    """The rows below the header, which files that were joined repeat."""
    header, body = table.rows[0], table.body()
    repeated = header in body.rows and not any(_shape(header))
    return body.keeping([row != header for row in body.rows]) if repeated else body


def _recurring(table: Table, index: int) -> int:
    """How many of a row's first two cells are nodes of later rows."""
    this = table.rows[index]
    return len(set(this[:2]) & {text for row in table.rows[index:SAMPLE] if row != this for text in row[:2] if text})


def _shape(row: Row) -> list[bool]:
    return [number(text) is not None for text in row]


def _start(table: Table, options: Options) -> tuple[int, bool]:
    """The first row that is no title, and whether it is a header."""
    rows = table.rows
    shapes = [_shape(row) for row in reversed(rows[-HEAD:])]
    usual = max(shapes, key=shapes.count)  # which cells of an edge's row are numbers
    for index, row in enumerate(rows[: min(HEAD, len(rows) - 1)]):
        numeric, apart = all(_shape(row[:2])), table.numbers[index + 1] > table.numbers[index] + 1
        if len(row) < 2 and not (numeric and index):
            continue
        if not row[0] and rows[index + 1][0].isdecimal():
            return index, True  # above a column of row numbers
        known = numeric or _recurring(table, index) > 0
        next_fits = _shape(rows[index + 1]) == usual
        if not known and (len(row) != len(usual) or not next_fits or (apart and _shape(row) == usual and index < 5)):
            if next_fits and len(row) == len(usual) - 1 and rows[index + 1][0] == "1" and not apart:
                return index, True  # R's header, which has no name for the row numbers
            continue
        if options.header is not None:
            return index, options.header
        numbered = _numbers_the_columns(table, index)
        if (not known and _shape(row) != usual) or (numbered and not any(usual[:2])):
            return index, True
        like_others = re.sub(r"\d+", "0", row[0]) in {re.sub(r"\d+", "0", other[0]) for other in rows[index + 1 : HEAD]}
        if (numbered or _counts(table, index)) if numeric else not (known or like_others or any(usual)):
            question = f"Row {table.numbers[index]} ({row[0][:30]}, {row[1][:30]}) could be a header or an edge."
            raise AmbiguousError(question, "header", {"A header": True, "An edge": False})
        return index, False
    return (0 if len(rows) > HEAD else len(rows) - 1), bool(options.header)


def _numbers_the_columns(table: Table, index: int) -> bool:
    """Whether a row is 0, 1, ..., as pandas heads unnamed columns, above nodes that do not go on from there."""
    row, rest = table.rows[index], table.rows[index + 1 : SAMPLE]
    return row == tuple(map(str, range(len(row)))) and not any({"0", "1", "2"} & set(other[:2]) for other in rest)


def _counts(table: Table, index: int) -> bool:
    """Whether a row gives the numbers of nodes and edges below it."""
    row, rest = table.rows[index], table.rows[index + 1 :]
    return len(rest) > 2 and row[-1] == str(len(rest)) and row[0] == str(len({n for r in rest for n in r[:2]}))
