"""Several files as one: the members of a zip, the sheets of a workbook, or files given together."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from capsmodel import limits
from capsmodel.data.readers import edges, formats, tu
from capsmodel.data.readers.archive import open_archive
from capsmodel.data.readers.edge_header import SOURCES, TARGETS
from capsmodel.data.readers.options import AmbiguousError, Options
from capsmodel.data.readers.record import Reading, Record
from capsmodel.data.readers.table import HEAD, Table, cell, from_workbook
from capsmodel.data.readers.text import key, listed
from capsmodel.errors import InputError

_PAPERWORK = re.compile(
    r"(^|/)(read_?me|licen[cs]e|citation|notes?\b)[^/]*$|\.(md|pdf|docx?|py|r|ipynb|png|jpe?g|svg)$", re.I
)
_NODES = re.compile(r"node|vert(ex|ices)|atoms", re.I)
_ROLE = re.compile(r"(node|edge|link|atom|bond)s?(_?list|_?table)?|vertex|vertices", re.I)
_CLASSES = re.compile(r"label|class|target|truth|meta", re.I)


class Bundle:
    """Collects the files, each read as far as it can be on its own, and then joins the tables to their graphs."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.parts: dict[str, Reading | Table] = {}
        self.skipped: list[str] = []
        self.unpacked = self.graphs = 0

    def add(self, name: str, content: bytes, depth: int = 0) -> None:
        if content.startswith(b"\x1f\x8b"):
            content = _gunzip(content)
            self._count(len(content))
        if not content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            self._keep(name, formats.parse(content, name, self.options))
            return
        with open_archive(io.BytesIO(content)) as archive:
            self._count(sum(map(archive.size, archive.names)))
            if "xl/workbook.xml" in archive.names:
                limits.check(max(map(archive.size, archive.names)), limits.UPLOAD_BYTES, "bytes in one sheet")
                sheets = from_workbook(content)
                self.parts |= {f"{name}:{title}" if len(sheets) > 1 else name: sheets[title] for title in sheets}
            elif {"mimetype", "[Content_Types].xml"} & set(archive.names):
                raise InputError("The file is an office document that is not read. Save it as .xlsx or CSV.")
            elif tu.is_tu(archive):
                self._keep(name, tu.read(archive, self.options.directed))
            elif depth > 1:
                raise InputError("The zip is nested too deeply in other zips.")
            else:
                limits.check(len(archive.names), 2 * limits.GRAPHS, "files in one zip")
                for member in archive.names:
                    self.add_member(f"{name}/{member}" if depth else member, partial(archive.read, member), depth + 1)

    def add_member(self, name: str, load: Callable[[], bytes], depth: int) -> None:
        """One of several files, whose fault is its own."""
        if _PAPERWORK.search(name):
            self.skipped.append(name)
            return
        with self._blaming(name):
            self.add(name, load(), depth)
        self._count(0)

    @contextmanager
    def _blaming(self, name: str) -> Iterator[None]:
        try:
            yield
        except AmbiguousError as error:
            raise AmbiguousError(f"{name}: {error.question}", error.option, error.answers) from None
        except InputError as error:
            self.parts[name] = Reading("", (Record(None, str(error)),))

    def _keep(self, name: str, part: Reading | Table) -> None:
        self.parts[name] = part
        self.graphs += len(part.records) if isinstance(part, Reading) else 0

    def _count(self, size: int) -> None:
        self.unpacked += size
        limits.check(self.unpacked, limits.UNPACKED_BYTES, "bytes once unpacked")
        limits.check(self.graphs, limits.GRAPHS, "graphs")

    def reading(self) -> Reading:
        tables = {name: part for name, part in self.parts.items() if isinstance(part, Table)}
        if len(self.parts) == len(tables) == 1:
            [(name, table)] = tables.items()
            self.parts[name], tables = formats.read_table(table, name, self.options), {}
        notes = [f"Skipped: {listed(self.skipped)}."] if self.skipped else []
        fields: dict[str, Mapping[str, str]] = {}
        aliases = {alias: name for name in self.parts for alias in _aliases(name)}
        for name, table in list(tables.items()):
            if described := _class_table(name, table, aliases):
                fields |= described
                notes.append(f"{name} describes {len(described):,} of the files.")
                del tables[name], self.parts[name]
        pairs = _pair(tables)
        node_tables = set(pairs.values())
        for name, table in tables.items():
            if name in node_tables:
                del self.parts[name]
                continue
            with self._blaming(name):
                self._keep(name, formats.read_table(table, name, self.options, tables.get(pairs.get(name, ""))))
            self._count(0)
        return _merge({name: part for name, part in self.parts.items() if isinstance(part, Reading)}, fields, notes)


