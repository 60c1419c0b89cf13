"""One or several numbers for each graph."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from capsmodel.arrays import Array
from capsmodel.data.targets import metrics
from capsmodel.data.targets.base import Target
from capsmodel.data.targets.metrics import Metric
from capsmodel.errors import InputError

STRATA = 5


def _residuals(scores: Array, targets: Array) -> Array:
    """A prediction on the right side of a bound has no error."""
    return scores - np.clip(scores, targets[..., 0], targets[..., 1])


def _over_columns(measure: Callable[[Array], float], scores: Array, targets: Array) -> float:
    known = (column[np.isfinite(column)] for column in _residuals(scores, targets).T)
    return metrics.mean_of([float(measure(residuals)) for residuals in known if len(residuals)])


def _metric(name: str, about: str, measure: Callable[[Array], float]) -> Metric:
    about = f"{about}, in the target's units, averaged over the targets. Lower is better."
    return Metric(name, name.upper(), about, partial(_over_columns, measure), 1, 3, sign=-1, limits=(0, math.inf))


_METRICS = (
    _metric("rmse", "The root of the mean squared error", lambda residuals: np.sqrt(np.square(residuals).mean())),
    _metric("mae", "The mean absolute error", lambda residuals: np.abs(residuals).mean()),
)


@dataclass(frozen=True)
class Numbers(Target):
    """`targets` are (B, K, 2) floats: the least and the most that a value can be. `between` makes them."""

    kind = "numbers"
    noun = "target"
    floor_title = "Mean"
    continuous = True

    @classmethod
    def of(cls, names: tuple[str, ...], targets: Array, wanted: str | None = None) -> Self:
        if wanted not in (None, "high", "low"):
            raise InputError(f"The wanted direction must be high or low. Got {wanted!r}.")
        return cls(names, lowest_first=wanted == "low")

    @staticmethod
    def between(values: ArrayLike, relations: ArrayLike = 0) -> Array:
        """Targets from values (B,) or (B, K), NaN where empty. A relation is -1 for "<", 1 for ">" and 0 for "="."""
        numbers, sides = np.broadcast_arrays(np.asarray(values, dtype=np.float64), relations)
        sides = np.where(np.isnan(numbers), 0, sides)
        ends = [np.where(sides < 0, -np.inf, numbers), np.where(sides > 0, np.inf, numbers)]
        return np.stack(ends, axis=-1).reshape(len(numbers), -1, 2)

    @property
    def offered(self) -> tuple[Metric, ...]:
        return _METRICS

    def fits(self, targets: Array) -> bool:
        if targets.dtype.kind != "f" or targets.shape[1:] != (len(self.names), 2):
            return False
        sound = (targets[..., 0] <= targets[..., 1]) & np.isfinite(targets).any(axis=-1)
        return bool((sound | np.isnan(targets).all(axis=-1)).all())

    def measured(self, targets: Array) -> Array:
        return np.where(np.isfinite(targets[..., 0]), targets[..., 0], targets[..., 1])

    def relations(self, targets: Array) -> Array:
        """(B, K), as `between` takes them."""
        return np.isinf(targets[..., 1]).astype(np.int8) - np.isinf(targets[..., 0])

    def errors(self, scores: Array, targets: Array) -> Array:
        return _residuals(scores, targets)

    def squared_error(self, scores: Array, targets: Array) -> float:
        return float(np.nansum(np.square(_residuals(scores, targets))))

    def strata(self, targets: Array) -> Array:
        """Fifths of the first column's values, and one more for its empty cells."""
        values = self.measured(targets)[:, 0]
        ordered = np.sort(values[np.isfinite(values)])
        fifths = STRATA * np.searchsorted(ordered, values) // max(len(ordered), 1)
        return np.unique(fifths, return_inverse=True)[1]

    def ranked_by(self, column: int) -> str:
        return f"predicted {self.names[column]}, {'lowest' if self.lowest_first else 'highest'} first"

    def verdicts(self, scores: Array, column: int) -> list[str]:
        return [_text(score) for score in scores[:, column]]

    def truths(self, targets: Array, column: int) -> list[str]:
        cells = zip(self.measured(targets)[:, column], self.relations(targets)[:, column], strict=True)
        return ["" if math.isnan(value) else ("", ">", "<")[side] + _text(value) for value, side in cells]


def _text(value: float) -> str:
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.3g}"
