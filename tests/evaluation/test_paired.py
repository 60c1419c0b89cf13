import math

import numpy as np
import pytest
from scipy import stats

from capsmodel.evaluation.paired import corrected_difference

FIRST = np.array([0.80, 0.83, 0.79, 0.85, 0.81, 0.84, 0.78, 0.82, 0.86, 0.80])
SECOND = np.array([0.79, 0.80, 0.80, 0.81, 0.80, 0.81, 0.79, 0.79, 0.83, 0.79])


def test_without_overlap_it_is_the_paired_t_test():
    plain, ours = stats.ttest_rel(FIRST, SECOND), corrected_difference(FIRST, SECOND, 0)
    assert (ours.p_value, ours.low, ours.high) == pytest.approx((plain.pvalue, *plain.confidence_interval()))


def test_overlap_widens_the_interval_until_a_plain_finding_is_noise():
    plain, corrected = corrected_difference(FIRST, SECOND, 0), corrected_difference(FIRST, SECOND, 1 / 8)
    assert corrected.high - corrected.low == pytest.approx((plain.high - plain.low) * math.sqrt(1 + 10 / 8))
    assert plain.sentence("A", "B").startswith("A is 1.7 points ahead of B over 10 folds")
    assert plain.sentence("A", "B").endswith("more than noise.")
    assert corrected.sentence("A", "B").endswith("cannot tell the two apart.")


def test_equal_results_are_level():
    difference = corrected_difference(FIRST, FIRST)
    assert (difference.is_clear, difference.p_value) == (False, 1)
    assert "level with" in difference.sentence("A", "B")


def test_one_defined_fold_decides_nothing():
    difference = corrected_difference([0.9, math.nan], [0.1, 0.2])
    assert (difference.folds, difference.is_clear) == (1, False)
    assert "too few folds (1)" in difference.sentence("A", "B")


def test_two_folds_that_agree_by_chance_decide_nothing():
    assert not corrected_difference([0.85, 0.90], [0.80, 0.85]).is_clear
