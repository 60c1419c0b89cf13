"""How good class scores are. Each metric takes scores (B, K) and true classes (B,), and is NaN where undefined."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from capsmodel.arrays import Array
from capsmodel.training import balance

TOP_SHARE = 0.1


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
    present = np.unique(targets)
    if len(present) < 2:
        return math.nan
    areas = []
    for target in present:
        hits, ranked = _ranking(scores, targets, target)
        misses = ranked - hits
        areas.append(np.trapezoid(hits / hits[-1], misses / misses[-1]))
    return float(np.mean(areas))


def pr_auc(scores: Array, targets: Array, target: int) -> float:
    """The average precision of the ranking for class `target`. A constant score gets that class's share."""
    hits, ranked = _ranking(scores, targets, target)
    return float(np.diff(hits) @ (hits[1:] / ranked[1:]) / hits[-1]) if hits[-1] else math.nan


def enrichment(scores: Array, targets: Array, target: int, share: float = TOP_SHARE) -> float:
    """How many times more common `target` is in the top `share` of its ranking than overall. Ties share their hits."""
    hits, ranked = _ranking(scores, targets, target)
    return float(np.interp(share * len(targets), ranked, hits) / (share * hits[-1])) if hits[-1] else math.nan


def _ranking(scores: Array, targets: Array, target: int) -> tuple[Array, Array]:
    """Going down the distinct scores, from none: how many graphs of `target`, and of any class, rank that high."""
    _, place = np.unique(-balance.margins(scores, target), return_inverse=True)
    return np.bincount(place + 1, weights=targets == target).cumsum(), np.bincount(place + 1).cumsum()


@dataclass(frozen=True)
class Metric:
    """A metric with what a table needs to show it. Higher is better."""

    name: str
    title: str
    about: str
    measure: Callable[[Array, Array], float]
    scale: float = 100.0  # what a value is multiplied by when it is shown
    digits: int = 1

    def text(self, value: float, sign: str = "") -> str:
        return f"{value * self.scale:{sign}.{self.digits}f}"


ACCURACY = Metric("accuracy", "Accuracy", "The share of test graphs that get the right class.", accuracy)
_GENERAL = (
    ACCURACY,
    Metric("balanced_accuracy", "Balanced accuracy", "Accuracy within each class, averaged.", balanced_accuracy),
    Metric("macro_f1", "Macro F1", "The harmonic mean of precision and recall, averaged over classes.", macro_f1),
    Metric(
        "roc_auc", "ROC AUC", "How often a graph of a class outranks one outside it; guessing gets 0.5.", roc_auc, 1, 3
    ),
)


def metrics_for(rare: int | None) -> tuple[Metric, ...]:
    """The metrics of a dataset with this `balance.rare_class`. The first is the headline."""
    if rare is None:
        return _GENERAL
    precision = "The average precision of the ranking for the rare class; guessing gets about that class's share."
    top = f"How many times more common the rare class is in the top {TOP_SHARE:.0%} of the ranking; guessing gets 1."
    return (
        Metric("pr_auc", "PR-AUC", precision, partial(pr_auc, target=rare), 1, 2),
        Metric("enrichment", "Enrichment", top, partial(enrichment, target=rare), 1, 1),
        *_GENERAL,
    )
