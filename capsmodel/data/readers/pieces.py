"""A long table of molecules in pieces that are read one by one, so that its length has no limit.

Every piece is read behind the file's first lines, which settle its separator, header and columns as for the whole.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

from capsmodel import limits
from capsmodel.data.readers import Options, Reading, read
from capsmodel.data.readers.archive import suffix
from capsmodel.data.readers.table import HEAD
from capsmodel.errors import InputError

LINES = 4000
_TOP_LINES = 3 * HEAD
_QUOTED = re.compile(rb'(?<![^,;\t\n]) *"(?:[^"]++|"")*+"')
_TABLES = (".csv", ".tsv", ".txt", ".smi", ".smiles", ".cxsmiles", ".inchi")


@dataclass(frozen=True)
class Piece:
    name: str
    options: Options
    content: bytes  # the top of the file, and then the piece's own lines
    repeated: int  # the records at the top that an earlier piece has
    skipped: int  # the rows of the file between the top and the piece's own
    done: float  # the share of the file that ends with it

    def read(self) -> Reading:
        try:
            reading = read(self.content, self.name, self.options)
        except InputError as error:
            raise InputError(f"{error} Add {self.skipped:,} to its line number." if self.skipped else error) from error
        records = (
            replace(record, place=re.sub(r"\d+", lambda row: str(int(row[0]) + self.skipped), record.place))
            for record in reading.records[self.repeated :]
        )
        return replace(reading, records=tuple(records))


def pieces(paths: list[Path], options: Options) -> Iterator[Piece]:
    """None, unless this is one table of molecules, perhaps gzipped, with more lines than one piece has."""
    path = paths[0]
    if len(paths) > 1 or not path.is_file() or suffix(path.name) not in _TABLES:
        return
    size = path.stat().st_size
    with path.open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        try:
            top, own = _lines(file, _TOP_LINES), _lines(file, LINES)
            if len(own) < LINES or not (records := _molecules_in(b"".join(top), path.name, options)):
                return
            skipped = 0
            while own:
                yield Piece(
                    path.name, options, b"".join(top + own), records * bool(skipped), skipped, raw.tell() / size
                )
                skipped, own = skipped + _rows(own), _lines(file, LINES)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError("The gzip file is damaged or cut short.") from error


def _lines(file: IO[bytes] | io.BufferedIOBase, count: int) -> list[bytes]:
    """So many, and up to as many more to reach the end of a quoted cell."""
    lines: list[bytes] = []
    size = quotes = 0
    for line in islice(iter(lambda: file.readline(limits.UPLOAD_BYTES + 1), b""), 2 * count):
        lines.append(line)
        size, quotes = size + len(line), quotes + line.count(b'"')
        limits.check(size, limits.UPLOAD_BYTES, "bytes or more in a few thousand lines")
        if len(lines) >= count and quotes % 2 == 0:
            break
    return lines


def _rows(lines: list[bytes]) -> int:
    return len(lines) - sum(cell.count(b"\n") for cell in _QUOTED.findall(b"".join(lines)))


def _molecules_in(top: bytes, name: str, options: Options) -> int:
    """How many rows of molecules the top has. For anything else, 0: reading the whole file then says what it is."""
    if b"\0" in top:  # in UTF-16 a line does not end at the byte that ends it here
        return 0
    try:
        reading = read(top, name, options)
    except InputError:
        return 0
    return len(reading.records) if reading.format in ("SMILES", "InChI") else 0
