"""Named arrays with a JSON header, as safetensors bytes: the one binary format in a workspace."""

import json
import mmap
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from capsmodel.errors import CapsError

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = dict[str, Array]

_HEADER = "__header__"
_TYPES = {"BOOL": "?", "U8": "u1", "I8": "i1", "I32": "<i4", "I64": "<i8", "F32": "<f4", "F64": "<f8"}


def pack(arrays: Mapping[str, Array], header: Any = None) -> bytes:
    """Serialise the arrays and a JSON value. Equal input gives equal bytes."""
    text = np.frombuffer(json.dumps(header, sort_keys=True).encode(), dtype=np.uint8)
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save({**contiguous, _HEADER: text})


def unpack(content: bytes, what: str) -> tuple[Arrays, Any]:
    """Undo `pack`. `what` names the content in the error for a damaged file."""
    try:
        arrays = safetensors.numpy.load(content)
        return arrays, json.loads(arrays.pop(_HEADER).tobytes())
    except (SafetensorError, KeyError, ValueError) as error:
        raise CapsError(f"{what} is truncated or damaged.") from error


def mapped(file: Path, what: str) -> tuple[Arrays, Any, memoryview]:
    """`unpack` without a copy, which the safetensors library always makes. Also gives the file's content.

    Writing to an array changes neither the file nor what another process sees.
    """
    try:
        with file.open("rb") as opened:
            content = memoryview(mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_COPY))
        start = 8 + int.from_bytes(content[:8], "little")
        arrays = {
            name: np.frombuffer(content[start:][slice(*at["data_offsets"])], _TYPES[at["dtype"]]).reshape(at["shape"])
            for name, at in json.loads(bytes(content[8:start])).items()
        }
        return arrays, json.loads(arrays.pop(_HEADER).tobytes()), content
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise CapsError(f"{what} is truncated or damaged.") from error
