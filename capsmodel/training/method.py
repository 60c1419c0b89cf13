"""The contract between a method and everything that runs it. Importing this does not import torch."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from pydantic import ValidationError

from capsmodel.arrays import Array, Arrays
from capsmodel.data.dataset import Dataset, Statistics
from capsmodel.data.splits import Fold
from capsmodel.errors import InputError
from capsmodel.training.settings import Settings
from capsmodel.training.task import Epoch, Task
from capsmodel.training.trace import CapsuleLayer, CapsuleModel

S = TypeVar("S", bound=Settings)
Family: TypeAlias = Literal["capsules", "floor", "kernel", "embedding", "network"]


@dataclass(frozen=True, eq=False)
class Job(Generic[S]):
    """One fold of one method. It is fitted on one thread, and equal jobs give equal fits."""

    dataset: Dataset
    prepared: Arrays
    fold: Fold
    settings: S
    seed: int
    task: Task = field(default_factory=Task)


@dataclass(frozen=True, eq=False)
class Weights:
    """All that `Method.load` needs, besides the settings, to rebuild a trained model."""

    tensors: Arrays
    vocabulary: Mapping[str, Any]  # JSON: whatever was fitted on the training graphs


@dataclass(frozen=True, eq=False)
class Fit:
    """The result of a job."""

    scores: Array  # (B, K) float32 for every graph of the dataset; the highest score is the prediction
    history: tuple[Epoch, ...] = ()
    chosen: Mapping[str, float | int | str] = field(default_factory=dict)  # picked on validation graphs
    tried: int = 1  # how many settings `chosen` was picked from, epochs aside
    parameters: int = 0
    resumed_seconds: float = 0.0  # processor time that earlier attempts spent on the checkpoint
    layers: tuple[CapsuleLayer, ...] = ()  # inner representations of every graph of the dataset
    weights: Weights | None = None  # capsule models only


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
    first use. It has `fit(job) -> Fit`; if it needs them, `prepare(dataset, settings, task) -> Arrays` for work
    that no fold changes; and for the "capsules" family, `load(weights, settings) -> CapsuleModel`.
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

    @property
    def has_capsules(self) -> bool:
        return self.family == "capsules"

    def configure(
        self, statistics: Statistics, preset: str | None = None, overrides: Mapping[str, Any] | None = None
    ) -> Settings:
        """The preset's settings for such a dataset, with `overrides` (values or their text) on top."""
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

    def _resolve(self) -> Any:
        named = isinstance(self.implementation, str)
        return pkgutil.resolve_name(self.implementation) if named else self.implementation

    def prepare(self, dataset: Dataset, settings: Settings, task: Task) -> Arrays:
        prepare = getattr(self._resolve(), "prepare", None)
        return {} if prepare is None else dict(prepare(dataset, settings, task))

    def fit(self, job: Job[Any]) -> Fit:
        fit: Fit = self._resolve().fit(job)
        return fit

    def load(self, weights: Weights, settings: Settings) -> CapsuleModel:
        model: CapsuleModel = self._resolve().load(weights, settings)
        return model
