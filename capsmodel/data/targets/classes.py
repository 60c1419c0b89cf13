"""One class for each graph."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.targets import metrics
from capsmodel.data.targets.base import Target
from capsmodel.data.targets.metrics import Metric

RARE_SHARE = 0.2

ACCURACY = Metric("accuracy", "Accuracy", "The share of test graphs that get the right class.", metrics.accuracy)
_GENERAL = (
    ACCURACY,
    Metric(
        "balanced_accuracy", "Balanced accuracy", "Accuracy within each class, averaged.", metrics.balanced_accuracy
    ),
    Metric(
        "macro_f1", "Macro F1", "The harmonic mean of precision and recall, averaged over classes.", metrics.macro_f1
    ),
    Metric(
        "roc_auc",
        "ROC AUC",
        "How often a graph of a class outranks one outside it; guessing gets 0.5.",
        metrics.roc_auc,
        scale=1,
        digits=3,
    ),
)


@dataclass(frozen=True)
class Classes(Target):
    """`targets` are (B,) int64 positions in `names`. A rare class is weighted up, and judged by PR-AUC."""

    kind = "classes"
    noun = "class"
    floor_title = "Majority class"
    exclusive = True
    unknown = -1

    @classmethod
    def of(cls, names: tuple[str, ...], targets: Array, wanted: str | None = None) -> Self:
        """Unless one is named, the wanted class is the rare one, or else the last."""
        counts = cls(names).counts(targets)
        rare = counts.index(min(counts)) if len(names) == 2 and min(counts) < RARE_SHARE * sum(counts) else None
        usual = cls(names, len(names) - 1 if rare is None else rare)
        return cls(names, usual.column_of(wanted), rare=rare)

    @property
    def offered(self) -> tuple[Metric, ...]:
        sought, which = (self.wanted, "wanted") if self.rare is None else (self.rare, "rare")
        about = f"The average precision of the ranking for the {which} class; guessing gets about that class's share."
        precision = Metric("pr_auc", "PR-AUC", about, partial(metrics.pr_auc, target=sought), 1, 2)
        if self.rare is None:
            return (*_GENERAL, precision)
        about = (
            f"How many times more common the rare class is in the top {metrics.TOP_SHARE:.0%} of the ranking; "
            "guessing gets 1."
        )
        measure = partial(metrics.enrichment, target=sought)
        top = Metric("enrichment", "Enrichment", about, measure, 1, 1, limits=(0, 1 / metrics.TOP_SHARE))
        return (precision, top, *_GENERAL)

    @property
    def curve_metric(self) -> Metric:
        return ACCURACY

    def fits(self, targets: Array) -> bool:
        return targets.dtype == np.int64 and targets.ndim == 1 and 0 <= targets.min() <= targets.max() < len(self.names)

    def measured(self, targets: Array) -> Array:
        return np.where(targets[:, None] < 0, np.nan, targets[:, None] == np.arange(len(self.names)))

    def errors(self, scores: Array, targets: Array) -> Array:
        wrong = np.where(targets < 0, np.nan, scores.argmax(axis=1) != targets)
        return np.broadcast_to(wrong[:, None], scores.shape)

    def weights(self, targets: Array) -> Array:
        if self.rare is None:
            return np.ones(len(targets))
        return (len(targets) / (2 * np.maximum(self.counts(targets), 1)))[targets]

    def strata(self, targets: Array) -> Array:
        return targets

    def evidence(self, scores: Array, column: int) -> Array:
        return metrics.margins(scores, column)

    def verdicts(self, scores: Array, column: int) -> list[str]:
        return [self.names[best] for best in scores.argmax(axis=1)]

    def truths(self, targets: Array, column: int) -> list[str]:
        return [self.names[target] if target >= 0 else "" for target in targets]

    def counts(self, targets: Array) -> tuple[int, ...]:
        return tuple(np.bincount(targets[targets >= 0], minlength=len(self.names)).tolist())
