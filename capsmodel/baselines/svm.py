"""The support vector machine of every kernel and embedding, with its settings chosen on validation graphs."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import sklearn
from scipy.sparse import csr_array, hstack
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from capsmodel.arrays import Array
from capsmodel.baselines import majority
from capsmodel.baselines.features import restore
from capsmodel.baselines.selection import Selection
from capsmodel.training.method import Fit, Job

PENALTIES = (3.0, 0.5, 50.0)  # C: the first is used to choose the kernel, and the others are tried on that one
STEPS_PER_GRAPH = 30  # libsvm cannot be interrupted, so it is bounded
COMMON_SHARE = 0.04  # a feature that more graphs have is cheaper in a dense product than in a sparse one
COLUMNS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Gram:
    """A kernel between all B graphs and the T training graphs."""

    values: Array  # (B, T)
    diagonal: Array  # (B,): each graph with itself

    @classmethod
    def of(cls, features: csr_array, train: Array) -> "Gram":
        """The dot products of the rows."""
        holders = np.bincount(features.indices, minlength=features.shape[1])
        is_common = holders > COMMON_SHARE * features.shape[0] + 8
        common, rare = features[:, is_common].tocsc(), features[:, ~is_common]
        values = (rare @ rare[train].T).toarray()
        for start in range(0, common.shape[1], COLUMNS_AT_ONCE):
            dense = common[:, start : start + COLUMNS_AT_ONCE].toarray()
            values += dense @ dense[train].T
        return cls(values, features.power(2).sum(axis=1))

    def __add__(self, other: "Gram") -> "Gram":
        return Gram(self.values + other.values, self.diagonal + other.diagonal)

    def scaled(self, form: str, train: Array) -> Array:
        """The kernel at a scale near 1, so that one grid of penalties fits all."""
        if form == "plain":
            return self.values / (self.diagonal[train].mean() or 1)
        if form == "cosine":
            lengths = np.sqrt(np.where(self.diagonal > 0, self.diagonal, 1))
            cosines = self.values / lengths[:, None]
            return np.divide(cosines, lengths[train], out=cosines)
        distances = self.values * -2
        distances += self.diagonal[:, None]
        distances += self.diagonal[train]
        sample = distances[train[:: len(train) // 100 + 1]]
        apart = sample[sample > 1e-9 * self.diagonal[train].mean()]
        distances /= -np.median(apart) if len(apart) else -1
        return np.exp(distances, out=distances)


Candidate: TypeAlias = tuple[Mapping[str, Any], Gram]


def choose(job: Job[Any], kernels: Iterable[Candidate], count: int) -> Fit:
    """Try each of the `count` kernels in each form, and then the other penalties on the best."""
    train, forms = job.fold.train, job.settings.forms
    selection = Selection(job, count * len(forms) + len(PENALTIES) - 1)
    if len(np.unique(selection.targets)) < 2:
        return majority.fit(job)
    for settings, gram in kernels:
        for form in forms:
            kernel = gram.scaled(form, train)
            if selection.offer(_scores(kernel, PENALTIES[0], selection), **settings, form=form, C=PENALTIES[0]):
                best = kernel
    for penalty in PENALTIES[1:]:
        selection.offer(_scores(best, penalty, selection), **{**selection.chosen, "C": penalty})
    return selection.fit()


def _scores(kernel: Array, penalty: float, selection: Selection) -> Array:
    """The softmax of the decision values: a ranking, not a probability."""
    train, targets = selection.job.fold.train, selection.targets
    machine = SVC(C=penalty, kernel="precomputed", max_iter=STEPS_PER_GRAPH * max(len(train), 1000))
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        sklearn.config_context(assume_finite=True),
    ):
        decisions = machine.fit(kernel[train], targets, selection.weights[targets]).decision_function(kernel)
    return softmax(np.outer(decisions, [-0.5, 0.5]) if decisions.ndim == 1 else decisions, axis=1)


class OnCounts:
    """For a method whose `prepare` stores one matrix of features."""

    @staticmethod
    def fit(job: Job[Any]) -> Fit:
        return choose(job, [({}, Gram.of(restore(job.prepared)[0], job.fold.train))], 1)


class OnLevels:
    """For a method whose `prepare` stores a matrix per depth, from 0. Every other depth is tried, up to the last."""

    @staticmethod
    def fit(job: Job[Any]) -> Fit:
        levels = restore(job.prepared)
        depths = range(len(levels) - 1, 0, -2)[::-1]

        def kernels() -> Iterator[Candidate]:
            total = None
            for done, depth in zip([-1, *depths], depths, strict=False):
                added = Gram.of(hstack(levels[done + 1 : depth + 1], format="csr"), job.fold.train)
                total = added if total is None else total + added
                yield {"depth": depth}, total

        return choose(job, kernels(), len(depths))
