"""From a kernel to scores: a support vector machine for each yes/no column, and ridge regression for numbers.

Axes: T training graphs, S reference graphs, K columns.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import sklearn
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from capsmodel.arrays import Array
from capsmodel.data.targets import Target
from capsmodel.training.task import Task

STEPS_PER_GRAPH = 30  # libsvm cannot be interrupted, so it is bounded
BOUND_ROUNDS = 6
CERTAIN = 1000.0  # the decision value of a column that never varied in training
ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Machine:
    """An affine map from the kernel's values, or from features, to a decision value for each column."""

    coefficients: Array  # (S, K)
    intercepts: Array  # (K,)

    def scores(self, inputs: Array, target: Target) -> Array:
        """For classes and labels they are a ranking, not a probability."""
        decisions = inputs @ self.coefficients + self.intercepts
        if target.continuous:
            return decisions
        return softmax(decisions / 2, axis=1) if target.exclusive else expit(decisions)


def penalties(target: Target) -> tuple[float, ...]:
    """C, the inverse of the ridge. The first is used to choose the kernel, and the others are tried on that one."""
    return (10.0, 2.0, 100.0) if target.continuous else (3.0, 0.5, 50.0)


def fit(kernel: Array, references: Array, penalty: float, target: Target, targets: Array, task: Task) -> Machine:
    """`kernel` (T, S) compares the training graphs with those of them at the positions `references`.

    With fewer references than training graphs this is Nyström's approximation, and yes/no is a regression on ±1.
    """
    values, weights = target.measured(targets), target.weights(targets)
    machine = Machine(np.zeros((len(references), values.shape[1])), np.zeros(values.shape[1]))
    mirrored = target.exclusive and values.shape[1] == 2
    for column in range(mirrored, values.shape[1]):
        task.stop_if_asked()
        known = np.isfinite(own := values[:, column])
        counted = weights * known

        def errors(predicted: Array, column: int = column) -> Array:
            return target.errors(np.broadcast_to(predicted[:, None], values.shape), targets)[:, column]

        if len(np.unique(own[known])) < 2:
            only = own[known].max(initial=-np.inf) if known.any() else 0.0
            found = np.zeros(len(references)), only if target.continuous else CERTAIN * (2 * only - 1)
        elif target.continuous:
            found = _ridge_with_bounds(kernel, references, own, counted * penalty, errors, task)
        elif len(references) < len(kernel):
            found = _ridge(kernel, references, 2 * own - 1, counted * penalty, task)
        else:
            found = _support_vectors(kernel, own, counted, penalty)
        machine.coefficients[:, column], machine.intercepts[column] = found
    if mirrored:
        machine.coefficients[:, 0], machine.intercepts[0] = -machine.coefficients[:, 1], -machine.intercepts[1]
    return machine


def _support_vectors(kernel: Array, answers: Array, weights: Array, penalty: float) -> tuple[Array, float]:
    rows, coefficients = np.flatnonzero(weights), np.zeros(len(kernel))
    machine = SVC(C=penalty, kernel="precomputed", max_iter=STEPS_PER_GRAPH * max(len(rows), 1000))
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        sklearn.config_context(assume_finite=True),
    ):
        machine.fit(kernel if weights.all() else kernel[np.ix_(rows, rows)], answers[rows], weights[rows])
    coefficients[rows[machine.support_]] = machine.dual_coef_[0]
    return coefficients, machine.intercept_[0]


def _ridge_with_bounds(
    kernel: Array, references: Array, values: Array, weights: Array, errors: Callable[[Array], Array], task: Task
) -> tuple[Array, float]:
    """A bound counts only while the prediction is on its wrong side. Each round is a Newton step on that loss."""
    counted = weights
    for _ in range(BOUND_ROUNDS):
        coefficients, intercept = _ridge(kernel, references, values, counted, task)
        before, counted = counted, weights * (errors(kernel @ coefficients + intercept) != 0)
        if (counted == before).all() or not counted.any():
            break
    return coefficients, intercept


def _ridge(kernel: Array, references: Array, values: Array, weights: Array, task: Task) -> tuple[Array, float]:
    """Minimise Σ weight × (value − f)² + ‖f‖², about the weighted mean."""
    rows = np.flatnonzero(weights)
    mean = float(np.average(values[rows], weights=weights[rows]))
    if len(references) == len(kernel):
        system, coefficients = kernel[np.ix_(rows, rows)], np.zeros(len(kernel))
        system[np.diag_indices_from(system)] += 1 / weights[rows]
        coefficients[rows] = _solve(system, values[rows] - mean)
        return coefficients, mean
    system, right = kernel[references], np.zeros(len(references))
    for block in np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1):
        task.stop_if_asked()
        roots = np.sqrt(weights[block])
        scaled = kernel[block] * roots[:, None]
        system += scaled.T @ scaled
        right += (roots * (values[block] - mean)) @ scaled
    system[np.diag_indices_from(system)] += 1e-10 * system.trace() + 1e-12  # equal references make it singular
    return _solve(system, right), mean


def _solve(system: Array, right: Array) -> Array:
    factor = scipy.linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)
    return scipy.linalg.cho_solve(factor, right, check_finite=False)
