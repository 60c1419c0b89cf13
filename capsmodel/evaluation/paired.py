"""Whether the difference between two methods on the same folds is more than noise."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from capsmodel.evaluation.metrics import ACCURACY, Metric

CONFIDENCE = 0.95
STEADY_FOLDS = 6  # so many gaps of one sign pass a sign test at that confidence


@dataclass(frozen=True)
class Difference:
    """The first method minus the second. With too few folds the interval is unbounded."""

    mean: float
    low: float
    high: float
    p_value: float
    folds: int

    @property
    def is_clear(self) -> bool:
        """The interval leaves out zero."""
        return self.low > 0 or self.high < 0

    def sentence(self, first: str, second: str, metric: Metric = ACCURACY) -> str:
        """The finding in plain words."""
        if math.isinf(self.high):
            return f"{first} and {second} share too few folds ({self.folds}) to tell a difference from noise."
        interval = f"{CONFIDENCE:.0%} interval {metric.text(self.low, '+')} to {metric.text(self.high, '+')}"
        size = metric.text(abs(self.mean))
        points, named = (" points", "") if metric.scale == 100 else ("", f" in {metric.title}")
        gap = f"{size}{points} {'ahead of' if self.mean > 0 else 'behind'}" if float(size) else "level with"
        verdict = "That is more than noise." if self.is_clear else "These folds cannot tell the two apart."
        return f"{first} is {gap} {second}{named} over {self.folds} folds ({interval}). {verdict}"


def corrected_difference(first: ArrayLike, second: ArrayLike, test_to_train: float = 1 / 8) -> Difference:
    """Nadeau and Bengio's corrected resampled t-test on two methods' results, fold by fold.

    Folds share most of their training graphs, so their results are correlated and the plain paired t-test is too
    sure of itself. The variance of the mean is taken as s² (1/folds + test graphs/training graphs), not s²/folds.
    Folds where either result is NaN are left out.
    """
    differences = np.subtract(first, second, dtype=np.float64)
    differences = differences[~np.isnan(differences)]
    folds = len(differences)
    mean = float(differences.mean()) if folds else math.nan
    # A few folds can give the very same gap by chance, which would pass for certainty.
    if folds < 2 or (folds < STEADY_FOLDS and mean and np.allclose(differences, mean)):
        return Difference(mean, -math.inf, math.inf, 1.0, folds)
    error = math.sqrt(differences.var(ddof=1) * (1 / folds + test_to_train))
    reach = error * float(special.stdtrit(folds - 1, (1 + CONFIDENCE) / 2))
    p_value = 2 * float(special.stdtr(folds - 1, -abs(mean) / error)) if error else float(mean == 0)
    return Difference(mean, mean - reach, mean + reach, p_value, folds)
