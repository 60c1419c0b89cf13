"""The estimator for one or several numbers."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from capsmodel.arrays import Array
from capsmodel.data.targets import Kind, Numbers
from capsmodel.errors import InputError
from capsmodel.estimators.base import GraphEstimator, Graphs, column_names

_SIDES = {"<": -1, ">": 1}


class GraphRegressor(RegressorMixin, GraphEstimator):
    """Any method of CapsLens that takes numbers, as a scikit-learn regressor of graphs.

    `y` has a number for each graph, or a column for each of several, with NaN for gaps. Text such as ">10000" is a
    bound. The arguments are those of `GraphClassifier`, and the metric is "rmse" or "mae".
    """

    _flat: bool  # `y` had one dimension

    def _encode(self, y: ArrayLike) -> tuple[Array, tuple[str, ...], Kind]:
        targets, self._flat = _targets(y), np.ndim(y) == 1
        names = column_names(y, targets.shape[1])
        for name, values in zip(names, Numbers(names).measured(targets).T, strict=True):
            if len(np.unique(values[np.isfinite(values)])) < 2:
                raise InputError(f"There is nothing to learn from {name!r}: it is empty or constant.")
        return targets, names, "numbers"

    def predict(self, graphs: Graphs) -> Array:
        """In the shape and the units of `y`."""
        values = self._scores(graphs)
        return values[:, 0] if self._flat else values

    def predict_interval(self, graphs: Graphs) -> Array:
        """The 90% conformal interval of each prediction, as a last axis of low and high."""
        values, halves = self._scores(graphs), self.predictor_.calibration.half_widths
        if np.isnan(halves).any():
            raise InputError("A 90% interval needs nine validation graphs with exact values. Raise validation_share.")
        intervals = np.stack([values - halves, values + halves], axis=-1)
        return intervals[:, 0] if self._flat else intervals

    def score(self, graphs: Graphs, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², averaged over the columns. Gaps are left out, and a bound is missed only from its wrong side."""
        values, targets = self._scores(graphs), _targets(y)
        nearest = values - self.predictor_.calibration.target.errors(values, targets)
        weights = np.ones(len(values)) if sample_weight is None else np.asarray(sample_weight)
        columns = zip(nearest.T, values.T, np.isfinite(nearest).T, strict=True)
        return float(np.mean([r2_score(true[k], found[k], sample_weight=weights[k]) for true, found, k in columns]))

    def _outputs(self) -> dict[str, Any]:
        return {"flat": self._flat}

    def _restore(self, outputs: dict[str, Any]) -> None:
        self._flat = outputs.get("flat", len(self.predictor_.dataset.class_names) == 1)


def _targets(y: ArrayLike) -> Array:
    cells = np.asarray(y, dtype=object)
    if cells.ndim not in (1, 2):
        raise InputError(f"y must have a number, or a row of numbers, for each graph. Got the shape {cells.shape}.")
    values, sides = np.full(cells.shape, np.nan), np.zeros(cells.shape)
    for place in map(tuple, np.argwhere(~pd.isna(cells)).tolist()):
        text = str(float(cell) if isinstance(cell := cells[place], bool) else cell).strip()
        try:
            values[place], sides[place] = float(text.lstrip("<>= ") or "nan"), _SIDES.get(text[:1], 0)
        except ValueError:
            values[place] = np.inf
        if np.isinf(values[place]):
            raise InputError(f"y must hold finite numbers, bounds or NaN. y{list(place)} is {cell!r}.")
    return Numbers.between(values, sides)
