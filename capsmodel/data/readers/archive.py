"""Zip archives, checked before anything is unpacked. Nothing is ever written to disk."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from capsmodel import limits
from capsmodel.errors import InputError


class Archive:
    """The files of a zip, in natural order, without the litter that operating systems add."""

    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self._zipped = zipped
        self._members: dict[str, zipfile.ZipInfo] = {}
        members = zipped.infolist()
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
            hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
            if not (member.is_dir() or hidden or path.name.lower() in ("thumbs.db", "desktop.ini")):
                self._members[path.as_posix()] = member
        self.names = sorted(self._members, key=natural_order)

    def size(self, name: str) -> int:
        return self._members[name].file_size

    def open(self, name: str) -> IO[bytes]:
        return self._zipped.open(self._members[name])

    def read(self, name: str) -> bytes:
        limits.check(self.size(name), limits.UPLOAD_BYTES, f"bytes in {name} once unpacked")
        return self._zipped.read(self._members[name])


@contextmanager
def open_archive(source: Path | IO[bytes]) -> Iterator[Archive]:
    try:
        with zipfile.ZipFile(source) as zipped:
            yield Archive(zipped)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError("The zip is damaged or cut short.") from error


def natural_order(text: str) -> tuple[bool, list[tuple[int, str]]]:
    """A sort key under which -1 comes before 2, and 2 before 10."""
    return not text.startswith("-"), [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", text)]
