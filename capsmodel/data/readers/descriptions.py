"""Tables that say something of each graph in the files beside them, such as its class, known by their content."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from capsmodel.data.readers import edges
from capsmodel.data.readers.archive import stem
from capsmodel.data.readers.edge_header import SOURCES, TARGETS
from capsmodel.data.readers.record import Reading
from capsmodel.data.readers.table import HEAD, SMILES_LIKE, Table, cell
from capsmodel.data.readers.text import key, number, whole
from capsmodel.errors import InputError

Subject: TypeAlias = tuple[str, str | int | None]  # a file, and the name or position of a graph in it; None for all
Said: TypeAlias = dict[Subject, dict[str, str]]
NODE_FILE = re.compile(r"node|vert(ex|ices)|atoms", re.I)
_CLASS_FILE = re.compile(r"label|class|target|truth|meta|^y$|^graphs$", re.I)
_ID = re.compile(r"id$|^$|index|name|file|path|graph|subject|participant|sample")
_MOST_TABLES = 5  # more that look alike are graphs, whose nodes are numbered as the files are


@dataclass(frozen=True)
class Descriptions:
    tables: tuple[str, ...] = ()
    said: Said = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()  # tables that look the part, but do not name the graphs

    def of(self, file: str, name: str, position: int) -> dict[str, str]:
        return {k: v for which in (None, name, position) for k, v in self.said.get((file, which), {}).items()}


def _spelling(text: str) -> str:
    text = unicodedata.normalize("NFKC", whole(text)).casefold().replace("\\", "/").removeprefix("./")
    return text.lstrip("0") or "0" if text.isdecimal() else text


def _file_names(name: str) -> Iterator[tuple[int, str]]:
    """What a table may call a file, the surest first: an end of its path, a folder of its own, a part of its name."""
    parts = name.removesuffix(".gz").split("/")
    for end in ("/".join(parts[k:]) for k in range(len(parts))):
        yield from ((0, end), (0, f"{end}.gz"), (1, end.rpartition(".")[0] or end))
    words = stem(name).split("_")
    yield 1, stem(name)
    yield from ((2, folder) for folder in parts[:-1])
    yield from ((2, "_".join(words[:k])) for k in range(1, len(words)))
    yield from ((3, word) for word in (*words, *re.findall(r"\d+", stem(name))))


def _subjects(parts: Mapping[str, Reading | Table]) -> tuple[dict[str, Subject], set[Subject]]:
    """What each name means, where it means one thing; and all the graphs, as far as they can be known yet."""
    meanings: dict[str, dict[int, set[Subject]]] = {}
    graphs: set[Subject] = set()
    for file, part in parts.items():
        if isinstance(part, Table) and NODE_FILE.search(stem(file)) and edges.is_node_table(part):
            continue
        names = edges.graph_names(part) if isinstance(part, Table) else [g.name for g in part.graphs if g.name]
        graphs |= {(file, name) for name in names} if len(names) > 1 else {(file, None)}
        called: list[tuple[int, str, Subject]] = [(rank, text, (file, None)) for rank, text in _file_names(file)]
        called += [(2, name, (file, None)) if len(names) == 1 else (0, name, (file, name)) for name in names]
        for rank, text, subject in called:
            meanings.setdefault(_spelling(text), {}).setdefault(rank, set()).add(subject)
    surest = {text: ranks[min(ranks)] for text, ranks in meanings.items()}
    return {text: next(iter(found)) for text, found in surest.items() if len(found) == 1}, graphs


def _hits(file: str, table: Table, position: int, subjects: Mapping[str, Subject]) -> dict[int, Subject]:
    """The graph that each row names in this column."""
    found = (subjects.get(_spelling(text)) if (text := cell(row, position)) else None for row in table.rows)
    return {index: subject for index, subject in enumerate(found) if subject and subject[0] != file}


def _by_name(file: str, table: Table, subjects: Mapping[str, Subject], graphs: int) -> Said:
    """What the table says, if one of its columns names the graphs, each of them once."""
    width = max(map(len, table.rows[:HEAD]))
    columns = [_hits(file, table, position, subjects) for position in range(min(width, HEAD) if width > 1 else 0)]
    counts = [len(hits) * (len(set(hits.values())) >= 0.8 * len(hits)) for hits in columns]
    if not any(counts):
        return {}
    best = columns[position := counts.index(max(counts))]
    # Titles are narrower than the header, and the rows of graphs that are not here have numbers in their names.
    top = next(index for index, row in enumerate(table.rows) if len(row) > max(1, position, width // 2))
    top = next((k for k in range(top, min(best)) if _ID.search(key(cell(table.rows[k], position)) or "-")), top)
    heading, rows = table.rows[top], len(table.rows) - top - 1
    headed = top < min(best) and not re.search(r"\d|\.\w+$", heading[position]) and number(heading[-1]) is None
    promised = _CLASS_FILE.search(stem(file)) or (headed and _ID.search(key(heading[position])))
    if all(number(table.rows[index][position]) is not None for index in best):  # as nodes and weights may be too
        sure = _CLASS_FILE.search(stem(file)) or key(heading[position]) in edges.GRAPH_IDS
        enough = promised and len(best) >= (0.5 if sure else 0.9) * graphs
    else:
        words = (
            (index, subject)
            for k, hits in enumerate(columns)
            for index, subject in hits.items()
            if number(table.rows[index][k]) is None
        )
        joins = 2 * sum(best.get(index, subject) != subject for index, subject in words) >= len(best)  # an edge list
        enough = not joins and 2 * len(best) >= (min(graphs, rows) if promised else max(graphs, 4))
    if not enough:
        return {}
    unnamed = ("file" if k == position else "class" if width == 2 else f"column {k + 1}" for k in range(width))
    header = table.below(top).header() if headed else tuple(unnamed)
    said: Said = {}
    for index, subject in best.items():
        row, line = table.rows[index], table.numbers[index]
        if len(row) > len(header):
            raise InputError(f"Row {line} of {file} has more cells than the header.")
        if said.setdefault(subject, values := {name: cell(row, k) for k, name in enumerate(header)}) != values:
            raise InputError(f"Row {line} of {file} names {row[position]!r} a second time, with other values.")
    return said


def _by_order(file: str, table: Table, parts: Mapping[str, Reading | Table]) -> Said:
    """What the table says, if it has a row for each graph of the only file of graphs, which does not name them."""
    readings = [(name, part) for name, part in parts.items() if isinstance(part, Reading)]
    if len(readings) != 1 or (count := len(readings[0][1].records)) < 2:
        return {}
    (graphs, reading), first = readings[0], table.rows[0]
    headed = len(table.rows) == count + 1 and not any(number(text) is not None for text in first[len(first) == 1 :])
    if len(table.rows) != count + headed or (not headed and len(first) > 1):
        return {}
    if any(graph.name for graph in reading.graphs) or table.numbers[-1] - table.numbers[-count] != count - 1:
        return {}
    header = table.header() if headed else ("class" if _CLASS_FILE.search(stem(file)) else stem(file),)
    rows = enumerate(table.rows[headed:])
    return {(graphs, index): {name: cell(row, k) for k, name in enumerate(header)} for index, row in rows}


def _may_describe(file: str, table: Table) -> bool:
    if not table.rows or table.find(SOURCES, TARGETS) is not None or NODE_FILE.search(stem(file)):
        return False
    # A table of bare numbers is a matrix or an edge list, unless it is one column or its name says otherwise.
    bare = all(len(row) > 1 and number(row[0]) is not None and number(row[-1]) is not None for row in table.rows[:HEAD])
    molecules = all(len(row[0]) > 3 and SMILES_LIKE.fullmatch(row[0]) for row in table.rows[1:HEAD]) and table.rows[1:]
    return not molecules and (not bare or bool(_CLASS_FILE.search(stem(file))))


def find(parts: Mapping[str, Reading | Table]) -> Descriptions:
    tables = {file: part for file, part in parts.items() if isinstance(part, Table) and _may_describe(file, part)}
    if len(parts) < 2 or not tables:
        return Descriptions()
    subjects, graphs = _subjects(parts)
    found = {file: _by_name(file, table, subjects, len(graphs) - 1) for file, table in tables.items()}
    found = {file: said or _by_order(file, tables[file], parts) for file, said in found.items()}
    found = {file: said for file, said in found.items() if said}
    if len(found) > _MOST_TABLES or len(found) == len(parts):
        found = {file: said for file, said in found.items() if _CLASS_FILE.search(stem(file))}
    merged: Said = {}
    notes = []
    for file, said in found.items():
        in_order = isinstance(next(iter(said))[1], int)
        notes += [f"{file} describes {len(said):,} of the graphs{', in their order' * in_order}."]
        notes += [f"{file}: {note}" for note in tables[file].notes]
        for subject, values in said.items():
            known = merged.setdefault(subject, {})
            known |= {
                name if known.get(name, text) == text else f"{name} in {file}": text for name, text in values.items()
            }
    return Descriptions(tuple(found), merged, tuple(notes), tuple(file for file in tables if file not in found))
