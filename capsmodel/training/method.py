"""The contract between a method and everything that runs it. Importing this does not import torch."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from pydantic import ValidationError

from capsmodel.arrays import Arrays
from capsmodel.data.dataset import Dataset, Statistics
from capsmodel.data.graph import Graph
from capsmodel.data.targets import KINDS, Kind
from capsmodel.errors import InputError
from capsmodel.training.job import Fit, Job, Trained, Weights
from capsmodel.training.settings import Settings
from capsmodel.training.steps import Steps
from capsmodel.training.task import Task
from capsmodel.training.trace import Model
from capsmodel.training.whole_fit import WholeFit

__all__ = ["EVERY_TARGET", "Cost", "Family", "Fit", "Job", "Method", "Trained", "Weights"]

Family: TypeAlias = Literal["capsules", "floor", "kernel", "embedding", "network"]
EVERY_TARGET = tuple(KINDS)


@dataclass(frozen=True)
class Cost:
    """A rough forecast for one core, used to warn, to estimate studies and to share out memory."""

    fold_seconds: float
    memory_bytes: float
    prepare_seconds: float = 0.0
    warning: str | None = None


def _defaults(_: Statistics) -> Mapping[str, Any]:
    return {}


@dataclass(frozen=True)
class Method:
    """An entry of the registry.

    `implementation` is a module, class or object, or its name ("package.module:Name") for an import on
    first use. It has:

    - `prepare(graphs, settings, task) -> Arrays`, if it needs it, for work that no fold changes. What it says of a
      graph must not depend on the other graphs.
    - `train(job) -> Trained`.
    - `load(weights, settings) -> Model`. For the "capsules" family, that is a `CapsuleModel`.
    """

    name: str
    title: str
    family: Family
    summary: str
    settings: type[Settings]
    implementation: Any
    # Raises InputError for a dataset that the method cannot take.
    cost: Callable[[Statistics, Any], Cost]
    # A preset gives the settings that differ from the defaults. The first preset is the default one.
    presets: Mapping[str, Callable[[Statistics], Mapping[str, Any]]] = field(
        default_factory=lambda: {"tuned": _defaults}
    )
    prepare_depends_on: tuple[str, ...] = ()  # the settings that change what `prepare` returns
    targets: tuple[Kind, ...] = ("classes",)
    tolerance: float = 1e-4  # how far a graph's score may move with the other graphs that are scored with it

    @property
    def has_capsules(self) -> bool:
        return self.family == "capsules"

    def configure(
        self, statistics: Statistics, preset: str | None = None, overrides: Mapping[str, Any] | None = None
    ) -> Settings:
        """The preset's settings for such a dataset, with `overrides` (values or their text) on top."""
        if statistics.target_kind not in self.targets:
            raise InputError(f"{self.title} predicts {' or '.join(self.targets)}, not {statistics.target_kind}.")
        preset = preset or next(iter(self.presets))
        if preset not in self.presets:
            raise InputError(f"The preset of {self.name} must be one of {', '.join(self.presets)}. Got {preset!r}.")
        try:
            return self.settings.model_validate({**self.presets[preset](statistics), **(overrides or {})})
        except ValidationError as error:
            raise InputError(self._describe(error)) from None

    def _describe(self, error: ValidationError) -> str:
        problem = error.errors()[0]
        if not problem["loc"]:
            return problem["msg"].removeprefix("Value error, ")
        name = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            return f"{self.name} has no setting {name!r}. It has: {', '.join(self.settings.model_fields) or 'none'}."
        return f"The setting {name!r} {problem['msg'].removeprefix('Input ')}. Got {problem['input']!r}."

    def _steps(self) -> Steps:
        named = isinstance(self.implementation, str)
        found = pkgutil.resolve_name(self.implementation) if named else self.implementation
        return Steps(found) if hasattr(found, "train") and hasattr(found, "load") else WholeFit(found)

    def prepare(self, dataset: Dataset, settings: Settings, task: Task) -> Arrays:
        """The work on a dataset that no fold changes."""
        return self._steps().prepare(dataset, settings, task)

    def prepare_graphs(self, graphs: Sequence[Graph], settings: Settings) -> Arrays:
        """The same for new graphs, which several models then answer for."""
        return self._steps().prepare_graphs(graphs, settings, Task())

    def fit(self, job: Job[Any]) -> Fit:
        """Train a model without the test graphs' targets, and score every graph with it."""
        return self._steps().fit(job)

    def load(self, weights: Weights, settings: Settings) -> Model:
        return self._steps().load(weights, settings)
