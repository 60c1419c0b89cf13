"""The layout of the TU collection: a few text files that number nodes across all graphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.graph import BONDS, Graph
from capsmodel.data.readers.archive import Archive
from capsmodel.data.readers.draft import LOOPS, REPEATS
from capsmodel.data.readers.record import Reading, Record, each, numbered
from capsmodel.data.recipe import Recipe
from capsmodel.errors import InputError

CHUNK_LINES = 1_000_000
_TABLE = re.compile(r"^(Node|Edge|Class) labels[^\n]*:\s*(?:Component 0:\s*)?^((?:[ \t]*-?\d+[ \t]+\S.*\n)+)", re.M)


def prefixes(archive: Archive) -> list[str]:
    """The path up to "A.txt" of each TU set in the archive."""
    return [name[: -len("A.txt")] for name in archive.names if name.lower().endswith("_a.txt")]


def is_tu(archive: Archive) -> bool:
    parts = ("_graph_indicator.txt", "_graph_labels.txt", "_node_labels.txt")
    return bool(prefixes(archive)) and any(name.lower().endswith(parts) for name in archive.names)


@dataclass(frozen=True)
class _Files:
    archive: Archive
    prefix: str

    def find(self, part: str) -> str | None:
        wanted = f"{self.prefix}{part}.txt".lower()
        return next((name for name in self.archive.names if name.lower() == wanted), None)

    def chunks(self, part: str, dtype: type) -> Iterator[Array]:
        import pandas as pd  # half a second that other formats need not pay

        if (name := self.find(part)) is None:
            raise InputError(f"The TU set lacks {self.prefix}{part}.txt.")
        with self.archive.open(name) as file:
            separator = "," if b"," in file.read(4096) else r"\s+"
            file.seek(0)
            try:
                for chunk in pd.read_csv(file, sep=separator, header=None, dtype=dtype, chunksize=CHUNK_LINES):
                    yield chunk.to_numpy()
            except pd.errors.EmptyDataError:
                return
            except (ValueError, OverflowError, TypeError) as error:
                raise InputError(f"{name} must have the same count of numbers on every line.") from error

    def table(self, part: str, dtype: type, rows: int, per: str) -> Array | None:
        """An optional file, which must have a line for each of `rows` things."""
        if self.find(part) is None:
            return None
        chunks, lines = [], 0
        for chunk in self.chunks(part, dtype):
            chunks.append(chunk)
            if (lines := lines + len(chunk)) > rows:
                break
        if lines != rows:
            raise InputError(f"{self.find(part)} must have one line for each of the {rows:,} {per}.")
        return np.concatenate(chunks or [np.empty((0, 1), dtype)])

    def code_tables(self) -> dict[str, dict[str, str]]:
        """The meaning of the node, edge and class codes, where a readme lists them."""
        readmes = [name for name in self.archive.names if "readme" in PurePosixPath(name).name.lower()]
        lines = [line for name in readmes for line in self.archive.read(name).decode(errors="replace").splitlines()]
        return {
            kind: dict(line.strip().split(maxsplit=1) for line in table.splitlines())
            for kind, table in _TABLE.findall("\n".join([*lines, ""]))
        }


def _decode(codes: Array, table: dict[str, str]) -> Array:
    """The first column as names, or as text where `table` has no name for a code."""
    distinct, positions = np.unique(codes[:, 0], return_inverse=True)
    return np.array([table.get(str(code), str(code)) for code in distinct], dtype=object)[positions]


def _owners(files: _Files) -> Array:
    """The graph of each node, from 0."""
    chunks, sizes = [], np.zeros(limits.GRAPHS + 1, np.int64)
    for chunk in files.chunks("graph_indicator", np.int64):
        limits.check(int(chunk.max()), limits.GRAPHS, "graphs")
        if chunk.min() < 0:
            raise InputError("The graph indicator has a negative graph number.")
        sizes += np.bincount(chunk[:, 0], minlength=len(sizes))
        limits.check(int(sizes.max()), limits.NODES, "nodes in one graph")
        chunks.append(chunk[:, 0].astype(np.int32))
    if not chunks:
        raise InputError("The graph indicator is empty.")
    return np.concatenate(chunks) - (0 if sizes[0] else 1)


def _edges(files: _Files, owners: Array) -> Array:
    """Each line of the edge file as two nodes, from 0."""
    chunks, lines = [np.empty((0, 2), np.int32)], np.zeros(owners.max() + 1, np.int64)
    for chunk in files.chunks("A", np.int64):
        if chunk.shape[1] != 2 or chunk.min() < 1 or chunk.max() > len(owners):
            raise InputError(f"Each line of {files.find('A')} must name two nodes from 1 to {len(owners):,}.")
        ends = (chunk - 1).astype(np.int32)
        owner = owners[ends[:, 0]]
        if (owner != owners[ends[:, 1]]).any():
            raise InputError(f"{files.find('A')} has an edge between two different graphs.")
        lines += np.bincount(owner, minlength=len(lines))
        limits.check(int(lines.max()) // 2, limits.EDGES, "edges in one graph")
        chunks.append(ends)
    return np.concatenate(chunks)


def _members(owners: Array, graphs: int) -> list[Array]:
    return np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners, minlength=graphs))[:-1])


def read(archive: Archive, directed: bool = False) -> Reading:
    first, *others = prefixes(archive)
    if others:
        raise InputError(f"The zip holds {1 + len(others)} TU sets. Zip each one on its own.")
    files = _Files(archive, first)
    owners = _owners(files)
    edges, count = _edges(files, owners), int(owners.max()) + 1
    tables = files.code_tables()
    bond_orders = dict(zip("123", BONDS, strict=False)) if "C" in tables.get("Node", {}).values() else {}
    tables["Edge"] = {code: bond_orders.get(name, name) for code, name in tables.get("Edge", {}).items()}

    def names(part: str, kind: str, rows: int, per: str) -> Array | None:
        codes = files.table(part, np.int64, rows, per)
        return None if codes is None else _decode(codes, tables.get(kind, {}))

    labels = names("node_labels", "Node", len(owners), "nodes")
    edge_labels = names("edge_labels", "Edge", len(edges), "lines of the edge file")
    classes = names("graph_labels", "Class", count, "graphs")
    values = files.table("graph_attributes", np.float64, count, "graphs")
    attributes = files.table("node_attributes", np.float32, len(owners), "nodes")
    measures = files.table("edge_attributes", np.float32, len(edges), "lines of the edge file")
    for part, numbers in (("node_attributes", attributes), ("edge_attributes", measures)):
        if numbers is not None and not np.isfinite(numbers).all():
            raise InputError(f"{files.find(part)} has a missing or infinite value.")
    marked = None
    if (marks := files.table("edge_gt", np.int64, len(edges), "lines of the edge file")) is not None:
        marked = np.isin(np.arange(len(owners)), edges[marks[:, 0] == 1])
    nodes_of, lines_of = _members(owners, count), _members(owners[edges[:, 0]], count)
    local, stem = np.empty(len(owners), np.int32), PurePosixPath(first[:-1]).name

    def one(index: int) -> Record:
        nodes, lines = nodes_of[index], lines_of[index]
        local[nodes] = np.arange(len(nodes))
        pairs = local[edges[lines]]
        graph = Graph.from_pairs(
            len(nodes),
            pairs,
            None if edge_labels is None else edge_labels[lines].tolist(),
            edge_attributes=None if measures is None else measures[lines],
            directed=directed,
            name=f"{stem} {index + 1}",
            labels=None if labels is None else tuple(labels[nodes]),
            attributes=None if attributes is None else attributes[nodes],
            marked=None if marked is None else marked[nodes],
        )
        fields = {} if classes is None else {"class": classes[index]}
        fields |= {} if values is None else {f"value {k}": str(value) for k, value in enumerate(values[index], 1)}
        loops = int((pairs[:, 0] == pairs[:, 1]).sum())
        repeats = max(0, (len(pairs) - loops) // 2 - graph.num_edges)  # the layout lists each edge both ways
        one_way = len(pairs) - loops < 2 * graph.num_edges
        return Record(graph, fields=fields, changes={LOOPS: loops, REPEATS: repeats}, directed=one_way)

    def called(noun: str, table: Array | None) -> tuple[str, ...]:
        return () if table is None else tuple(f"{noun} {k + 1}" for k in range(table.shape[1]))

    records = each(numbered("graph", range(count)), one)
    return Reading(
        "TU set",
        records,
        recipe=Recipe(edge_attributes=called("edge attribute", measures)),
        orientable=any(record.directed for record in records),
        label_codes=tables.get("Node", {}),
        attribute_names=called("attribute", attributes),
    )
