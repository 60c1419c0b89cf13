"""What a method is given and what it gives back. Axes: B graphs, K outputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from capsmodel.arrays import Array, Arrays
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold
from capsmodel.data.targets import Target
from capsmodel.training.settings import Settings
from capsmodel.training.task import Epoch, Task
from capsmodel.training.trace import CapsuleLayer

S = TypeVar("S", bound=Settings)
_OF_THE_DATASET: Any = None


@dataclass(frozen=True, eq=False)
class Job(Generic[S]):
    """One fold of one method. It is fitted on one thread, and equal jobs give equal fits.

    A method sees the targets of `fold.train` and `fold.validation` only. Without validation graphs it selects nothing.
    """

    dataset: Dataset
    prepared: Arrays  # for all graphs of the dataset
    fold: Fold
    settings: S
    seed: int
    task: Task = field(default_factory=Task)
    target: Target = _OF_THE_DATASET  # with the run's metric
    device: str = "auto"  # where a network trains: see `device.place`

    def __post_init__(self) -> None:
        if self.target is _OF_THE_DATASET:
            object.__setattr__(self, "target", self.dataset.target)

    @property
    def training_graphs(self) -> list[Graph]:
        return [self.dataset.graphs[index] for index in self.fold.train]

    @property
    def training_targets(self) -> Array:
        return self.dataset.targets[self.fold.train]


@dataclass(frozen=True, eq=False)
class Weights:
    """All that `Method.load` needs, besides the settings, to rebuild a trained model."""

    tensors: Arrays
    vocabulary: Mapping[str, Any]  # JSON: whatever was fitted on the training graphs


@dataclass(frozen=True, eq=False)
class Trained:
    """What a method's `train` gives."""

    weights: Weights
    history: tuple[Epoch, ...] = ()
    chosen: Mapping[str, float | int | str] = field(default_factory=dict)  # picked on validation graphs
    tried: int = 1  # how many settings `chosen` was picked from, epochs aside
    parameters: int = 0
    resumed_seconds: float = 0.0  # CPU time that earlier attempts spent on the checkpoint


@dataclass(frozen=True, eq=False)
class Fit:
    """A finished fold: what was `Trained`, with that model's answer for every graph of the dataset."""

    scores: Array  # (B, K) float32
    history: tuple[Epoch, ...] = ()
    chosen: Mapping[str, float | int | str] = field(default_factory=dict)
    tried: int = 1
    parameters: int = 0
    resumed_seconds: float = 0.0
    layers: tuple[CapsuleLayer, ...] = ()
    weights: Weights | None = None  # `Method.fit` always gives them
