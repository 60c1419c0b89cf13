"""Graphs that are already in Python: SMILES, RDKit molecules, networkx graphs and torch-geometric data."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data import importing, objects
from capsmodel.data.dataset import Dataset
from capsmodel.data.elements import labels_of, node_kind
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Options, Reading
from capsmodel.data.readers.draft import texts
from capsmodel.data.recipe import Recipe
from capsmodel.data.targets import Kind
from capsmodel.data.uniform import uniform
from capsmodel.errors import InputError


@dataclass(frozen=True, eq=False)
class Converted:
    graphs: tuple[Graph, ...]
    recipe: Recipe
    single: bool  # one graph was given, and not a collection

    def dataset(
        self, name: str, targets: Array, names: Sequence[str], kind: Kind = "classes", wanted: str | None = None
    ) -> Dataset:
        """Every graph with its target, none left out."""
        if len(targets) != len(self.graphs):
            raise InputError(f"There are {len(self.graphs):,} graphs but {len(targets):,} targets.")
        graphs = uniform(self.graphs, self.recipe)
        dataset = Dataset(name, graphs, targets, tuple(names), node_kind(labels_of(graphs)))
        return replace(dataset, recipe=self.recipe, target_kind=kind, wanted=wanted)


def to_graphs(sources: Any, options: Options | None = None) -> Converted:
    """One graph or many, of any kinds. For a model to judge them, pass its dataset's `matching.options_for`.

    One that cannot be read raises an error with its position, from 0. Whatever is dropped is a warning.
    """
    single = objects.is_graph(sources)
    reading = _read([sources] if single else sources, options or Options(), strict=True)
    return Converted(reading.graphs, reading.recipe, single)


def to_graph(source: Any, options: Options) -> Graph:
    return to_graphs([source], options).graphs[0]


def from_networkx(
    graphs: Iterable[Any],
    classes: Any = None,
    *,
    values: Any = None,
    name: str = "networkx graphs",
    label: str | None = None,
    attributes: Sequence[str] = (),
    weight: str | None = None,
    directed: bool = False,
    split: Any = None,
    wanted: str | None = None,
) -> Dataset:
    """A dataset, checked as a file is. `classes`, `values` and `split` have an entry a graph, or name its attribute.

    Several yes/no labels, or several `values`, are an array with a column for each, a mapping of names to columns, or
    a DataFrame. `label` names the node attribute with the category, and `attributes` the numeric ones to keep.
    `wanted` is the class or label that rankings seek, or "high" or "low" for values.
    """
    options = Options(label, attributes=tuple(attributes), weight=weight, directed=directed)
    reading = replace(_read(graphs, options), format="networkx graphs")
    reading, class_columns = _with_columns(reading, classes, "class", "classes")
    reading, value_columns = _with_columns(reading, values, "value", "values")
    return _dataset(reading, name, importing.Choices(class_columns, value_columns, wanted=wanted), split)


def from_torch_geometric(
    dataset: Iterable[Any],
    *,
    name: str = "torch-geometric graphs",
    numbers: bool | None = None,
    directed: bool = False,
    split: Any = None,
    wanted: str | None = None,
) -> Dataset:
    """A dataset with targets from `y`: one class, several yes/no labels, or numbers if any is a fraction or `numbers`.

    One-hot columns at the end of `x` become labels, the others attributes. `edge_weight` and `edge_attr` are kept.
    """
    items = list(dataset)
    reading = replace(_read(items, Options(directed=directed)), format="torch-geometric graphs")
    rows = [np.ravel([] if getattr(data, "y", None) is None else np.asarray(data.y)) for data in items]
    for position, row in enumerate(rows):
        if not len(row) or len(row) != len(rows[0]):
            raise InputError(f"Graph {position} needs a `y` like the others': whole graphs have targets, not nodes.")
    table = np.array(rows, np.float64)
    if numbers is None:
        known = table[np.isfinite(table)]
        numbers = bool((known % 1).any() or (table.shape[1] > 1 and not np.isin(known, (0, 1)).all()))
    reading, columns = _with_columns(reading, table, "y", "targets")
    choices = importing.Choices(values=columns, wanted=wanted) if numbers else importing.Choices(columns, wanted=wanted)
    return _dataset(reading, name, choices, split)


def _read(sources: Any, options: Options, strict: bool = False) -> Reading:
    if not hasattr(sources, "__iter__") and not hasattr(sources, "__getitem__"):
        raise InputError(f"{objects.EXPECTED}, or a list of them. Got {type(sources).__name__}.")
    if getattr(sources, "ndim", 1) == 2 and sources.shape[1] == 1:  # a table with one column
        sources = np.asarray(sources)[:, 0]
    elif getattr(sources, "ndim", 1) != 1 or isinstance(sources, Mapping):
        raise InputError(f"{objects.EXPECTED}, or a list or a single column of them. Got {type(sources).__name__}.")
    if not (items := list(sources)):
        raise InputError("No graphs were given.")
    limits.check(len(items), limits.GRAPHS, "graphs")
    reading, losses = objects.read(items, options)
    if strict and reading.problems:
        others = f" {len(reading.problems) - 1:,} more cannot be read." * (len(reading.problems) > 1)
        raise InputError(f"Cannot read {reading.problems[0]}{others}")
    for loss in losses:
        warnings.warn(loss, stacklevel=3)
    return reading


def _with_columns(reading: Reading, given: Any, stem: str, noun: str) -> tuple[Reading, tuple[str, ...]]:
    """The reading with what was given as fields of its records, and the names of those."""
    if given is None or isinstance(given, str):
        return reading, () if given is None else (given,)
    if hasattr(given, "keys") and getattr(given, "ndim", 2) == 2:
        columns = {str(name): list(given[name]) for name in given}
    else:
        table = np.array([row.tolist() if hasattr(row, "tolist") else row for row in given], object)
        parts = table.T if table.ndim == 2 else [table]
        columns = {f"{stem} {k}" if len(parts) > 1 else stem: list(part) for k, part in enumerate(parts, 1)}
    if odd := [len(column) for column in columns.values() if len(column) != len(reading.records)]:
        raise InputError(f"There are {len(reading.records):,} graphs but {odd[0]:,} {noun}.")
    records = (
        replace(record, fields={**record.fields, **dict(texts({name: _cell(own[k]) for name, own in columns.items()}))})
        for k, record in enumerate(reading.records)
    )
    return replace(reading, records=tuple(records)), tuple(columns)


def _cell(value: Any) -> str:
    text = str(value.item() if hasattr(value, "item") else value)
    return "" if value is None or text == "<NA>" else text


def _dataset(reading: Reading, name: str, choices: importing.Choices, split: Any) -> Dataset:
    reading, column = _with_columns(reading, split, "split", "entries of the split")
    imported = importing.build(reading, name, replace(choices, split=next(iter(column), None)))
    for warning in imported.warnings:
        warnings.warn(warning, stacklevel=3)
    return imported.dataset
