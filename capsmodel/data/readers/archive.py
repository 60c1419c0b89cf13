"""Several files under their names: a zip, a folder, or files given together. Nothing is ever written to disk."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from capsmodel import limits
from capsmodel.errors import InputError


@dataclass(frozen=True)
class Member:
    size: int
    open: Callable[[], IO[bytes]]


class Archive:
    """Files in natural order."""

    def __init__(self, members: Mapping[str, Member]) -> None:
        self._members = members
        self.names = sorted(members, key=natural_order)

    def size(self, name: str) -> int:
        return self._members[name].size

    def open(self, name: str) -> IO[bytes]:
        return self._members[name].open()

    def read(self, name: str) -> bytes:
        limits.check(self.size(name), limits.UPLOAD_BYTES, f"bytes in {name} once unpacked")
        with self.open(name) as file:
            return file.read()


def _is_litter(path: PurePosixPath | PureWindowsPath | Path) -> bool:
    """What operating systems and editors add."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return hidden or path.name.lower() in ("thumbs.db", "desktop.ini") or path.name.endswith("~")


def _zipped(zipped: zipfile.ZipFile) -> Archive:
    """Checked before anything is unpacked."""
    members, kept = zipped.infolist(), {}
    limits.check(sum(member.file_size for member in members), limits.UNPACKED_BYTES, "bytes once unpacked")
    for member in members:
        path = PureWindowsPath(member.filename)  # splits at both kinds of slash
        if path.anchor or ".." in path.parts:
            raise InputError(f"The zip has a path that leads outside its folder: {member.filename!r}.")
        if member.header_offset < 0:
            raise zipfile.BadZipFile
        if member.flag_bits & 1:
            raise InputError("The zip is protected by a password. Zip the files again without one.")
        # zipfile holds only these two methods to the declared size while it unpacks.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The zip uses an unusual compression. Zip the files again with the standard one.")
        if not (member.is_dir() or _is_litter(path)):
            kept[path.as_posix()] = Member(member.file_size, partial(zipped.open, member))
    return Archive(kept)


@contextmanager
def open_archive(source: Path | IO[bytes]) -> Iterator[Archive]:
    try:
        with zipfile.ZipFile(source) as zipped:
            yield _zipped(zipped)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError("The zip is damaged or cut short.") from error


def in_memory(files: Mapping[str, bytes]) -> Archive:
    limits.check(sum(map(len, files.values())), limits.UPLOAD_BYTES, "bytes")
    return Archive({name: Member(len(content), partial(io.BytesIO, content)) for name, content in files.items()})


def _files_in(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if _is_litter(Path(path.name)):
            continue
        if path.is_dir():
            # A link that leads back up would never end.
            yield from () if folder.resolve().is_relative_to(path.resolve()) else _files_in(path)
        elif path.is_file():
            yield path


def on_disk(paths: Sequence[Path]) -> Archive:
    """These files and all that these folders hold, named from the folder that they share."""
    given = [Path(os.path.normpath(path.absolute())) for path in paths]
    sizes = {path: path.stat().st_size for path in given if not path.is_dir()}
    limits.check(sum(sizes.values()), limits.UPLOAD_BYTES, "bytes")
    inside = (file for path in given if path.is_dir() for file in _files_in(path))
    sizes |= {file: file.stat().st_size for file in islice(inside, 2 * limits.GRAPHS + 1)}
    limits.check(sum(sizes.values()), limits.UNPACKED_BYTES, "bytes in the folder")
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in given])
    members = {path.relative_to(root): Member(size, partial(io.FileIO, path)) for path, size in sizes.items()}
    return Archive({name.as_posix(): member for name, member in members.items()})


def gunzip(content: bytes) -> bytes:
    """The content, unpacked if it is gzipped."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.UPLOAD_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("The gzip file is damaged or cut short.") from error
    limits.check(len(unpacked), limits.UPLOAD_BYTES, "bytes or more in one file once unpacked")
    return unpacked


def suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def stem(name: str) -> str:
    """A file's name without its folders and extension; of "book.xlsx:Sheet", the sheet."""
    last = PurePosixPath(name).name
    return last.partition(":")[2] or PurePosixPath(last.removesuffix(".gz")).stem


def natural_order(text: str) -> tuple[bool, list[tuple[int, str]]]:
    """A sort key under which -1 comes before 2, and 2 before 10."""
    return not text.startswith("-"), [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", text)]
