"""Several yes/no labels for each graph."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.targets import metrics
from capsmodel.data.targets.base import Target
from capsmodel.data.targets.metrics import Metric


def _over_labels(measure: Callable[[Array, Array], float], scores: Array, targets: Array) -> float:
    """Each label is measured on the graphs that have it."""
    columns = zip(scores.T, targets.T, np.isfinite(targets).T, strict=True)
    return metrics.mean_of([measure(own[known], truth[known] == 1) for own, truth, known in columns])


def _right(scores: Array, positive: Array) -> float:
    return float(((scores > 0.5) == positive).mean()) if len(scores) else math.nan


def _metric(name: str, title: str, about: str, measure: Callable[[Array, Array], float], *shown: Any) -> Metric:
    return Metric(name, title, f"{about}, averaged over the labels.", partial(_over_labels, measure), *shown)


_METRICS = (
    _metric("roc_auc", "ROC AUC", "How often a yes outranks a no (guessing gets 0.5)", metrics.area_under_roc, 1, 3),
    _metric("pr_auc", "PR-AUC", "The average precision of the ranking for yes", metrics.average_precision, 1, 3),
    _metric("accuracy", "Accuracy", "The share of right answers", _right),
)


@dataclass(frozen=True)
class Labels(Target):
    """`targets` are (B, K) floats: 1 for yes, 0 for no, NaN for an empty cell. A score over a half says yes."""

    kind = "labels"
    noun = "label"
    floor_title = "Most common answer"

    @property
    def offered(self) -> tuple[Metric, ...]:
        return _METRICS

    def fits(self, targets: Array) -> bool:
        shaped = targets.dtype.kind == "f" and targets.shape[1:] == (len(self.names),)
        return shaped and bool((np.isnan(targets) | np.isin(targets, (0, 1))).all())

    def measured(self, targets: Array) -> Array:
        return targets.astype(np.float64)

    def errors(self, scores: Array, targets: Array) -> Array:
        return np.abs((scores > 0.5) - self.measured(targets))

    def strata(self, targets: Array) -> Array:
        """Each graph goes by the scarcest answer that it has, so that every fold gets its share of those."""
        answers = np.hstack([targets == 1, targets == 0])
        counts = answers.sum(axis=0)
        scarcest_first = np.argsort(np.where(counts, counts, len(targets) + 1), kind="stable")
        return np.unique(answers[:, scarcest_first].argmax(axis=1), return_inverse=True)[1]

    def evidence(self, scores: Array, column: int) -> Array:
        """The log odds."""
        chances = np.clip(scores[:, column].astype(np.float64), 1e-7, 1 - 1e-7)
        return np.log(chances / (1 - chances))

    def verdicts(self, scores: Array, column: int) -> list[str]:
        return ["yes" if score > 0.5 else "no" for score in scores[:, column]]

    def truths(self, targets: Array, column: int) -> list[str]:
        return [{1: "yes", 0: "no"}.get(value, "") for value in targets[:, column].tolist()]
