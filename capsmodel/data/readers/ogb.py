"""The `raw/` folder of the Open Graph Benchmark: all graphs one after another, with lists of their sizes."""

import io
import re

import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.readers.archive import Archive, gunzip
from capsmodel.data.readers.draft import from_pairs
from capsmodel.data.readers.features import Features
from capsmodel.data.readers.options import Options
from capsmodel.data.readers.record import Links, Reading, Record, each, numbered
from capsmodel.data.readers.text import clean, decode, listed, whole
from capsmodel.errors import InputError

_SIZES = re.compile(r"(.*?)num-(?:node|edge)-list\.csv(?:\.gz)?", re.I)
_SPLIT = re.compile(r"(?:.*/)?split/([^/]+)/(train|valid|test)\.csv(?:\.gz)?", re.I)


def _prefixes(archive: Archive) -> set[str]:
    return {match[1] for name in archive.names if (match := _SIZES.fullmatch(name))}


def recognises(archive: Archive) -> bool:
    return bool(_prefixes(archive))


class _Files:
    def __init__(self, archive: Archive, prefix: str) -> None:
        self.archive, self.prefix, self.unread = archive, prefix, dict.fromkeys(archive.names)

    def content(self, part: str) -> bytes | None:
        wanted = f"{self.prefix}{part}.csv".lower()
        name = next((name for name in self.archive.names if name.lower().removesuffix(".gz") == wanted), None)
        self.unread.pop(name or "", None)
        return None if name is None else gunzip(self.archive.read(name))

    def table(self, part: str, rows: int | None) -> Array | None:
        content = self.content(part)
        return None if content is None else _numbers(content, f"{part}.csv", rows)

    def counts(self, part: str, rows: int | None = None, columns: int = 1) -> Array:
        if (table := self.table(part, rows)) is None:
            raise InputError(f"The OGB set lacks {self.prefix}{part}.csv.gz.")
        if len(table) and (table.shape[1] != columns or not ((table >= 0) & (table < 2**31) & (table % 1 == 0)).all()):
            raise InputError(f"Each line of {part}.csv must have {columns} whole number{'s' * (columns > 1)}, from 0.")
        return table.reshape(-1, columns).astype(np.int64)


def _text(content: bytes) -> str:
    """With commas, as OGB writes it, whatever a spreadsheet has saved."""
    text = decode(content) if content.strip() else ""
    return text.replace(",", ".").replace(";", ",") if ";" in text else text.replace("\t", ",")


def _numbers(content: bytes, name: str, rows: int | None) -> Array:
    import pandas as pd

    text = re.sub(r",[, ]*$", "", _text(content), flags=re.M)
    try:
        table = pd.read_csv(io.StringIO(text), header=None).to_numpy() if text.strip() else np.empty((0, 1), int)
    except ValueError as error:
        raise InputError(f"{name} must have the same count of numbers on every line.") from error
    if table.dtype.kind not in "if" or not np.isfinite(table).all():
        raise InputError(f"{name} has a cell that is not a number.")
    if rows not in (None, len(table)):
        raise InputError(f"{name} has {len(table):,} lines, and the lists of sizes ask for {rows:,}.")
    return table


def _fields(files: _Files, count: int) -> list[dict[str, str]]:
    """Each graph's labels, and its part in each split."""
    fields: list[dict[str, str]] = [{} for _ in range(count)]
    if (content := files.content("graph-label")) is not None:
        rows = [[whole(clean(text).strip('"')) for text in line.split(",")] for line in _text(content).splitlines()]
        # An empty line is a graph without a label, if there are no more lines than graphs.
        rows = rows if len(rows) == count else [row for row in rows if any(row)]
        if len(rows) != count:
            raise InputError(f"graph-label.csv has {len(rows):,} lines, and there are {count:,} graphs.")
        several = any(any(row[1:]) for row in rows)
        for said, row in zip(fields, rows, strict=True):
            said |= {f"label {k}": text for k, text in enumerate(row, 1)} if several else {"label": row[0]}
    splits = [match for name in files.archive.names if (match := _SPLIT.fullmatch(name))]
    several = len({match[1] for match in splits}) > 1
    for match in splits:
        column = f"split {match[1]}" if several else "split"
        del files.unread[match.string]
        for index in _numbers(gunzip(files.archive.read(match.string)), match.string, None)[:, 0]:
            if not 0 <= index < count or column in fields[int(index)]:
                raise InputError(f"{match.string} names graph {index}, which is not there or is in another part too.")
            fields[int(index)][column] = match[2].lower()
    return fields


def read(archive: Archive, options: Options) -> Reading:
    prefix, *others = _prefixes(archive)
    if others:
        raise InputError(f"There are {1 + len(others)} OGB sets. Give each one on its own.")
    files = _Files(archive, prefix)
    nodes = files.counts("num-node-list")[:, 0]
    limits.check(len(nodes), limits.GRAPHS, "graphs")
    edges = files.counts("num-edge-list", len(nodes))[:, 0]
    ends = files.counts("edge", int(edges.sum()), columns=2)
    node_table, edge_table = files.table("node-feat", int(nodes.sum())), files.table("edge-feat", len(ends))
    of_nodes, of_edges = Features.of([node_table], "node"), Features.of([edge_table], "edge")
    fields, node_stops, edge_stops = _fields(files, len(nodes)), np.cumsum(nodes), np.cumsum(edges)

    def one(index: int) -> Record:
        own_nodes = slice(node_stops[index] - nodes[index], node_stops[index])
        own_edges = slice(edge_stops[index] - edges[index], edge_stops[index])
        links = Links(ends[own_edges], of_edges.of_edges(None if edge_table is None else edge_table[own_edges]))
        details = of_nodes.of_nodes(None if node_table is None else node_table[own_nodes])
        return from_pairs(int(nodes[index]), links, {}, fields=fields[index], **details)

    notes = [*of_nodes.notes(), *[f"Not used: {listed(list(files.unread))}."] * bool(files.unread)]
    if any(name.endswith("mapping/mol.csv.gz") for name in files.unread):
        notes.append("To read the graphs as molecules, give mapping/mol.csv.gz by itself.")
    records = each(numbered("graph", range(len(nodes))), one)
    return Reading("OGB set", records, tuple(notes), attribute_names=of_nodes.names)
