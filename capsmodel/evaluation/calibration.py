"""What scores mean, from validation graphs: probabilities for classes and labels, intervals for numbers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from capsmodel.arrays import Array
from capsmodel.data.splits import Fold
from capsmodel.data.targets import Target

BIN_EDGES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)  # finer where a rare class puts most graphs
COVERAGE = 0.9
FEWEST_ANSWERS = 5  # with fewer of yes or of no, a label's own score stands as its probability


@dataclass(frozen=True, eq=False)
class Calibration:
    """Scores of graphs that their models were not trained on, with those graphs' targets."""

    target: Target
    scores: Array
    targets: Array

    @classmethod
    def of(
        cls, target: Target, scores: Sequence[Array], folds: Sequence[Fold], targets: Array, hidden: Array | None = None
    ) -> Self:
        """One for all folds, each scoring its own validation graphs: one fold has too few of a rare class.

        `scores` has a (B, K) array for each fold. The graphs in `hidden` are left out.
        """
        parts = [fold.validation if hidden is None else np.setdiff1d(fold.validation, hidden) for fold in folds]
        held_out = np.concatenate([own[part] for own, part in zip(scores, parts, strict=True)])
        return cls(target, held_out, targets[np.concatenate(parts)])

    def probabilities(self, scores: Array, column: int) -> Array:
        """(B,) for one class or label, by Platt scaling. The curve never falls, so it keeps the order."""
        slope, offset = self.curve(column)
        return scipy.special.expit(slope * self.target.evidence(scores, column) + offset)

    def curve(self, column: int) -> tuple[float, float]:
        if column not in self._curves:
            self._curves[column] = self._fit_curve(column)
        return self._curves[column]

    @cached_property
    def _curves(self) -> dict[int, tuple[float, float]]:
        return {}

    def _fit_curve(self, column: int) -> tuple[float, float]:
        from sklearn.linear_model import LogisticRegression  # a second to import

        truth = self.target.measured(self.targets)[:, column]
        evidence, hit = self.target.evidence(self.scores, column)[np.isfinite(truth)], truth[np.isfinite(truth)] == 1
        hits, misses = hit.sum(), (~hit).sum()
        if not len(hit) or (not self.target.exclusive and min(hits, misses) < FEWEST_ANSWERS):
            return 1.0, 0.0
        # Platt's softened targets keep the curve finite when the classes separate.
        goal = np.where(hit, (hits + 1) / (hits + 2), 1 / (misses + 2))
        twice, answers = np.tile(evidence.astype(float), 2)[:, None], np.repeat([1, 0], len(hit))
        fitted = LogisticRegression(C=1e6, tol=1e-7).fit(twice, answers, np.concatenate([goal, 1 - goal]))
        if (slope := fitted.coef_.item()) <= 0:
            return 0.0, float(scipy.special.logit(goal.mean()))
        return slope, fitted.intercept_.item()

    def shares(self, scores: Array) -> Array:
        """(B, K) probabilities of classes that sum to 1, by temperature scaling, which keeps the verdict on top.

        A rare class was weighted up in training, which only Platt's offset undoes.
        """
        if self.target.rare is not None and len(self.scores):
            second = self.probabilities(scores, 1)
            return np.column_stack([1 - second, second])
        return scipy.special.softmax(self._sharpness * _logits(scores), axis=1)

    @cached_property
    def _sharpness(self) -> float:
        if not (graphs := len(self.scores)):
            return 1.0
        goal = (graphs * self.target.measured(self.targets) + 1) / (graphs + len(self.target.names))

        def loss(sharpness: float) -> float:
            return -(goal * scipy.special.log_softmax(sharpness * _logits(self.scores), axis=1)).sum()

        return scipy.optimize.minimize_scalar(loss, bounds=(0.1, 20)).x

    @cached_property
    def half_widths(self) -> Array:
        """(K,) for numbers: the conformal quantile of the absolute residuals; NaN with fewer than nine of them.

        Bounds are left out, since their residuals are unknown.
        """
        widths = []
        for column, residuals in enumerate(self.target.errors(self.scores, self.targets).T):
            known = np.isfinite(self.targets[:, column]).all(axis=1)
            ordered = np.append(np.sort(np.abs(residuals[known])), np.nan)
            widths.append(ordered[math.ceil(round(COVERAGE * len(ordered), 6)) - 1])
        return np.array(widths)


def _logits(scores: Array) -> Array:
    return np.log(np.maximum(scores.astype(float), 0) + 1e-3)


def _without_test_graphs(
    target: Target, scores: Sequence[Array], folds: Sequence[Fold], targets: Array
) -> Iterator[tuple[Calibration, Array, Array]]:
    """A fold's test graphs are another's validation graphs, so each fold gets a calibration that is blind to them."""
    for own, fold in zip(scores, folds, strict=True):
        yield Calibration.of(target, scores, folds, targets, hidden=fold.test), own[fold.test], targets[fold.test]


def tested(
    target: Target, scores: Sequence[Array], folds: Sequence[Fold], targets: Array, column: int
) -> tuple[Array, Array]:
    """Every test graph's probability of a class or label, and whether it has it."""
    parts = [
        (calibration.probabilities(own, column), target.measured(truth)[:, column])
        for calibration, own, truth in _without_test_graphs(target, scores, folds, targets)
    ]
    probabilities, truths = np.hstack(parts)
    return probabilities[np.isfinite(truths)], truths[np.isfinite(truths)] == 1


def covered(
    target: Target, scores: Sequence[Array], folds: Sequence[Fold], targets: Array, column: int
) -> tuple[Array, Array]:
    """For every exact test value of a number that has an interval: whether it lies inside, and the half-width."""
    parts = []
    for calibration, own, truth in _without_test_graphs(target, scores, folds, targets):
        half = calibration.half_widths[column]
        residuals = target.errors(own, truth)[np.isfinite(truth[:, column]).all(axis=-1) & np.isfinite(half), column]
        parts.append((np.abs(residuals), np.full(len(residuals), half)))
    residuals, halves = np.hstack(parts)
    return residuals <= halves, halves


@dataclass(frozen=True, eq=False)
class Reliability:
    """Graphs in bins of probability. A calibrated model has `observed` close to `predicted`."""

    predicted: Array
    observed: Array
    graphs: Array
    low: Array  # Wilson's 95% interval for `observed`
    high: Array


def reliability(probabilities: Array, hits: Array) -> Reliability:
    _, bins = np.unique(np.digitize(probabilities, BIN_EDGES), return_inverse=True)
    graphs, found = np.bincount(bins), np.bincount(bins, hits)
    centre = (found + 1.96**2 / 2) / (graphs + 1.96**2)
    half = 1.96 * np.sqrt(found * (graphs - found) / graphs + 1.96**2 / 4) / (graphs + 1.96**2)
    return Reliability(np.bincount(bins, probabilities) / graphs, found / graphs, graphs, centre - half, centre + half)
