"""Several files as one: the members of a zip or a folder, the sheets of a workbook, or files given together."""

import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath

from capsmodel import limits, progress
from capsmodel.data.readers import arrays, descriptions, dgl, edges, formats, ogb, tu, workbook
from capsmodel.data.readers.archive import Archive, gunzip, open_archive, stem
from capsmodel.data.readers.descriptions import NODE_FILE, Descriptions
from capsmodel.data.readers.options import AmbiguousError, Options
from capsmodel.data.readers.record import Reading, Record
from capsmodel.data.readers.table import Table
from capsmodel.data.readers.text import key, listed
from capsmodel.errors import InputError

_PAPERWORK = re.compile(
    r"(^|/)(read_?me[^/.]*|licen[cs]e|citation|notes?|copying|changelog|requirements)(\.(txt|rst|html))?$"
    r"|\.(md|pdf|docx?|py|r|m|sh|ipynb|png|jpe?g|svg|ya?ml|cff|bib|log)$",
    re.I,
)
_ROLE = re.compile(r"(node|edge|link|atom|bond)s?(_?list|_?table)?|vertex|vertices", re.I)


class Bundle:
    """Collects the files, each read as far as it can be on its own, and then joins the tables to their graphs."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.parts: dict[str, Reading | Table] = {}
        self.skipped: list[str] = []
        self.unpacked = self.graphs = 0

    def add(self, name: str, content: bytes, depth: int = 0) -> None:
        if (unpacked := gunzip(content)) is not content:
            self._count(len(unpacked))
        if not unpacked.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            self._keep(name, formats.parse(unpacked, name, self.options))
            return
        with open_archive(io.BytesIO(unpacked)) as archive:
            self._count(sum(map(archive.size, archive.names)))
            if "xl/workbook.xml" in archive.names:
                sheets = workbook.read(unpacked, archive)
                self.parts |= {f"{name}:{title}" if len(sheets) > 1 else name: sheets[title] for title in sheets}
            elif {"mimetype", "[Content_Types].xml"} & set(archive.names):
                raise InputError("The file is an office document that is not read. Save it as .xlsx or CSV.")
            elif any(member.endswith("/data.pkl") for member in archive.names):
                raise InputError(f"The file is {formats.PICKLE}.")
            else:
                self.add_all(name, archive, depth)

    def add_all(self, name: str, archive: Archive, depth: int = 0) -> None:
        """The files of one dataset's layout, or else each file by itself, whose fault is its own."""
        limits.check(len(archive.names), 2 * limits.GRAPHS, "files")
        if tu.is_tu(archive):
            self._keep(name, tu.read(archive, self.options.directed))
        elif layout := next((layout for layout in (ogb, dgl, arrays) if layout.recognises(archive)), None):
            self._keep(name, layout.read(archive, self.options))
        elif depth > 1:
            raise InputError("The zip is nested too deeply in other zips.")
        else:
            for member in progress.track(archive.names, "Reading files"):
                path = f"{name}/{member}" if depth else member
                if _PAPERWORK.search(path):
                    self.skipped.append(path)
                    continue
                with self._blaming(path):
                    self.add(path, archive.read(member), depth + 1)
                self._count(0)

    @contextmanager
    def _blaming(self, name: str, remark: str = "") -> Iterator[None]:
        try:
            yield
        except AmbiguousError as error:
            raise AmbiguousError(f"{name}: {error.question}", error.option, error.answers) from None
        except InputError as error:
            self.parts[name] = Reading("", (Record(None, f"{error}{remark}"),))

    def _keep(self, name: str, part: Reading | Table) -> None:
        self.parts[name] = part
        self.graphs += len(part.records) if isinstance(part, Reading) else 0

    def _count(self, size: int) -> None:
        self.unpacked += size
        limits.check(self.unpacked, limits.UNPACKED_BYTES, "bytes once unpacked")
        limits.check(self.graphs, limits.GRAPHS, "graphs")

    def reading(self) -> Reading:
        described = descriptions.find(self.parts)
        for name in described.tables:
            del self.parts[name]
        tables = {name: part for name, part in self.parts.items() if isinstance(part, Table)}
        if len(self.parts) == len(tables) == 1:
            [(name, table)] = tables.items()
            self.parts[name], tables = formats.read_table(table, name, self.options), {}
        pairs = _pair(tables)
        node_tables, unmatched = set(pairs.values()), set(described.unmatched)
        for name, table in progress.track(tables.items(), "Reading tables"):
            if name in node_tables:
                del self.parts[name]
                continue
            remark = " If it holds classes, one of its columns must name the graphs." * (name in unmatched)
            with self._blaming(name, remark):
                self._keep(name, formats.read_table(table, name, self.options, tables.get(pairs.get(name, ""))))
            self._count(0)
        notes = [f"Skipped: {listed(self.skipped)}."] if self.skipped else []
        readings = {name: part for name, part in self.parts.items() if isinstance(part, Reading)}
        return _merge(readings, described, [*notes, *described.notes])


def _pair(tables: Mapping[str, Table]) -> dict[str, str]:
    """The node table of each edge table: the one that is named like it, or else the only one there is."""
    nodes = dict.fromkeys(name for name, table in tables.items() if edges.is_node_table(table))
    named = {key(_ROLE.sub("", name)): name for name in nodes if NODE_FILE.search(name)}
    others = [name for name in tables if name not in nodes]
    if len(nodes) == len(others) == 1:
        return {others[0]: next(iter(nodes))}
    return {name: named[rest] for name in others if (rest := key(_ROLE.sub("", name))) in named}


def _folders(names: Collection[str]) -> dict[str, str]:
    """The folder that may be each file's class: its own, or the one above where every graph has a folder to itself."""
    parents = {name: PurePosixPath(name).parent for name in names}
    if len(set(parents.values())) == len(names) and len({parent.parent for parent in parents.values()}) > 1:
        parents = {name: parent.parent for name, parent in parents.items()}
    return {name: parent.name for name, parent in parents.items()} if len(set(parents.values())) > 1 else {}


def _merge(readings: Mapping[str, Reading], described: Descriptions, notes: Sequence[str]) -> Reading:
    records, several = [], len(readings) > 1
    sound = {name: reading for name, reading in readings.items() if reading.graphs}
    folders, stems = _folders(sound), Counter(map(stem, readings))
    for name, reading in readings.items():
        many = len(reading.records) > 1
        title = stem(name) if stems[stem(name)] == 1 else str(PurePosixPath(name).with_name(stem(name)))
        beside = ({"file": name} if len(sound) > 1 else {}) | ({"folder": folders[name]} if name in folders else {})
        for index, record in enumerate(reading.records):
            place = ", ".join(filter(None, [name * several, record.place * many])) or name
            graph = record.graph
            fields = {**beside, **record.fields, **described.of(name, graph.name if graph else "", index)}
            if graph is not None and not graph.name:
                graph = replace(graph, name=f"{title}, {record.place}" if many else title)
            records.append(replace(record, graph=graph, place=place, fields=fields))
    sources: dict[str, list[str]] = {}
    for name, reading in readings.items():
        for note in reading.notes:
            sources.setdefault(note, []).append(name)
    said = [f"{listed(names, 2)}: " * several + note for note, names in sources.items()]
    said[20:] = [f"There are {len(said) - 20:,} more notes of this kind."] * (len(said) > 20)
    kinds = ", ".join(dict.fromkeys(reading.format for reading in readings.values() if reading.format))
    first = next(iter(sound.values()), Reading("", ()))
    return replace(first, format=kinds, records=tuple(records), notes=(*notes, *said))
