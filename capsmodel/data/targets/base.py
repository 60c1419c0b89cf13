"""What every kind of target offers."""

import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.targets.metrics import Metric
from capsmodel.errors import InputError

Kind: TypeAlias = Literal["classes", "labels", "numbers"]


@dataclass(frozen=True)
class Target(ABC):
    """What is predicted of a graph. It describes the values and holds none of them.

    A model gives `scores` (B, K), with a column for each of `names`. What was measured is `targets`, an array with a
    row for each graph, in a form that only the target reads. `column` is a position in `names`.
    """

    kind: ClassVar[Kind]
    noun: ClassVar[str]  # what one of `names` is
    floor_title: ClassVar[str]
    exclusive: ClassVar[bool] = False  # the columns are rival answers to one question, not a question each
    continuous: ClassVar[bool] = False  # an answer is nearer or further, not right or wrong
    unknown: ClassVar[float] = math.nan  # stands in `targets` for what was not measured, or is hidden

    names: tuple[str, ...]
    wanted: int = 0  # the column that rankings go by
    lowest_first: bool = False  # low values are the wanted ones
    rare: int | None = None  # the one of two classes that holds under a fifth of the dataset
    metric_name: str | None = None  # None: the usual one

    @classmethod
    def of(cls, names: tuple[str, ...], targets: Array, wanted: str | None = None) -> Self:
        """The target of a whole dataset. `wanted` is one of `names`, or for numbers "high" or "low"."""
        return cls(names, 0 if wanted is None else cls(names).column_of(wanted))

    def column_of(self, name: str | None) -> int:
        """The position of a name; without one, the wanted column."""
        if name is None:
            return self.wanted
        if name not in self.names:
            raise InputError(f"The {self.noun} must be one of {', '.join(self.names)}. Got {name!r}.")
        return self.names.index(name)

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}

    @property
    @abstractmethod
    def offered(self) -> tuple[Metric, ...]:
        """Every metric that applies, the usual one first."""

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """The same with the chosen one first."""
        return tuple(sorted(self.offered, key=lambda metric: metric.flag != self.metric_name))

    @property
    def metric(self) -> Metric:
        """What selects epochs and settings, and heads the results."""
        return self.metrics[0]

    @property
    def curve_metric(self) -> Metric:
        """What learning curves show."""
        return self.metric

    def scored_by(self, name: str | None) -> Self:
        """The same target under another metric; None is the usual one."""
        flags = [metric.flag for metric in self.offered]
        flag = flags[0] if name is None else name.lower().replace("_", "-")
        if flag not in flags:
            raise InputError(f"The metric for {self.kind} must be one of {', '.join(flags)}. Got {name!r}.")
        return replace(self, metric_name=None if flag == flags[0] else flag)

    def merit(self, scores: Array, targets: Array) -> float:
        """What is maximised on validation graphs. Where the metric is undefined on them, all candidates tie."""
        figure = self.metric.measure(scores, targets)
        return 0.0 if math.isnan(figure) else self.metric.sign * figure

    def hiding(self, targets: Array, rows: Array) -> Array:
        hidden = targets.copy()
        hidden[rows] = self.unknown
        return hidden

    @abstractmethod
    def fits(self, targets: Array) -> bool:
        """Whether an array from a file has this target's form."""

    @abstractmethod
    def measured(self, targets: Array) -> Array:
        """(B, K) floats: 1 or 0 for a class or a label, a number or its bound, and NaN where nothing is known."""

    @abstractmethod
    def errors(self, scores: Array, targets: Array) -> Array:
        """(B, K): predicted less measured for numbers, else 1 for a mistake and 0 for none; NaN where unknown."""

    def squared_error(self, scores: Array, targets: Array) -> float:
        """The Brier score, or its like for numbers: it settles ties between candidates."""
        return float(np.nansum(self.weights(targets)[:, None] * np.square(scores - self.measured(targets))))

    def weights(self, targets: Array) -> Array:
        """(B,): how much each graph counts in training."""
        return np.ones(len(targets))

    def floor(self, targets: Array) -> Array:
        """(K,): the scores of a model that knows these targets and nothing of any graph."""
        return np.ma.masked_invalid(self.measured(targets)).mean(axis=0).filled(0)

    @abstractmethod
    def strata(self, targets: Array) -> Array:
        """(B,) small whole numbers, whose shares folds keep."""

    def evidence(self, scores: Array, column: int) -> Array:
        """(B,): rises with the predicted value, or chance, of a column."""
        return scores[:, column]

    def desirability(self, scores: Array, column: int) -> Array:
        """(B,): highest for the graphs that a ranking puts first."""
        return self.evidence(scores, column) * (-1 if self.lowest_first else 1)

    def ranked_by(self, column: int) -> str:
        """Completes "Ranked by"."""
        return f"the probability of {self.names[column]}, highest first"

    @abstractmethod
    def verdicts(self, scores: Array, column: int) -> list[str]:
        """Each graph's prediction in words."""

    @abstractmethod
    def truths(self, targets: Array, column: int) -> list[str]:
        """Each graph's measurement in words, "" where it has none."""

    def counts(self, targets: Array) -> tuple[int, ...]:
        """How many graphs are of each class, or have a value in each column."""
        return tuple(np.isfinite(self.measured(targets)).sum(axis=0).tolist())
