"""Graph files of every format. `read` is the way in."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from capsmodel.data.readers import labels, links
from capsmodel.data.readers.archive import Archive, in_memory, on_disk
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
    """Files, folders or both."""
    try:
        folder = paths[0].resolve().name if paths[0].is_dir() else None
        return _read(on_disk(paths), options or Options(), folder)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error


def read_files(files: Mapping[str, bytes], options: Options | None = None) -> Reading:
    """Files given together are read as if they were zipped: an edge table finds its node table."""
    return _read(in_memory(files), options or Options())


def _read(files: Archive, options: Options, folder: str | None = None) -> Reading:
    bundle = Bundle(options)
    if len(files.names) == 1 and folder is None:
        bundle.add(files.names[0], files.read(files.names[0]))
    else:
        bundle.add_all(folder or "files", files)
    return finish(bundle.reading(), options)


def finish(reading: Reading, options: Options) -> Reading:
    """Choose what the nodes and edges carry, and say what was changed."""
    if not reading.records:
        raise InputError("There is no graph in what was given.")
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
