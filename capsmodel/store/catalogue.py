"""Every dataset that can be asked for by name."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from capsmodel import workspace
from capsmodel.atomic import write_atomically
from capsmodel.data import builtin, collection, storage
from capsmodel.data.dataset import Dataset
from capsmodel.errors import CapsError, InputError
from capsmodel.store import datasets

DEFAULT = "ChEMBL"
_BUILT_IN = {
    DEFAULT: (builtin.CHEMBL, builtin.chembl),
    "ChEMBL-activity": (builtin.ACTIVITY, builtin.chembl_activity),
    "Motifs": (builtin.MOTIFS, builtin.motifs),
}
_CACHE_VERSION = 2  # raise it when a built-in or TU set is read differently


@dataclass(frozen=True)
class Listing:
    name: str
    about: str
    source: Literal["built in", "added", "TU collection"]
    available: bool = True  # False where loading starts with a download


def _zip_folders() -> list[Path]:
    """Where zips of the TU collection are looked for, in order. Downloads go to the last."""
    chosen = os.environ.get("CAPSMODEL_DATASETS")
    return [*([Path(chosen).expanduser()] if chosen else []), workspace.cache("downloads")]


def default() -> str:
    """The dataset to start with."""
    return DEFAULT if builtin.assay_folder() else "Motifs"


def entries() -> tuple[Listing, ...]:
    """The built-in sets, the default first; then the user's own; then the TU collection. Loads nothing."""
    zips = collection.local_zips(_zip_folders())
    added = sorted(file.stem for file in _added_file("*").parent.glob("*.safetensors"))
    own = [Listing(name, about, "built in") for name, (about, _) in _BUILT_IN.items()]
    own.sort(key=lambda entry: entry.name != default())
    own += [Listing(name, "Added from your own file.", "added") for name in added]
    known = collection.KNOWN | {name: collection.OTHER for name in zips if name not in collection.KNOWN}
    taken = {entry.name for entry in own}
    return (
        *own,
        *(Listing(name, known[name].about, "TU collection", name in zips) for name in known if name not in taken),
    )


def find(name: str) -> Listing | None:
    """The entry of that name, in any case."""
    return next((entry for entry in entries() if entry.name.casefold() == name.strip().casefold()), None)


def could_download(name: str) -> bool:
    """Whether a set of the TU collection could have this name."""
    return re.fullmatch(r"\w[\w-]{0,63}", name, re.ASCII) is not None


def load(name: str) -> Dataset:
    """A name that is not in the catalogue is looked for in the TU collection."""
    entry = find(name)
    if entry is not None and entry.source == "added":
        return datasets.read_file(_added_file(entry.name))
    if entry is not None and entry.source == "built in":
        return _cached(entry.name, "", _BUILT_IN[entry.name][1])
    if entry is None and not could_download(name):
        raise InputError(f"There is no dataset {name!r}. To train on a file, add it with `capsmodel datasets add`.")
    name = name if entry is None else entry.name
    file = collection.local_zips(_zip_folders()).get(name) or collection.download(name, _zip_folders())
    status = file.stat()
    return _cached(name, f"{file.resolve()} {status.st_size} {status.st_mtime_ns}", lambda: collection.read(name, file))


def _cached(name: str, source: str, build: Callable[[], Dataset]) -> Dataset:
    key = hashlib.sha256(f"{_CACHE_VERSION} {storage.FORMAT} {source}".encode()).hexdigest()[:12]
    file = workspace.cache("datasets") / f"{name}-{key}.safetensors"
    with suppress(FileNotFoundError, CapsError):
        return datasets.read_file(file)
    write_atomically(file, storage.to_bytes(build()))
    return datasets.read_file(file)


def _added_file(name: str) -> Path:
    return workspace.home() / "added" / f"{name}.safetensors"


def check_name(name: str, replace: bool = False) -> None:
    """Refuse a name that a dataset cannot be added under."""
    if not re.fullmatch(r"\w([\w .()+-]{0,48}[\w)])?", name):
        raise InputError(f"A name must be up to 50 letters, digits, spaces and .()+-_ signs. Got {name!r}.")
    entry = find(name)
    if entry is not None and entry.source != "added":
        raise InputError(f"The name {entry.name} belongs to a dataset that comes with CapsLens. Choose another.")
    if entry is not None and not (replace and entry.name == name):
        raise InputError(f"There is already a dataset {entry.name}. Choose another name, or replace that one.")


def add(dataset: Dataset, replace: bool = False) -> None:
    """Offer the dataset under its name. Runs keep their own copy, so replacing or removing it changes none."""
    check_name(dataset.name, replace)
    write_atomically(_added_file(dataset.name), storage.to_bytes(dataset))


def remove(name: str) -> None:
    entry = find(name)
    if entry is None or entry.source != "added":
        raise InputError(f"There is no added dataset {name!r}.")
    _added_file(entry.name).unlink(missing_ok=True)
