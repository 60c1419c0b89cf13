"""Graph files of every format. `read` is the way in."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from capsmodel import limits
from capsmodel.data.readers import labels, links
from capsmodel.data.readers.bundle import Bundle
from capsmodel.data.readers.options import NAME_LABEL, NO_LABEL, AmbiguousError, Options
from capsmodel.data.readers.record import Reading, Record
from capsmodel.errors import InputError

__all__ = [
    "NAME_LABEL",
    "NO_LABEL",
    "AmbiguousError",
    "Options",
    "Reading",
    "Record",
    "finish",
    "read",
    "read_files",
    "read_paths",
]

CLEANING = {"desalt": "only the largest organic fragment is kept", "neutralise": "charges are neutralised"}


def read(content: bytes, name: str = "", options: Options | None = None) -> Reading:
    """Raises InputError if nothing can be read, and AmbiguousError if `options` must settle something first."""
    return read_files({name or "graph": content}, options)


def read_paths(paths: list[Path], options: Options | None = None) -> Reading:
    try:
        limits.check(sum(path.stat().st_size for path in paths), limits.UPLOAD_BYTES, "bytes")
        distinct = len({path.name for path in paths}) == len(paths)
        files = {path.name if distinct else path.as_posix(): path.read_bytes() for path in paths}
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error
    return read_files(files, options)


def read_files(files: Mapping[str, bytes], options: Options | None = None) -> Reading:
    """Files given together are read as if they were zipped: an edge table finds its node table."""
    options = options or Options()
    limits.check(sum(map(len, files.values())), limits.UPLOAD_BYTES, "bytes")
    bundle = Bundle(options)
    for name, content in files.items():
        if len(files) == 1:
            bundle.add(name, content)
        else:
            bundle.add_member(name, partial(bytes, content), depth=1)
    return finish(bundle.reading(), options)


def finish(reading: Reading, options: Options) -> Reading:
    """Choose what the nodes and edges carry, and say what was changed."""
    if not reading.records:
        raise InputError("The file holds no graph.")
    reading = links.apply(reading, options) if reading.graphs else reading
    if not reading.graphs:
        several = len(reading.records) > 1
        raise InputError(f"No entry could be read. {reading.problems[0]}" if several else reading.records[0].error)
    reading = labels.apply(reading, options)
    return replace(reading, notes=(*reading.notes, *_changes(reading, options)))


def _changes(reading: Reading, options: Options) -> list[str]:
    total: Counter[str] = Counter()
    for record in reading.records:
        total.update(record.changes)
    notes = [change.format(count) for change, count in total.items() if count]
    if any(graph.smiles for graph in reading.graphs):
        notes.append("Nodes are heavy atoms, labelled by element.")
        steps = [CLEANING[step] for step in options.cleaning]
        notes += [f"In each molecule, {' and '.join(steps)}."] if steps else []
    return notes
