"""Datasets as bytes."""

import hashlib
from dataclasses import asdict
from itertools import chain
from typing import Any, get_args
from weakref import WeakKeyDictionary

import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array, Arrays, pack, unpack
from capsmodel.data.dataset import FOLDS, PARTS, Dataset, FoldScheme, NodeKind
from capsmodel.data.graph import STEREO, Graph
from capsmodel.data.recipe import Recipe
from capsmodel.data.targets import KINDS
from capsmodel.errors import InputError

FORMAT = 2
_TEXTS = ("ids", "labels", "edge_labels")
_LATER_NUMBERS = {"arcs": np.bool_, "weights": np.float32, "edge_attributes": np.float32, "stereo": np.int8}
_NUMBERS = {"attributes": np.float32, "atoms": np.int8, "marked": np.bool_, **_LATER_NUMBERS}
_OF_EDGES = ("edge_labels", "arcs", "weights", "edge_attributes")
_ROWS = {"atoms": (3,), "marked": (), "arcs": (2,), "weights": (2,), "stereo": ()}  # the shapes that are fixed
_FIELDS = ("name", "class_names", "node_kind", "about", "groups", "fold_scheme")
_LATER_FIELDS = {"target_kind": "classes", "wanted": None, "fold_count": FOLDS}  # with what format 1 implies
_digests: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


def to_bytes(dataset: Dataset) -> bytes:
    """Format 1 if that can hold the dataset, and else format 2.

    A run names its dataset by a hash of these bytes, so the bytes of a dataset must never change.
    """
    graphs, vocabularies = dataset.graphs, {}
    arrays: Arrays = {
        "targets": dataset.targets.astype(np.float64 if dataset.targets.ndim > 1 else np.int64),
        "sizes": np.array([(graph.num_nodes, graph.num_edges) for graph in graphs], np.int64),
        "edges": np.concatenate([graph.edges for graph in graphs], dtype=np.int32),
    }
    if dataset.split is not None:
        arrays["split"] = dataset.split.astype(np.int8)
    for part in (*_TEXTS, *_NUMBERS):
        values = [getattr(graph, part) for graph in graphs]
        if not (present := [value for value in values if value is not None]):
            continue
        arrays[f"has {part}"] = np.array([value is not None for value in values])
        if part in _NUMBERS:
            arrays[part] = np.concatenate(present).astype(_NUMBERS[part])
        else:
            vocabularies[part] = sorted(set(chain.from_iterable(present)))
            codes = {text: code for code, text in enumerate(vocabularies[part])}
            arrays[part] = np.fromiter(map(codes.__getitem__, chain.from_iterable(present)), np.int32)
    described = {key: getattr(dataset, key) for key in _FIELDS} | {"label_codes": dict(dataset.label_codes)}
    described |= {"attribute_names": dataset.attribute_names, "cleaning": dataset.cleaning}
    # What format 2 adds is written only where it is set, so a field that is added later changes no hash either.
    later = {key: value for key, usual in _LATER_FIELDS.items() if (value := getattr(dataset, key)) != usual}
    implied = asdict(Recipe(attributes=dataset.attribute_names, cleaning=dataset.cleaning))
    if recipe := {key: value for key, value in asdict(dataset.recipe).items() if value != implied[key]}:
        later["recipe"] = recipe
    header = {
        "format": FORMAT if later or arrays.keys() & {"split", *_LATER_NUMBERS} else 1,
        "dataset": described | later,
        "names": [graph.name for graph in graphs],
        "smiles": [graph.smiles for graph in graphs],
        "vocabularies": vocabularies,
    }
    return pack(arrays, header)


def from_bytes(content: bytes) -> Dataset:
    """Undo `to_bytes`. The content may come from anywhere, so it is checked."""
    arrays, header = unpack(content, "The dataset")
    try:
        if header["format"] > FORMAT:
            raise InputError("The dataset was saved by a newer version of CapsLens. Upgrade to open it.")
        dataset = _assemble(arrays, header)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError("The dataset is damaged.") from error
    _digests[dataset] = _hash(content)
    return dataset


def _assemble(arrays: Arrays, header: Any) -> Dataset:
    (nodes, edges), targets = arrays["sizes"].T, arrays["targets"]
    limits.check(len(nodes), limits.GRAPHS, "graphs")
    limits.check(nodes.max(), limits.NODES, "nodes in one graph")
    limits.check(edges.max(), limits.EDGES, "edges in one graph")
    parts: dict[str, list[Any]] = {
        "num_nodes": nodes.tolist(),
        "edges": _split(arrays["edges"], edges),
        "name": header["names"],
        "smiles": header["smiles"],
    }
    for part in arrays.keys() & {*_TEXTS, *_NUMBERS}:
        has, values = arrays[f"has {part}"], arrays[part]
        if part in _TEXTS:
            values = np.array(header["vocabularies"][part], dtype=object)[values]
        elif not _is_sound(part, values):
            raise ValueError(f"The {part} have another form.")
        pieces = _split(values, (edges if part in _OF_EDGES else nodes) * has)
        finish = tuple if part in _TEXTS else np.asarray
        parts[part] = [finish(piece) if present else None for piece, present in zip(pieces, has, strict=True)]
    graphs = tuple(Graph(**dict(zip(parts, values, strict=True))) for values in zip(*parts.values(), strict=True))
    described: Any = {key: tuple(value) if type(value) is list else value for key, value in header["dataset"].items()}
    first = {"attributes": described.pop("attribute_names"), "cleaning": described.pop("cleaning")}
    described["recipe"], split = Recipe.from_json(first | described.get("recipe", {})), arrays.get("split")
    dataset = Dataset(graphs=graphs, targets=targets, split=split, **described)
    sound = (
        nodes.min() > 0
        and arrays["edges"].shape[1:] == (2,)
        and (arrays["edges"].dtype, targets.shape[:1]) == (np.int32, nodes.shape)
        # Compiled kernels trust these indices.
        and all(0 <= graph.edges.min(initial=0) <= graph.edges.max(initial=0) < graph.num_nodes for graph in graphs)
        and KINDS[dataset.target_kind](dataset.class_names).fits(targets)
        and dataset.node_kind in get_args(NodeKind)
        and dataset.fold_scheme in get_args(FoldScheme)
        and dataset.wanted in (None, *(("high", "low") if dataset.target_kind == "numbers" else dataset.class_names))
        and dataset.fold_count in range(2, FOLDS + 1)
        and (dataset.groups is None or len(dataset.groups) == len(graphs))
        and (split is None or (split.shape == nodes.shape and np.isin(split, range(len(PARTS))).all()))
    )
    if not sound:
        raise ValueError("The parts of the dataset do not fit together.")
    return dataset


def _is_sound(part: str, values: Array) -> bool:
    shaped = values.shape[1:] == _ROWS[part] if part in _ROWS else values.ndim == 2
    known = part != "stereo" or bool(np.isin(values, range(len(STEREO))).all())
    return shaped and known and values.dtype == _NUMBERS[part]


def _split(values: Array, counts: Array) -> list[Array]:
    if counts.min() < 0 or counts.sum() != len(values):
        raise ValueError("The counts do not add up.")
    return np.split(values, np.cumsum(counts)[:-1])


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def digest(dataset: Dataset) -> str:
    """Names the dataset by its content."""
    if dataset not in _digests:
        _digests[dataset] = _hash(to_bytes(dataset))
    return _digests[dataset]
