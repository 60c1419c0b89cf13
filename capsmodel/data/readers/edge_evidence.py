"""Whether a table that does not name a source and a target is an edge list all the same."""

import re
from collections import Counter

from capsmodel.data.readers.options import AmbiguousError
from capsmodel.data.readers.table import Row, Table, cell
from capsmodel.data.readers.text import key, number
from capsmodel.errors import InputError

SAMPLE = 100_000  # rows that are searched for a node
_NO_NODES = re.compile(r"label|class|target|y|group|diagnosis|age|sex|year|weight|value|score|count|activity|time|date")


def refusal(table: Table, why: str, header: Row = ()) -> InputError:
    """Says what was seen."""
    widths = sorted(set(map(len, table.rows))) or [0]
    cells = f"{widths[0]} to {widths[-1]} cells" if len(widths) > 1 else f"{widths[0]} cell{'s' * (widths[0] != 1)}"
    first = " | ".join(" ".join(text.split())[:20] for text in (header or next(iter(table.rows), ()))[:5])
    seen = (
        f'{len(table.rows):,} row{"s" * (len(table.rows) != 1)} of {cells}, {"under" if header else "from"} "{first}"'
    )
    advice = "If it is an edge list, name its columns source and target, or give --layout edges."
    return InputError(f"No graph was recognised in {seen}: {why}. {advice}")


def share_nodes(table: Table, first: int, second: int) -> bool:
    rows = [row for row in table.rows[:SAMPLE] if len(row) > max(first, second)]
    return not {row[first] for row in rows}.isdisjoint(row[second] for row in rows)


def lists_neighbours(table: Table) -> bool:
    """Rows like "a: b c". Where they hold words, and no neighbour has a row, they are remarks or settings."""
    if not all(row[0].endswith(":") for row in table.rows):
        return False
    nodes, others = {row[0][:-1] for row in table.rows}, {text for row in table.rows for text in row[1:] if text}
    if nodes.isdisjoint(others) and not all(map(str.isdecimal, others | nodes)):
        raise InputError(
            f"No graph was recognised: rows start with words like {table.rows[0][0][:20]!r}, and none of those follows "
            "another. If each row is a node and its neighbours, give --layout neighbours."
        )
    return True


def _describes_things(header: Row, ends: tuple[int, int], sources: list[str], targets: list[str], linked: bool) -> bool:
    """Whether each row is one thing with its properties, as in a table of ids and classes."""
    if header and any(_NO_NODES.fullmatch(key(cell(header, end))) for end in ends):
        return True
    keyed, kinds = len(set(sources)) == len(sources) > 2, len(set(targets))
    if header and not linked:
        alike = len({re.sub(r"\d+", "0", text) for text in sources + targets}) == 1 and kinds == len(targets)
        return keyed and not alike
    loops = any(source == target for source, target in zip(sources, targets, strict=True))
    return keyed and 2 <= kinds <= len(targets) // (4 if linked else 2) and (loops or not linked)


def check(table: Table, header: Row, ends: tuple[int, int], promised: bool) -> None:
    """Refuse what would pass for an edge list without being one. Its name, or a node table, may have `promised` one."""
    head = table.rows[:1000]
    width = max(map(len, head), default=0)
    sources, targets = ([cell(row, k) for row in head] for k in ends)
    zeros = sum(number(text) == 0 for row in head for text in row[:50])
    binary = len(head) > 2 and width > 2 and {number(text) for text in targets} <= {0, 1}
    sparse = width > 3 and 4 * zeros > len(head) * min(width, 50)
    if (binary and len(set(sources)) <= 2) or (sparse and (binary or width > 5)):
        raise InputError(f"The table looks like an adjacency matrix, but it has {len(table.rows)} rows of {width}.")
    linked, widths = share_nodes(table, *ends), Counter(map(len, table.rows))
    ragged = width > 2 and min(map(len, head)) < width and len(set(sources)) == len(head)
    if ragged and ends == (0, 1) and not header and (linked or share_nodes(table, 0, 2)):
        answers = {"One edge, then its data": "edges", "A node, then all its neighbours": "neighbours"}
        raise AmbiguousError("Each row could be one edge or a list of neighbours.", "layout", answers)
    decimal = [all(re.fullmatch(r"-?\d+[.,]\d+", text) for text in texts) for texts in (sources, targets)]
    fractions = sum(bool((number(text) or 0) % 1) for text in sources + targets)
    wordy = width > 2 and not any(number(text) is not None for row in head for text in row[2:])
    full = [length for length in widths if length > max(ends)]
    faults = {
        "no row has two nodes": not full,
        "its first columns are measurements": fractions > len(head)
        or (any(decimal) and (fractions or not all(decimal))),
        "most of its rows have one cell": 2 * sum(widths[length] for length in full) < len(table.rows),
        "its rows differ in length": not header and len(full) > 1 and (len(full) > 2 or table.spaced) and max(full) > 3,
    }
    doubts = {
        "its first two columns name no node in common": (wordy or width > 4) and not linked,
        "it has too many columns for edges, and is not square": not header and width > 5,
        "its rows describe things, and do not join them": _describes_things(header, ends, sources, targets, linked),
    }
    if why := next((why for why, found in (faults | ({} if promised else doubts)).items() if found), None):
        raise refusal(table, why, header)


def check_lengths(table: Table, header: Row, ends: tuple[int, int]) -> None:
    """A separator inside a name moves the cells after it. A remark beside the table leaves the nodes known ones."""
    if max(map(len, table.rows), default=0) <= len(header):
        return
    known = {cell(row, end) for row in table.rows if len(row) <= len(header) for end in ends}
    for line, row in zip(table.numbers, table.rows, strict=True):
        if len(row) > len(header) and (number(row[-1]) is not None or not known >= {row[end] for end in ends}):
            raise InputError(
                f"Row {line} has more cells than the header. Put quotes round a cell that holds a separator."
            )
