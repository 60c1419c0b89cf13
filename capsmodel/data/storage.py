"""Datasets as bytes."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args
from weakref import WeakKeyDictionary

import numpy as np

from capsmodel.arrays import Arrays, mapped, pack, unpack
from capsmodel.data.columns import Columns
from capsmodel.data.dataset import FOLDS, PARTS, Dataset, FoldScheme, NodeKind
from capsmodel.data.recipe import Recipe
from capsmodel.data.targets import KINDS
from capsmodel.errors import InputError

FORMAT = 2
_LATER_ARRAYS = {"split", "arcs", "weights", "edge_attributes", "stereo"}
_FIELDS = ("name", "class_names", "node_kind", "about", "groups", "fold_scheme")
_LATER_FIELDS = {"target_kind": "classes", "wanted": None, "fold_count": FOLDS}  # with what format 1 implies
_digests: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


def to_bytes(dataset: Dataset) -> bytes:
    """Format 1 if that can hold the dataset, and else format 2.

    A run names its dataset by a hash of these bytes, so the bytes of a dataset must never change.
    """
    columns = dataset.columns
    arrays = columns.arrays | {"targets": dataset.targets.astype(np.float64 if dataset.targets.ndim > 1 else np.int64)}
    if dataset.split is not None:
        arrays["split"] = dataset.split.astype(np.int8)
    described = {key: getattr(dataset, key) for key in _FIELDS} | {"label_codes": dict(dataset.label_codes)}
    described |= {"attribute_names": dataset.attribute_names, "cleaning": dataset.cleaning}
    # What format 2 adds is written only where it is set, so a field that is added later changes no hash either.
    later = {key: value for key, usual in _LATER_FIELDS.items() if (value := getattr(dataset, key)) != usual}
    implied = asdict(Recipe(attributes=dataset.attribute_names, cleaning=dataset.cleaning))
    if recipe := {key: value for key, value in asdict(dataset.recipe).items() if value != implied[key]}:
        later["recipe"] = recipe
    header = {
        "format": FORMAT if later or arrays.keys() & _LATER_ARRAYS else 1,
        "dataset": described | later,
        "names": columns.names,
        "smiles": columns.smiles,
        "vocabularies": columns.vocabularies,
    }
    return pack(arrays, header)


def from_bytes(content: bytes) -> Dataset:
    """Undo `to_bytes`. The content may come from anywhere, so it is checked."""
    return _checked(*unpack(content, "The dataset"), content)


def from_file(file: Path) -> Dataset:
    """The same, mapped into memory, so that processes share one copy. The file must not change meanwhile."""
    return _checked(*mapped(file, "The dataset"))


def _checked(arrays: Arrays, header: Any, content: bytes | memoryview) -> Dataset:
    try:
        if header["format"] > FORMAT:
            raise InputError("The dataset was saved by a newer version of CapsLens. Upgrade to open it.")
        dataset = _assemble(arrays, header)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError("The dataset is damaged.") from error
    _digests[dataset] = _hash(content)
    return dataset


def _assemble(arrays: Arrays, header: Any) -> Dataset:
    targets, split = arrays.pop("targets"), arrays.pop("split", None)
    graphs = Columns(arrays, header["vocabularies"], header["names"], header["smiles"])
    graphs.check()
    described: Any = {key: tuple(value) if type(value) is list else value for key, value in header["dataset"].items()}
    first = {"attributes": described.pop("attribute_names"), "cleaning": described.pop("cleaning")}
    described["recipe"] = Recipe.from_json(first | described.get("recipe", {}))
    dataset = Dataset(graphs=graphs, targets=targets, split=split, **described)
    sound = (
        targets.shape[:1] == (len(graphs),)
        and KINDS[dataset.target_kind](dataset.class_names).fits(targets)
        and dataset.node_kind in get_args(NodeKind)
        and dataset.fold_scheme in get_args(FoldScheme)
        and dataset.wanted in (None, *(("high", "low") if dataset.target_kind == "numbers" else dataset.class_names))
        and dataset.fold_count in range(2, FOLDS + 1)
        and (dataset.groups is None or len(dataset.groups) == len(graphs))
        and (split is None or (split.shape == (len(graphs),) and np.isin(split, range(len(PARTS))).all()))
    )
    if not sound:
        raise ValueError("The parts of the dataset do not fit together.")
    return dataset


def _hash(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def digest(dataset: Dataset) -> str:
    """Names the dataset by its content."""
    if dataset not in _digests:
        _digests[dataset] = _hash(to_bytes(dataset))
    return _digests[dataset]
