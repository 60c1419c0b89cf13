"""How good scores are. Each metric takes scores (B, K) and those graphs' targets, and is NaN where undefined.

Tests hold them equal to scikit-learn's, whose checks of the input take most of its time on one fold's graphs
(`benchmarks/metrics.py`). Training asks for a metric in every epoch, and Compare for several in every run's folds.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from capsmodel.arrays import Array

TOP_SHARE = 0.1


@dataclass(frozen=True)
class Metric:
    """A metric with what a table needs to show it."""

    name: str
    title: str
    about: str
    measure: Callable[[Array, Array], float]
    scale: float = 100.0  # what a value is multiplied by when it is shown
    digits: int = 1
    sign: int = 1  # -1 where lower is better
    limits: tuple[float, float] = (0.0, 1.0)

    @property
    def flag(self) -> str:
        """Its name in `--metric` and in a run's JSON."""
        return self.name.replace("_", "-")

    @property
    def word(self) -> str:
        """Its title in the middle of a sentence: "accuracy", "PR-AUC"."""
        return self.title if self.title[1].isupper() else self.title[0].lower() + self.title[1:]

    @property
    def unit(self) -> str:
        """What follows its title in a heading."""
        return " (%)" * (self.scale == 100)

    def text(self, value: float, sign: str = "") -> str:
        return f"{value * self.scale:{sign}.{self.digits}f}"


def margins(scores: Array, target: int) -> Array:
    """How far each graph's score for `target` is ahead of its best other score."""
    return scores[:, target] - np.delete(scores, target, axis=1).max(axis=1)


def confusion(scores: Array, targets: Array) -> Array:
    """(K, K) counts, with the true class in rows and the predicted class in columns."""
    classes = scores.shape[1]
    return np.bincount(targets * classes + scores.argmax(axis=1), minlength=classes**2).reshape(classes, classes)


def accuracy(scores: Array, targets: Array) -> float:
    return float((scores.argmax(axis=1) == targets).mean())


def balanced_accuracy(scores: Array, targets: Array) -> float:
    """The mean recall of the classes that occur."""
    counts = confusion(scores, targets)
    true = counts.sum(axis=1)
    return float((counts.diagonal()[true > 0] / true[true > 0]).mean())


def macro_f1(scores: Array, targets: Array) -> float:
    """The mean F1 of the classes that occur or are predicted."""
    counts = confusion(scores, targets)
    either = counts.sum(axis=0) + counts.sum(axis=1)
    return float((2 * counts.diagonal()[either > 0] / either[either > 0]).mean())


def roc_auc(scores: Array, targets: Array) -> float:
    """The chance that a graph of a class outranks one from outside it, averaged over the classes that occur."""
    return mean_of([area_under_roc(margins(scores, target), targets == target) for target in np.unique(targets)])


def pr_auc(scores: Array, targets: Array, target: int) -> float:
    """The average precision of the ranking for class `target`."""
    return average_precision(margins(scores, target), targets == target)


def enrichment(scores: Array, targets: Array, target: int, share: float = TOP_SHARE) -> float:
    """How many times more common `target` is in the top `share` of its ranking than overall. Ties share their hits."""
    hits, ranked = _ranking(margins(scores, target), targets == target)
    return float(np.interp(share * len(targets), ranked, hits) / (share * hits[-1])) if hits[-1] else math.nan


def area_under_roc(evidence: Array, positive: Array) -> float:
    if positive.all() or not positive.any():
        return math.nan
    hits, ranked = _ranking(evidence, positive)
    misses = ranked - hits
    return float(np.trapezoid(hits / hits[-1], misses / misses[-1]))


def average_precision(evidence: Array, positive: Array) -> float:
    """Constant evidence gets the share of positives."""
    if not positive.any():
        return math.nan
    hits, ranked = _ranking(evidence, positive)
    return float(np.diff(hits) @ (hits[1:] / ranked[1:]) / hits[-1])


def _ranking(evidence: Array, positive: Array) -> tuple[Array, Array]:
    """Going down the distinct values, from none: how many positives, and how many graphs, rank that high."""
    _, place = np.unique(-evidence, return_inverse=True)
    return np.bincount(place + 1, weights=positive).cumsum(), np.bincount(place + 1).cumsum()


def mean_of(figures: list[float]) -> float:
    """The mean of those that are defined."""
    defined = [figure for figure in figures if not math.isnan(figure)]
    return sum(defined) / len(defined) if defined else math.nan
