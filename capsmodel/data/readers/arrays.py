"""NumPy's .npy and .npz and MATLAB's .mat, as arrays by name. Nothing is ever unpickled."""

import io
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy  # which loads its parts on first use

from capsmodel import limits
from capsmodel.data.readers import stacks
from capsmodel.data.readers.archive import Archive, stem
from capsmodel.data.readers.draft import CELLS
from capsmodel.data.readers.options import Options
from capsmodel.data.readers.record import Reading
from capsmodel.data.readers.table import Table
from capsmodel.errors import InputError

_SPARSE = {"format", "shape", "data"}  # what scipy.sparse.save_npz always writes


def _load(content: bytes, name: str) -> Any:
    try:
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except Exception as error:  # NumPy has no error of its own for a damaged header
        if "allow_pickle" in str(error):
            raise InputError(f"{name} holds pickled Python objects, which can run code and are never opened.") from None
        raise InputError(f"{name} is damaged or cut short.") from error


def read_npy(content: bytes, name: str, options: Options) -> Reading | Table:
    """A single row or column is left as a table: it may hold the classes of the file beside it."""
    array = _load(content, "The NumPy file")
    if array.size > 1 and array.size == max(array.shape):
        limits.check(array.size, limits.GRAPHS, "values in one column")
        return Table([(text,) for text in stacks.as_text(array.ravel())], range(1, array.size + 1))
    return stacks.read({stem(name): array}, "NumPy array", options)


def recognises(archive: Archive) -> bool:
    return bool(archive.names) and all(name.endswith(".npy") and "/" not in name for name in archive.names)


def read(archive: Archive, options: Options) -> Reading:
    """An .npz file, or a folder that holds the same."""
    named = {name.removesuffix(".npy"): _load(archive.read(name), name) for name in archive.names}
    if named.keys() >= _SPARSE:
        try:
            limits.check(int(named["shape"].max()), limits.NODES, "nodes in one graph")
            np.savez(buffer := io.BytesIO(), **named)
            matrix = scipy.sparse.load_npz(io.BytesIO(buffer.getvalue()))
        except (ValueError, TypeError, LookupError, NotImplementedError) as error:
            raise InputError(f"The sparse matrix cannot be read: {error}") from error
        named = {"matrix": matrix}
    return stacks.read(named, "NumPy arrays", options)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The fields of a struct under their own names; those of many structs as lists."""
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        value = {field: [item.get(field) for item in value] for field in value[0]}
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _flattened(f"{name}.{field}", inner)
    else:
        yield name, list(value.ravel()) if isinstance(value, np.ndarray) and value.dtype == object else value


def read_mat(content: bytes, options: Options) -> Reading:
    try:
        sizes = [math.prod(shape) for _, shape, kind in scipy.io.whosmat(io.BytesIO(content)) if kind != "sparse"]
        limits.check(sum(sizes), CELLS, "numbers in one MATLAB file")
        variables = scipy.io.loadmat(io.BytesIO(content), simplify_cells=True, spmatrix=False)
        named = dict(pair for item in variables.items() if not item[0].startswith("__") for pair in _flattened(*item))
    except InputError:
        raise
    except NotImplementedError as error:
        raise InputError("The MATLAB file is of version 7.3, which is not read. Save it with -v7.") from error
    except Exception as error:  # scipy has no single error for a damaged file
        raise InputError("The MATLAB file is damaged or cut short.") from error
    return stacks.read(named, "MATLAB arrays", options, last_axis=True)
