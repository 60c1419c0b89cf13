"""Which code and which data a result came from."""

import ast
import hashlib
import json
import platform
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from capsmodel.data.splits import Fold
from capsmodel.training.method import Method

PACKAGE = Path(__file__).parents[1]
_EVERY_FIT = ("capsmodel.training.method", "capsmodel.data.storage")
_BUILDING_BLOCKS = ("capsmodel.baselines.", "capsmodel.models.", "capsmodel.nn.", "capsmodel.training.")
_LIBRARIES = ("capslens", "igraph", "numba", "numpy", "rdkit", "scikit-learn", "scipy", "torch", "torch-geometric")


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Source:
    key: str  # the same whatever the comments, docstrings and layout
    modules: frozenset[str]  # what it imports of this package, or names in a string


@cache
def read_source(text: str) -> Source:
    tree, names = ast.parse(text), []
    for node in ast.walk(tree):
        match node:
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(node, clean=False) is not None:
                node.body = node.body[1:] or [ast.Pass()]
            case ast.Import():
                names += [alias.name for alias in node.names]
            case ast.ImportFrom():
                names += [f"{node.module}.{alias.name}" for alias in node.names]
            case ast.Constant(value=str(name)):
                names.append(name)
    return Source(digest(ast.unparse(tree)), frozenset(name for name in names if name.startswith("capsmodel.")))


def code_hash(method: Method) -> str:
    """Names the package's code that a fit of `method` can run: its implementation, and all that this imports.

    An implementation that is an object, as a plugin's is, may be built from any model, layer or baseline.
    """
    named = isinstance(method.implementation, str)
    waiting = [*_EVERY_FIT, method.settings.__module__, *([method.implementation] if named else _BUILDING_BLOCKS)]
    sources: dict[Path, Source] = {}
    while waiting:
        for file in _files(waiting.pop()) - sources.keys():
            sources[file] = read_source(file.read_text(encoding="utf-8"))
            waiting += sources[file].modules
    return digest(sorted(source.key for source in sources.values()))


def _files(name: str) -> set[Path]:
    """What runs when "capsmodel.a.b" or "capsmodel.a.b:c" is imported. "capsmodel.a." stands for all that is in a."""
    path, found = PACKAGE, []
    for part in name.partition(":")[0].split(".")[1:]:
        if part.isidentifier():
            path /= part
            found += [path / "__init__.py", path.with_suffix(".py")]
        else:
            found += path.rglob("*.py")
            break
    return {file for file in found if file.is_file()}


def stamp() -> str:
    """Changes when any file of the package is saved. A process that began before may hold other code."""
    return digest(sorted(file.stat().st_mtime_ns for file in PACKAGE.rglob("*.py")))


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in _LIBRARIES}}


def fold_lists(fold: Fold) -> dict[str, list[int]]:
    return {"train": fold.train.tolist(), "validation": fold.validation.tolist(), "test": fold.test.tolist()}


def fold_key(dataset_hash: str, fold: Fold) -> str:
    """Equal for two folds when the dataset and all three lists of graphs agree: then they pair."""
    return digest(dataset_hash, {part: sorted(graphs) for part, graphs in fold_lists(fold).items()})
