"""The run, fold, graph and channel by name, for pages that do not yet declare their view."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from dashboard.components.run_picker import CHANNEL, FOLD, GRAPH, RUN, require_run
from dashboard.layout import go

__all__ = ["among", "choose", "get", "go", "picker", "require_run"]
T = TypeVar("T")
_PARAMS = {param.name: param for param in (RUN, FOLD, GRAPH, CHANNEL)}


def get(name: str) -> str | None:
    return _PARAMS[name].recent


def among(name: str, options: Sequence[T]) -> T | None:
    return next((option for option in options if str(option) == get(name)), None)


def choose(**values: object) -> None:
    for name, value in values.items():
        _PARAMS[name].set(value)


def picker(name: str, label: str, options: Mapping[T, str], **appearance: Any) -> T:
    return _PARAMS[name].selectbox(label, options, **appearance)
