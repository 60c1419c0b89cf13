"""Named arrays with a JSON header, as safetensors bytes: the one binary format in a workspace."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from capsmodel.errors import CapsError

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = dict[str, Array]

_HEADER = "__header__"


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
