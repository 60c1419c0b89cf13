"""DGL's CSVDataset: tables of edges, nodes and graphs, which a `meta.yaml` names."""

from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from capsmodel.data.readers import delimited, edges
from capsmodel.data.readers.archive import Archive, gunzip
from capsmodel.data.readers.options import Options
from capsmodel.data.readers.record import Reading
from capsmodel.data.readers.table import Row, Table, cell, column
from capsmodel.data.readers.text import decode, key, number, whole
from capsmodel.errors import InputError

_IDS = ("graph_id", "node_id", "src_id", "dst_id")


def _metas(archive: Archive) -> list[str]:
    named = (name for name in archive.names if PurePosixPath(name).name.lower() == "meta.yaml")
    return [name for name in named if b"edge_data" in archive.read(name)]


def recognises(archive: Archive) -> bool:
    return bool(_metas(archive))


def _spread(table: Table) -> tuple[Table, tuple[str, ...]]:
    """A cell such as "0.1, 0.2" is a vector, and gets a column for each number. Also gives those columns' names."""
    header, rows = table.header(), table.rows[1:]

    def pieces(row: Row, position: int) -> list[str]:
        return [piece.strip() for piece in cell(row, position).strip("[]").split(",")]

    firsts = {k: pieces(rows[0], k) for k in range(len(header) if rows else 0)}
    widths = {k: len(texts) for k, texts in firsts.items() if len(texts) > 1 and None not in map(number, texts)}
    for line, row in zip(table.numbers[1:], rows, strict=True):
        if short := [header[k] for k, width in widths.items() if len(pieces(row, k)) != width]:
            raise InputError(f"In row {line}, {short[0]!r} has another count of numbers than in the first row.")
    names = {k: [f"{header[k]} {n + 1}" for n in range(width)] for k, width in widths.items()}
    head = tuple(chain.from_iterable(names.get(k, [name]) for k, name in enumerate(header)))
    body = (
        tuple(chain.from_iterable(pieces(row, k) if k in widths else [cell(row, k)] for k in firsts)) for row in rows
    )
    return replace(table, rows=[head, *body]), tuple(chain.from_iterable(names.values()))


def read(archive: Archive, options: Options) -> Reading:
    import yaml

    path, *others = _metas(archive)
    if others:
        raise InputError(f"There are {1 + len(others)} DGL sets. Give each one on its own.")

    def table(entry: Any) -> tuple[Table, tuple[str, ...]]:
        if (name := str(PurePosixPath(path).parent / entry["file_name"])) not in archive.names:
            raise InputError(f"meta.yaml names {entry['file_name']}, which is not there.")
        found = delimited.read(decode(gunzip(archive.read(name)), options.encoding))
        usual = {entry.get(f"{field}_field", field): field for field in _IDS}
        found = found.below(found.find([key(name) for name in usual]) or 0)
        return _spread(replace(found, rows=[tuple(usual.get(text, text) for text in found.rows[0]), *found.rows[1:]]))

    try:
        meta = yaml.safe_load(archive.read(path))
        if len(meta["edge_data"]) > 1 or len(meta["node_data"]) > 1:
            raise InputError("The DGL set has several types of nodes or edges. Join their tables, with a type column.")
        (links, _), (nodes, vectors) = table(meta["edge_data"][0]), table(meta["node_data"][0])
        graphs = table(meta["graph_data"])[0] if meta.get("graph_data") else Table([("graph_id",)], [1])
    except (yaml.YAMLError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError("meta.yaml must give a file_name under edge_data and under node_data.") from error
    if not {"srcid", "dstid"} <= set(map(key, links.rows[0])):
        raise InputError("The table of edges must have the columns src_id and dst_id, or those that meta.yaml names.")
    reading, header = edges.read(links, replace(options, header=True), nodes), graphs.header()
    position = column(header, ["graphid"])
    said = {whole(cell(row, position)): dict(zip(header, row, strict=False)) for row in graphs.rows[1:]}
    if len(said) < len(graphs.rows) - 1:
        raise InputError("The table of graphs must have a column graph_id, and one row for each graph.")
    records = (replace(r, fields={**r.fields, **said.get(r.graph.name, {})}) if r.graph else r for r in reading.records)
    return replace(reading, format="DGL set", records=tuple(records), attribute_names=options.attributes or vectors)
