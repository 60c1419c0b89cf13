"""Class scores as probabilities, by Platt scaling on validation graphs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from capsmodel.arrays import Array
from capsmodel.data.splits import Fold
from capsmodel.training.balance import margins

BIN_EDGES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)  # finer where a rare class puts most graphs


@dataclass(frozen=True)
class Calibration:
    """A rising logistic curve from the margin of class `target` to its probability."""

    target: int
    slope: float
    offset: float

    def __call__(self, scores: Array) -> Array:
        return scipy.special.expit(self.slope * margins(scores, self.target) + self.offset)


def calibrate(
    scores: Sequence[Array], folds: Sequence[Fold], targets: Array, target: int, hidden: Array | None = None
) -> Calibration:
    """One curve for all folds, each scoring its own validation graphs: one fold has too few of a rare class.

    `scores` has a (B, K) array for each fold. The graphs in `hidden` are left out.
    """
    parts = [fold.validation if hidden is None else np.setdiff1d(fold.validation, hidden) for fold in folds]
    margin = np.concatenate([margins(own[part], target) for own, part in zip(scores, parts, strict=True)]).astype(float)
    hit = targets[np.concatenate(parts)] == target
    # Platt's softened targets keep the curve finite when the classes separate.
    goal = np.where(hit, (hit.sum() + 1) / (hit.sum() + 2), 1 / ((~hit).sum() + 2))

    def loss(curve: Array) -> float:
        logits = curve[0] * margin + curve[1]
        return float((np.logaddexp(0, logits) - goal * logits).sum())

    return Calibration(target, *scipy.optimize.minimize(loss, [1.0, 0.0], bounds=[(0, None), (None, None)]).x)


def tested(scores: Sequence[Array], folds: Sequence[Fold], targets: Array, target: int) -> tuple[Array, Array]:
    """Every test graph's probability, and whether it is of class `target`.

    A fold's test graphs are another's validation graphs, so each fold gets a curve that was fitted without them.
    """
    curves = (calibrate(scores, folds, targets, target, hidden=fold.test) for fold in folds)
    probabilities = [curve(own[fold.test]) for curve, own, fold in zip(curves, scores, folds, strict=True)]
    return np.concatenate(probabilities), np.concatenate([targets[fold.test] == target for fold in folds])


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
