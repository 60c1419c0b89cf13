"""How a dataset's graphs were read, so that every graph that its models judge is read the same way."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter


@dataclass(frozen=True)
class Recipe:
    label: str | None = None  # the node attribute that became the label; None where the format brings its own, or none
    attributes: tuple[str, ...] = ()  # the numeric node attributes that were kept
    cleaning: tuple[str, ...] = ()  # of molecules: "desalt", "neutralise"
    weight: str | None = None  # the edge attribute that became the weight
    edge_label: str | None = None
    edge_attributes: tuple[str, ...] = ()
    directed: bool = False
    min_weight: float | None = None  # edges whose weight is smaller in size were cut
    strongest: float | None = None  # only this share of each graph's edges was kept

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Recipe":
        """Undo `dataclasses.asdict`. Raises ValueError for anything else."""
        return TypeAdapter(Recipe).validate_python(stored)
