"""Arrays by name as graphs: adjacency matrices, alone or in a stack, with the vectors that describe them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy  # which loads its parts on first use

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.readers.draft import from_arcs
from capsmodel.data.readers.options import AmbiguousError, Options
from capsmodel.data.readers.record import Reading, Record, each
from capsmodel.data.readers.text import clean, listed, whole
from capsmodel.errors import InputError


def as_text(values: Array) -> list[str]:
    return [
        whole(clean(value.decode(errors="replace") if isinstance(value, bytes) else str(value))) for value in values
    ]


def _is_square(value: Any) -> bool:
    shape: tuple[int, ...] = getattr(value, "shape", ())
    return len(shape) == 2 and shape[0] == shape[1] > 1 and value.dtype.kind in "biuf"


def _stack(value: Any, last_axis: bool) -> Sequence[Any] | None:
    """The matrices of a list or an array. They run along the axis that the program's users prefer, if they can."""
    if isinstance(value, list):
        return value if value and 2 * sum(map(_is_square, value)) > len(value) else None
    if not isinstance(value, np.ndarray) or not value.size:
        return None
    if (array := value.squeeze() if value.ndim > 3 else value).ndim != 3:
        return None
    ways = [way for way in (array, np.moveaxis(array, 2, 0))[:: -1 if last_axis else 1] if _is_square(way[0])]
    if len(ways) == 2:  # a cube
        ways.sort(key=lambda way: not np.allclose(way, way.transpose(0, 2, 1), equal_nan=True))
    limits.check(len(ways[0]) if ways else 0, limits.GRAPHS, "graphs")
    return list(ways[0]) if ways else None


def _columns(name: str, value: Any, length: int) -> dict[str, list[str]]:
    """The array as columns of text, if it has `length` values or rows."""
    if isinstance(value, list):
        value = np.array([str(item) for item in value]) if all(np.isscalar(item) for item in value) else None
    if not isinstance(value, np.ndarray) or not value.ndim or value.dtype.kind not in "biufUS":
        return {}
    if value.size == length == max(value.shape):
        return {name.rpartition(".")[2]: as_text(value.ravel())}
    table = value.ndim == 2 and len(value) == length and value.shape[1] < min(length, 200)
    return {f"{name} {k}": as_text(column) for k, column in enumerate(value.T, 1)} if table else {}


def _graph(matrix: Any, weight: str, nodes: Mapping[str, list[str]], fields: Mapping[str, str], name: str) -> Record:
    if not _is_square(matrix):
        raise InputError("The entry is not a square matrix of numbers.")
    limits.check(size := matrix.shape[0], limits.NODES, "nodes in one graph")
    if scipy.sparse.issparse(matrix):
        try:
            getattr(matrix, "check_format", bool)()  # compiled code trusts the indices
        except ValueError as error:
            raise InputError("The sparse matrix is damaged.") from error
        matrix = matrix.tocoo()
        ends, values = np.column_stack(matrix.coords)[matrix.data != 0], matrix.data[matrix.data != 0]
    else:
        limits.check(int(np.count_nonzero(matrix)) // 2, limits.EDGES, "edges in one graph")
        ends, values = np.argwhere(matrix), matrix[matrix != 0]
    sound = np.abs(values := values.astype(np.float64)) <= np.finfo(np.float32).max
    if len(faults := np.flatnonzero(~sound & (ends[:, 0] != ends[:, 1]))):
        row, column = ends[faults[0]] + 1
        raise InputError(f"The weight in row {row}, column {column} is not a number: {values[faults[0]]}.")
    ids = next(
        (tuple(texts) for texts in nodes.values() if len(set(texts)) == size and not texts[0][-1:].isdigit()), None
    )
    ids = ids or next((tuple(t) for t in nodes.values() if len(set(t)) == size and t[0][:1].isalpha()), None)
    values = values[sound].astype(np.float32)
    return from_arcs(size, ends[sound], values, weight, columns=nodes, fields=fields, name=name, ids=ids)


def read(named: Mapping[str, Any], kind: str, options: Options, last_axis: bool = False) -> Reading:
    stacks = {name: stack for name, value in named.items() if (stack := _stack(value, last_axis)) is not None}
    stacks = stacks or {name: [value] for name, value in named.items() if _is_square(value)}
    if not stacks:
        seen = [
            f"{name} ({' by '.join(map(str, getattr(value, 'shape', ()))) or 'no array'})"
            for name, value in named.items()
        ]
        raise InputError(
            f"The file has no square matrix of numbers, and no stack of them. It has: {listed(seen) or 'nothing'}."
        )
    rest = {name: value for name, value in named.items() if name not in stacks}
    weight, lengths = "weight", {len(stack) for stack in stacks.values()}
    if (chosen := options.weight or (options.precedent and options.precedent.weight)) in stacks and len(stacks) > 1:
        weight, stacks = str(chosen), {str(chosen): stacks[str(chosen)]}
    elif (
        len(stacks) > 1 == len(lengths)
        and max(lengths) > 1
        and any(_columns(*one, max(lengths)) for one in rest.items())
    ):
        raise AmbiguousError("Several stacks describe the same graphs.", "weight", {name: name for name in stacks})
    entries = [(name, matrix) for name, stack in stacks.items() for matrix in stack]
    sizes = {getattr(matrix, "shape", (0,))[:1] for _, matrix in entries}
    size = max(max(sizes), default=0) if len(sizes) == 1 else 0
    # Matrices under names of their own have no order that a vector could follow, unless it is as long as they are many.
    of_graphs = {name: _columns(name, value, len(entries)) if len(entries) > 1 else {} for name, value in rest.items()}
    of_nodes = {name: {} if of_graphs[name] else _columns(name, value, size) for name, value in rest.items()}
    fields, nodes = (
        {k: v for found in each_one.values() for k, v in found.items()} for each_one in (of_graphs, of_nodes)
    )

    def one(index: int) -> Record:
        name, matrix = entries[index]
        alone, said = len(stacks[name]) == 1, {column: texts[index] for column, texts in fields.items()}
        said |= {"array": name} if len(stacks) > 1 and not alone else {}
        return _graph(matrix, weight, nodes, said, name if alone and len(stacks) > 1 else "")

    unused = [name for name in named if not (name in stacks or of_graphs.get(name) or of_nodes.get(name))]
    notes = [f"The matrices come from {listed([repr(name) for name in stacks])}."] * (len(named) > 1)
    notes += [f"Arrays not used: {listed(unused)}."] * bool(unused)
    return Reading(kind, each(((f"matrix {k + 1}", k) for k in range(len(entries))), one), tuple(notes))
