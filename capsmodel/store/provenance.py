"""Which code and which data a result came from."""

import hashlib
import json
import platform
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from capsmodel.data.splits import Fold

_FITTING_CODE = ("baselines", "models", "nn", "training")
_LIBRARIES = ("capslens", "igraph", "numba", "numpy", "rdkit", "scikit-learn", "scipy", "torch", "torch-geometric")


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def code_hash() -> str:
    """Names the source of everything in the package that a fit runs."""
    package = Path(__file__).parents[1]
    files = sorted(file for part in _FITTING_CODE for file in (package / part).rglob("*.py"))
    return digest(sorted(file.read_text(encoding="utf-8") for file in files))


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in _LIBRARIES}}


def fold_lists(fold: Fold) -> dict[str, list[int]]:
    return {"train": fold.train.tolist(), "validation": fold.validation.tolist(), "test": fold.test.tolist()}


def fold_key(dataset_hash: str, fold: Fold) -> str:
    """Equal for two folds when the dataset and all three lists of graphs agree: then they pair."""
    return digest(dataset_hash, {part: sorted(graphs) for part, graphs in fold_lists(fold).items()})
