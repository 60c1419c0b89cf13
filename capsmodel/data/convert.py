"""Graphs that are already in Python, as networkx or torch-geometric objects."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data import importing
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Options, Reading, Record, finish
from capsmodel.data.readers.draft import REPEATS, Draft, from_pairs
from capsmodel.data.readers.record import each, numbered
from capsmodel.errors import InputError


def from_networkx(
    graphs: Iterable[Any],
    classes: Iterable[Any] | str | None = None,
    *,
    name: str = "networkx graphs",
    label: str | None = None,
    attributes: Sequence[str] = (),
) -> Dataset:
    """A dataset, checked as a file is. `classes` has one class a graph, or names the graph attribute that does.

    `label` names the node attribute with the category, and `attributes` the numeric ones to keep.
    """
    records = each(numbered("graph", list(graphs)), _networkx)
    if classes is not None and not isinstance(classes, str):
        values = [str(value.item() if hasattr(value, "item") else value) for value in classes]
        if len(values) != len(records):
            raise InputError(f"There are {len(records):,} graphs but {len(values):,} classes.")
        records, classes = tuple(replace(r, fields={"class": v}) for r, v in zip(records, values, strict=True)), "class"
    return _dataset(Reading("networkx graphs", records), name, classes, Options(label, attributes=tuple(attributes)))


def from_torch_geometric(dataset: Iterable[Any], *, name: str = "torch-geometric graphs") -> Dataset:
    """A dataset with classes from `y`. One-hot columns at the end of `x` become labels, the others attributes."""
    items = list(dataset)
    one_hot = min((_one_hot_columns(data) for data in items), default=0)
    # Attributes may be 0 or 1 too, so the labels are the widest run with a single 1 in every row.
    one_hot = next((k for k in range(one_hot, 0, -1) if all(_is_one_hot(data, k) for data in items)), 0)
    reading = Reading("torch-geometric graphs", each(numbered("graph", items), lambda data: _torch(data, one_hot)))
    width = next((graph.attributes.shape[1] for graph in reading.graphs if graph.attributes is not None), 0)
    return _dataset(replace(reading, attribute_names=tuple(f"x {k + 1}" for k in range(width))), name, "y", Options())


def to_graph(source: Any, options: Options) -> Graph:
    """A Graph from a Graph, a SMILES string or a networkx graph."""
    if isinstance(source, Graph):
        return source
    if isinstance(source, str):
        from capsmodel.data.molecules import from_smiles

        return from_smiles(source, source, options.cleaning)
    return finish(Reading("networkx", (_networkx(source),)), options).graphs[0]


def _dataset(reading: Reading, name: str, column: str | None, options: Options) -> Dataset:
    imported = importing.build(finish(reading, options), name, importing.Recipe(column))
    for warning in imported.warnings:
        warnings.warn(warning, stacklevel=3)
    return imported.dataset


def _networkx(graph: Any) -> Record:
    if not hasattr(graph, "adj"):
        raise InputError(f"A networkx graph was expected. Got {type(graph).__name__}.")
    draft = Draft(fields=graph.graph, directed=graph.is_directed())
    # 1 and "1" are two nodes.
    spell = str if len(set(map(str, graph))) == len(graph) else repr
    for node, values in graph.nodes(data=True):
        draft.node(spell(node), values)
    for source, target, values in graph.edges(data=True):
        draft.edge(spell(source), spell(target), values)
    return draft.record()


def _features(data: Any) -> Array:
    return np.empty((data.num_nodes, 0)) if data.x is None else data.x.numpy(force=True).reshape(data.num_nodes, -1)


def _one_hot_columns(data: Any) -> int:
    """How many of the last columns hold only 0 and 1."""
    return int(np.cumprod(np.isin(_features(data)[:, ::-1], (0, 1)).all(axis=0)).sum())


def _is_one_hot(data: Any, columns: int) -> bool:
    return bool((_features(data)[:, -columns:].sum(axis=1) == 1).all())


def _torch(data: Any, one_hot: int) -> Record:
    if data.y is None or np.size(np.asarray(data.y)) != 1:
        raise InputError("The graph needs one class in `y`: whole graphs are classified, not nodes.")
    fields = {"y": str(np.asarray(data.y).item())}
    if isinstance(smiles := getattr(data, "smiles", None), str):
        return Record(to_graph(smiles, Options()), fields=fields)
    features, codes = _features(data), None
    if one_hot:
        features, codes = features[:, :-one_hot], features[:, -one_hot:].argmax(axis=1)
    elif features.shape[1] == 1 and features.dtype.kind == "i":
        features, codes = features[:, :0], features[:, 0]
    if not np.isfinite(features).all():
        raise InputError("`x` has a missing or infinite value.")
    return from_pairs(
        data.num_nodes,
        [] if data.edge_index is None else data.edge_index.numpy(force=True).T,
        {REPEATS: 0},  # torch-geometric lists each edge both ways
        fields=fields,
        labels=None if codes is None else tuple(map(str, codes)),
        attributes=features.astype(np.float32) if features.size else None,
    )
