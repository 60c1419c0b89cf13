"""What takes a while to work out from a set of molecules, kept in the workspace's cache."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress

from capsmodel import workspace
from capsmodel.arrays import Arrays, pack, unpack
from capsmodel.atomic import write_atomically
from capsmodel.errors import CapsError


def kept(what: str, smiles: Sequence[str | None], make: Callable[[], Arrays]) -> Arrays:
    molecules = hashlib.sha256("\n".join(text or "" for text in smiles).encode()).hexdigest()[:32]
    file = workspace.cache("groups") / f"{what}-{molecules}.safetensors"
    with suppress(FileNotFoundError, CapsError):
        return unpack(file.read_bytes(), "")[0]
    write_atomically(file, pack(arrays := make()))
    return arrays
