"""Which node attribute becomes the label, and which numbers are kept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from capsmodel import progress
from capsmodel.arrays import Array
from capsmodel.data.elements import ELEMENTS, SYMBOLS
from capsmodel.data.readers.options import NAME_LABEL, NO_LABEL, Options
from capsmodel.data.readers.record import Reading, Record
from capsmodel.data.readers.text import key, listed, number, whole
from capsmodel.errors import InputError

# Names that promise a category, the best first. The others qualify only if their values repeat.
_OF_ATOMS = ("element", "symbol", "atom", "atomtype", "atomicnum", "atomicnumber")
_CATEGORIES = (*_OF_ATOMS, "labels", "nodelabel", "nodetype", "type", "category", "kind", "class", "group")
_OWN_NAME = (NAME_LABEL, "id")
_DISPLAY = {"x", "y", "z", "r", "g", "b", "size", "width", "height", "shape", "fill", "ic", "bc", "selected", "suid"}
_DISPLAY |= {"weight", "degree", "description", "url", "parent", "graph", "graphid", "index", "xfact", "yfact", "gid"}


def _labels(name: str, values: Sequence[str]) -> tuple[str, ...]:
    spelled = {value: "" if value in ("NaN", "nan") else whole(value) for value in set(values)}
    if key(name) in ("atomicnum", "atomicnumber"):
        spelled = {value: SYMBOLS.get(text, text) for value, text in spelled.items()}
    return tuple(map(spelled.__getitem__, values))


def _merit(name: str, records: Sequence[Record], expected: frozenset[str]) -> tuple[float, ...] | None:
    """How good a label the attribute would be; None if it names or measures nodes and does not sort them."""
    having = [record for record in records if name in record.columns]
    values = [value for record in having for value in _labels(name, record.columns[name]) if value]
    distinct = set(values)
    elements = bool(distinct) and distinct <= ELEMENTS and ("C" in distinct or len(distinct) < len(values))
    is_id = all(record.graph is not None and record.graph.ids == tuple(record.columns[name]) for record in having)
    measures = any((number(value) or 0) % 1 for value in distinct)
    # A column of a node table that says one thing of each graph, such as its class.
    if len(having) > 1 and not elements and all(name in record.fields for record in having):
        return None
    if not values or (not elements and (is_id or measures or key(name) in _DISPLAY)):
        return None
    familiar = 2 * sum(value in expected for value in values) > len(values)
    promised = len(_CATEGORIES) - _CATEGORIES.index(key(name)) if key(name) in _CATEGORIES else 0
    called_label = key(name) == "label"
    repeats = len(distinct) <= (0.9 if called_label else 0.5) * len(values)
    if not (elements or promised or repeats or (familiar and called_label)):
        return None
    return (
        familiar,
        elements,
        len(distinct) > 1,
        called_label and 2 * len(distinct) <= len(values),
        promised,
        called_label,
    )


def _choose(records: Sequence[Record], options: Options, measures: Sequence[str]) -> str | None:
    names = list(dict.fromkeys(name for record in records for name in record.columns if name not in measures))
    merits = {name: merit for name in names if (merit := _merit(name, records, options.expected_labels))}
    return max(merits, key=merits.__getitem__, default=None)


def _attributes(record: Record, names: Sequence[str]) -> Array | None:
    if not names or not all(name in record.columns for name in names):
        return None
    values = np.array([[number(text) for text in record.columns[name]] for name in names], np.float32).T
    return values if np.isfinite(values).all() else None


def apply(reading: Reading, options: Options) -> Reading:
    """Give the graphs their labels and attributes. Molecules and TU sets bring their own."""
    choices = tuple(dict.fromkeys(name for record in reading.records for name in record.columns))
    if options.label not in (None, NO_LABEL, *_OWN_NAME, *choices):
        raise InputError(
            f"The file has no node attribute {options.label!r}. It has: {listed(list(choices), 20) or 'none'}."
        )
    earlier = options.precedent.label if options.precedent else None
    unlabelled = not any(graph.labels for graph in reading.graphs)
    at_hand = earlier in (NO_LABEL, *choices) or (earlier in _OWN_NAME and unlabelled)
    wanted = options.label or (earlier if at_hand else None)
    # Files from different programs, zipped together, each have their own name for the label.
    alike: dict[frozenset[str], list[Record]] = {}
    for record in reading.records:
        alike.setdefault(frozenset(record.columns), []).append(record)
    chosen = {names: wanted or _choose(records, options, reading.attribute_names) for names, records in alike.items()}
    common = wanted or _choose(reading.records, options, reading.attribute_names)
    chosen = {names: common if common in names else own for names, own in chosen.items()}

    attribute_names = reading.attribute_names or options.attributes

    def finish(record: Record) -> Record:
        if (graph := record.graph) is None:
            return record
        if (name := chosen[frozenset(record.columns)]) and name in record.columns:
            graph = replace(graph, labels=_labels(name, record.columns[name]))
        elif wanted in _OWN_NAME:
            graph = replace(graph, labels=graph.node_ids, atoms=None, smiles=None)
        elif wanted == NO_LABEL:
            graph = replace(graph, labels=None, atoms=None, smiles=None)
        if (attributes := _attributes(record, attribute_names)) is not None:
            graph = replace(graph, attributes=attributes)
        return replace(record, graph=graph)

    used = list(dict.fromkeys(repr(name) for names, name in chosen.items() if name in names))
    notes = [f"Node labels come from the attribute {listed(used)}."] if used else []
    if wanted in _OWN_NAME and not used:
        notes.append("Each node's name is its label.")
    if earlier and not wanted and used:
        notes.append(f"The dataset's labels come from {earlier!r}, which this file lacks.")
    records = tuple(map(finish, progress.track(reading.records, "Labelling nodes")))
    named = False
    if not any(record.graph and record.graph.labels for record in records):
        names = {frozenset(graph.node_ids) for graph in reading.graphs}
        shared = len(reading.graphs) > 1 and len(names) == 1 and wanted is None and options.precedent is None
        named = shared and any(number(name) is None for name in names.pop())
        notes.append(
            "The nodes have no labels." + " All graphs have the same nodes: --label name tells them apart." * shared
        )
    if unused := [repr(name) for name in choices if repr(name) not in used and name not in attribute_names]:
        notes.append(f"Node attributes not used: {listed(unused, 8)}.")
    return replace(
        reading,
        records=records,
        notes=(*reading.notes, *notes),
        recipe=replace(reading.recipe, label=common, attributes=attribute_names, cleaning=options.cleaning),
        label_choices=choices,
        attribute_names=attribute_names,
        named=named,
    )
