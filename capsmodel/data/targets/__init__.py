"""What a model predicts: one class, several yes/no labels, or numbers.

A target owns its metrics, floor, stratification and wording. Its output layer and loss, which need torch, are in
`capsmodel.training.heads`.
"""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from capsmodel.data.targets.base import Kind, Target
from capsmodel.data.targets.classes import Classes
from capsmodel.data.targets.labels import Labels
from capsmodel.data.targets.metrics import Metric
from capsmodel.data.targets.numbers import Numbers

__all__ = ["KINDS", "Classes", "Kind", "Labels", "Metric", "Numbers", "Target", "from_json"]

KINDS: dict[Kind, type[Target]] = {"classes": Classes, "labels": Labels, "numbers": Numbers}
_READERS = {kind: TypeAdapter(target) for kind, target in KINDS.items()}


def from_json(stored: Mapping[str, Any]) -> Target:
    """Undo `Target.to_json`. Raises KeyError or ValueError for anything else."""
    target = _READERS[stored["kind"]].validate_python({key: stored[key] for key in stored if key != "kind"})
    if not all(0 <= column < len(target.names) for column in (target.wanted, target.rare or 0)):
        raise ValueError("The target names a column that it does not have.")
    return target.scored_by(target.metric_name)
