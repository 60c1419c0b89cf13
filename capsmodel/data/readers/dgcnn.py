"""The text of DGCNN and GIN: the number of graphs; for each, "nodes class"; for each node, "tag degree neighbours"."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from capsmodel import limits
from capsmodel.data.readers.draft import ITEMS, from_arcs
from capsmodel.data.readers.record import Reading, Record
from capsmodel.data.readers.text import whole
from capsmodel.errors import InputError

_START = re.compile(r"\s*(\d{1,9})[ \t]*\n\s*\d{1,9}[ \t]+\S+[ \t]*\n\s*-?\d+[ \t]+\d")


def _graphs(text: str) -> Iterator[Record]:
    lines = ((row, words) for row, line in enumerate(text.split("\n"), 1) if (words := line.split()))
    next(lines)
    for index, (start, head) in enumerate(lines, 1):
        if len(head) != 2 or not re.fullmatch(r"[1-9]\d{0,8}", head[0]):
            raise InputError(f"Line {start} should start graph {index}, with its number of nodes and its class.")
        limits.check(size := int(head[0]), limits.NODES, "nodes in one graph")
        tags, ends, values = [], [], []
        for node, (row, words) in zip(range(size), lines, strict=False):
            try:
                degree = int(words[1])
                others = [int(word) for word in words[2 : 2 + degree]]
                values.append([float(word) for word in words[2 + degree :]])
                if len(others) != degree or len(values[-1]) != len(values[0]) or not all(0 <= k < size for k in others):
                    raise ValueError
            except (ValueError, IndexError):
                fault = f"Line {row} should have a tag, a degree and that many neighbours, from 0 to {size - 1}."
                raise InputError(fault) from None
            tags.append(words[0])
            ends += [(node, other) for other in others]
        if len(tags) < size:
            raise InputError(f"The file is cut short in graph {index}.")
        if not (np.abs(values) <= np.finfo(np.float32).max).all():
            raise InputError(f"Graph {index} has a missing or infinite node attribute.")
        attributes = np.array(values, np.float32) if values[0] else None
        pairs, fields = np.array(ends, np.int64).reshape(-1, 2), {"class": whole(head[1])}
        record = from_arcs(size, pairs, fields=fields, labels=tuple(tags), attributes=attributes)
        yield replace(record, place=f"graph {index}")


def recognises(text: str) -> bool:
    """An edge list may start with a count too, so the file must fit as far as a graph that has edges."""
    if not _START.match(text):
        return False
    try:
        return any(record.graph and record.graph.num_edges for record in _graphs(text[:5_000_000]))
    except InputError:
        return False


def read(text: str) -> Reading:
    limits.check(promised := int(text.split(maxsplit=1)[0]), limits.GRAPHS, "graphs")
    limits.check(text.count("\n"), ITEMS, "lines")
    reading = Reading("DGCNN text", tuple(_graphs(text)))
    if (count := len(reading.records)) != promised:
        raise InputError(f"The first line promises {promised:,} graphs, and the file has {count:,}.")
    width = max(0 if graph.attributes is None else graph.attributes.shape[1] for graph in reading.graphs)
    if count > 1 and len({tag for graph in reading.graphs for tag in graph.labels or ()}) == 1:  # a set without labels
        records = (replace(r, graph=r.graph and replace(r.graph, labels=None)) for r in reading.records)
        reading = replace(reading, records=tuple(records))
    return replace(reading, attribute_names=tuple(f"attribute {k + 1}" for k in range(width)))
