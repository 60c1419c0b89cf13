"""JSON records in the terms of torch-geometric, as Hugging Face holds them: `edge_index`, `x`, `edge_attr`, `y`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.readers.draft import from_arcs
from capsmodel.data.readers.features import Features
from capsmodel.data.readers.record import Reading, Record, each, numbered
from capsmodel.data.readers.text import clean, listed
from capsmodel.errors import InputError

_NODES = ("node_feat", "x", "node_features", "node_attr")
_EDGES = ("edge_attr", "edge_feat", "edge_features")
_TARGETS = ("y", "label", "labels", "target", "class")


def _array(values: Any) -> Array | None:
    """None for lists that are ragged or hold anything but numbers."""
    try:
        array = np.array(values)
    except ValueError:
        return None
    return array if array.dtype.kind in "iufb" and array.ndim in (1, 2) else None


def _table(item: Any, names: Sequence[str], rows: int | None = None) -> Array | None:
    """The first of `names` that the record has, as rows. With `rows`, a fault is raised and not passed over."""
    name = next((name for name in names if isinstance(item, dict) and item.get(name) not in (None, [])), None)
    table = None if name is None else _array(item[name])
    if name is not None and rows is not None and (table is None or len(table) != rows):
        raise InputError(f"{name!r} must have {rows:,} rows of numbers, all of one length.")
    return None if table is None else table.reshape(len(table), -1)


def _ends(item: Any) -> Array:
    ends = _array(item.get("edge_index")) if isinstance(item, dict) else None
    if ends is not None and not ends.size:
        return np.empty((0, 2), np.int64)
    if ends is None or ends.ndim != 2 or 2 not in ends.shape or not (np.abs(ends) < 2**31).all() or (ends % 1).any():
        raise InputError("'edge_index' must be two lists of node numbers, of one length.")
    return (ends.T if len(ends) == 2 else ends).astype(np.int64)


def _fields(item: dict[str, Any]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value in item.items():
        while name in _TARGETS and isinstance(value, list) and len(value) == 1:
            [value] = value
        if name in _TARGETS and isinstance(value, list):
            fields |= {f"{name} {k}": "" if one is None else str(one) for k, one in enumerate(value, 1)}
        elif not isinstance(value, list | dict) and name not in ("num_nodes", "num_edges"):
            fields[clean(name)] = "" if value is None else clean(str(value))
    return fields


def read(items: Sequence[Any]) -> Reading:
    limits.check(len(items), limits.GRAPHS, "graphs")
    of_nodes = Features.of((_table(item, _NODES) for item in items), "node")
    of_edges = Features.of((_table(item, _EDGES) for item in items), "edge")

    def one(item: Any) -> Record:
        ends, features = _ends(item), _table(item, _NODES)
        nodes = item.get("num_nodes") or (int(ends.max(initial=-1)) + 1 if features is None else len(features))
        nodes = int(nodes) if isinstance(nodes, float) and nodes.is_integer() else nodes
        if not isinstance(nodes, int):
            raise InputError("'num_nodes' must be a whole number.")
        limits.check(nodes, limits.NODES, "nodes in one graph")
        weights, fields = _table(item, ["edge_weight"], len(ends)), _fields(item)
        return from_arcs(
            nodes,
            ends,
            None if weights is None else weights[:, 0].astype(np.float64),
            edge_columns=of_edges.of_edges(_table(item, _EDGES, len(ends))),
            fields=fields,
            name=fields.get("name") or fields.get("id", ""),
            **of_nodes.of_nodes(_table(item, _NODES, nodes)),
        )

    known = ("edge_index", "edge_weight", *_NODES, *_EDGES, *_TARGETS)
    unused = [name for name, value in items[0].items() if isinstance(value, list | dict) and name not in known]
    notes = (*of_nodes.notes(), *[f"Not used: {listed(unused)}."] * bool(unused))
    return Reading("edge_index JSON", each(numbered("graph", items), one), notes, attribute_names=of_nodes.names)