def _gunzip(content: bytes) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.UPLOAD_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("The gzip file is damaged or cut short.") from error
    limits.check(len(unpacked), limits.UPLOAD_BYTES, "bytes or more in one file once unpacked")
    return unpacked


def _aliases(name: str) -> list[str]:
    """What a table may call the file: any end of its path, with or without the extension."""
    parts = name.casefold().split("/")
    ends = ["/".join(parts[k:]) for k in range(len(parts))]
    return [*ends, *(end.rpartition(".")[0] or end for end in ends)]


def _class_table(name: str, table: Table, aliases: Mapping[str, str]) -> dict[str, Mapping[str, str]]:
    """What the table says of each file, if one of its columns names files."""
    if table.find(SOURCES, TARGETS) is not None or _NODES.search(PurePosixPath(name).name):
        return {}

    def file(text: str) -> str | None:
        return aliases.get(text.casefold().replace("\\", "/").removeprefix("./"))

    head = table.rows[:HEAD]
    for position in range(min(max(map(len, head), default=0), HEAD)):
        hits = [k for k, row in enumerate(head) if file(cell(row, position))]
        if not hits or 2 * len(hits) < len(head) - 1:
            continue
        has_header = hits[0] > 0 and "." not in cell(head[hits[0] - 1], position)
        # Without its extension, the name of a file may as well be that of a node.
        if "." in head[hits[0]][position] or _CLASSES.search(" ".join([PurePosixPath(name).name, *head[0]])):
            header = table.below(hits[0] - 1).header() if has_header else ()
            header = header or tuple("file" if k == position else "class" for k in range(2))
            rows = ((file(cell(row, position)), row) for row in table.rows)
            return {found: dict(zip(header, row, strict=False)) for found, row in rows if found}
    return {}


def _pair(tables: Mapping[str, Table]) -> dict[str, str]:
    """The node table of each edge table: the one that is named like it, or else the only one there is."""
    nodes = [name for name, table in tables.items() if edges.is_node_table(table)]
    named = {key(_ROLE.sub("", name)): name for name in nodes if _NODES.search(name)}
    others = [name for name in tables if name not in nodes]
    if len(nodes) == len(others) == 1:
        return {others[0]: nodes[0]}
    return {name: named[stem] for name in others if (stem := key(_ROLE.sub("", name))) in named}


def _folders(names: Collection[str]) -> dict[str, str]:
    """The folder that may be each file's class: its own, or the one above where every graph has a folder to itself."""
    parents = {name: PurePosixPath(name).parent for name in names}
    if len(set(parents.values())) == len(names) and len({parent.parent for parent in parents.values()}) > 1:
        parents = {name: parent.parent for name, parent in parents.items()}
    return {name: parent.name for name, parent in parents.items()} if len(set(parents.values())) > 1 else {}


def _merge(readings: Mapping[str, Reading], fields: Mapping[str, Mapping[str, str]], notes: Sequence[str]) -> Reading:
    records, several = [], len(readings) > 1
    folders = _folders(readings)
    for name, reading in readings.items():
        path, many = PurePosixPath(name), len(reading.records) > 1
        stem = path.name.partition(":")[2] or PurePosixPath(path.name.removesuffix(".gz")).stem
        for record in reading.records:
            place = ", ".join(filter(None, [name * several, record.place * many])) or name
            graph = record.graph
            if graph is not None and not graph.name:
                graph = replace(graph, name=f"{stem}, {record.place}" if many else stem)
            beside = ({"file": name} if several else {}) | ({"folder": folders[name]} if folders else {})
            records.append(
                replace(record, graph=graph, place=place, fields={**beside, **record.fields, **fields.get(name, {})})
            )
    said = list(
        dict.fromkeys(f"{name}: " * several + note for name, reading in readings.items() for note in reading.notes)
    )
    said[20:] = [f"There are {len(said) - 20:,} more notes of this kind."] * (len(said) > 20)
    kinds = ", ".join(dict.fromkeys(reading.format for reading in readings.values() if reading.format))
    first = next(iter(readings.values()), Reading("", ()))
    return replace(first, format=kinds, records=tuple(records), notes=(*notes, *said))
