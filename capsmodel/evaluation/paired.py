"""Whether the difference between two methods on the same graphs is more than noise."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from capsmodel.data.targets import Metric
from capsmodel.data.targets.classes import ACCURACY

CONFIDENCE = 0.95
MIN_FOLDS = 3  # two gaps say next to nothing about how much gaps vary
STEADY_FOLDS = 6  # so many gaps of one sign pass a sign test at that confidence


@dataclass(frozen=True)
class Difference:
    """The first method minus the second. With too little to go on, the interval is unbounded."""

    mean: float
    low: float
    high: float
    p_value: float
    folds: int
    seeds: int = 1  # on one split, those of the method that has more

    @property
    def is_known(self) -> bool:
        return math.isfinite(self.high)

    @property
    def is_clear(self) -> bool:
        """The interval leaves out zero."""
        return self.low > 0 or self.high < 0

    def within(self, metric: Metric) -> "Difference":
        """Cut to what the metric allows. An interval wider than its whole range says nothing."""
        span = metric.limits[1] - metric.limits[0]
        if self.high - self.low > span:
            return replace(self, low=-math.inf, high=math.inf, p_value=1.0)
        return replace(self, low=max(self.low, -span), high=min(self.high, span))

    def interval(self, metric: Metric) -> str:
        """The two ends, with enough digits to tell them apart; or why there are none."""
        if not self.is_known:
            return "too few folds" if self.folds != 1 else "too few seeds"
        if self.low == self.high:
            return "the same on every fold" if self.folds > 1 else "the same throughout"
        digits = max(metric.digits, -math.floor(math.log10((self.high - self.low) * metric.scale / 2)))
        return " to ".join(f"{end * metric.scale:+.{digits}f}" for end in (self.low, self.high))

    def size(self, metric: Metric) -> str:
        """For a sentence: "1.7 points ahead of", "0.03 behind", "level with"."""
        size, ahead = metric.text(abs(self.mean)), self.mean * metric.sign > 0
        points = " points" * (metric.scale == 100)
        if self.is_clear and not float(size):
            size = f"{abs(self.mean) * metric.scale:.1g}"
        return f"{size}{points} {'ahead of' if ahead else 'behind'}" if float(size) else "level with"

    def sentence(self, first: str, second: str, metric: Metric = ACCURACY) -> str:
        """The finding in plain words."""
        if not self.folds:
            return f"{first} and {second} share no fold on which {metric.title} is defined."
        named = f" in {metric.title}" * (metric.title != ACCURACY.title) + " (lower is better)" * (metric.sign < 0)
        basis = f"over {self.folds} folds" if self.folds > 1 else "on one split"
        basis += f" with {self.seeds} seeds" * (self.seeds > 1)
        gap = f"{first} is {self.size(metric)} {second}{named} {basis}"
        if not self.is_known:
            needed = "repeats over seeds, or more folds" if self.folds == 1 else "more folds"
            return f"{gap}. Telling that from noise takes {needed}."
        interval = f"{CONFIDENCE:.0%} interval " * (self.low < self.high) + self.interval(metric)
        evidence = "These folds" if self.folds > 1 else "This split"
        verdict = "That is more than noise." if self.is_clear else f"{evidence} cannot tell the two apart."
        return f"{gap} ({interval}). {verdict}"


def corrected_difference(first: ArrayLike, second: ArrayLike, test_to_train: float = 1 / 8) -> Difference:
    """Nadeau and Bengio's corrected resampled t-test on two methods' results, fold by fold.

    Folds share most of their training graphs, so their results are correlated and the plain paired t-test is too
    sure of itself. The variance of the mean is taken as s² (1/folds + test graphs/training graphs), not s²/folds.
    Folds where either result is NaN are left out.
    """
    gaps = np.subtract(first, second, dtype=np.float64)
    gaps = gaps[~np.isnan(gaps)]
    folds = len(gaps)
    mean = float(gaps.mean()) if folds else math.nan
    steady = np.allclose(gaps, mean, rtol=1e-9, atol=1e-12)
    # A few folds can give the very same gap by chance, which would pass for certainty.
    if folds < MIN_FOLDS or (steady and gaps.any() and folds < STEADY_FOLDS):
        return Difference(mean, -math.inf, math.inf, 1.0, folds)
    if steady:
        return Difference(mean, mean, mean, 2.0 ** (1 - folds) if gaps.any() else 1.0, folds)
    return _student(mean, [(gaps.var(ddof=1) * (1 / folds + test_to_train), folds - 1)], folds)


def split_difference(first: ArrayLike, second: ArrayLike, without_group: ArrayLike) -> Difference:
    """Two methods' results on one split, seed by seed. Both the seeds and the draw of test graphs are noise.

    `without_group` is the difference again with each of some groups of the test graphs left out in turn, which gives
    the jackknife's variance over test graphs. A method with one seed is taken to vary as much as the other.
    """
    results = [np.asarray(first, np.float64), np.asarray(second, np.float64)]
    mean, most = float(results[0].mean() - results[1].mean()), max(results, key=len)
    gaps = np.asarray(without_group, np.float64)
    gaps = gaps[~np.isnan(gaps)]
    if len(most) < 2 or len(gaps) < 2:
        return Difference(mean, -math.inf, math.inf, 1.0, 1, len(most))
    if min(map(len, results)) == 1:
        parts = [(most.var(ddof=1) * (1 / len(most) + 1), len(most) - 1)]
    else:
        parts = [(own.var(ddof=1) / len(own), len(own) - 1) for own in results]
    return replace(_student(mean, [*parts, (gaps.var() * (len(gaps) - 1), len(gaps) - 1)], 1), seeds=len(most))


def _student(mean: float, parts: list[tuple[float, int]], folds: int) -> Difference:
    """The t-test for a sum of variances, each with its degrees of freedom (Welch and Satterthwaite)."""
    variance = float(sum(part for part, _ in parts))
    if variance < 1e-24:
        return Difference(mean, mean, mean, float(mean == 0), folds)
    freedom, error = variance**2 / sum(part**2 / own for part, own in parts), math.sqrt(variance)
    reach = error * float(special.stdtrit(freedom, (1 + CONFIDENCE) / 2))
    return Difference(mean, mean - reach, mean + reach, 2 * float(special.stdtr(freedom, -abs(mean) / error)), folds)
