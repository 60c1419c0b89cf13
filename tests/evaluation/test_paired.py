import math

import numpy as np
import pytest
from scipy import stats

from capsmodel.data.targets import Numbers
from capsmodel.data.targets.classes import ACCURACY
from capsmodel.evaluation.paired import corrected_difference, split_difference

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
    assert "A is level with B over 10 folds (the same on every fold)." in difference.sentence("A", "B")


def test_one_defined_fold_decides_nothing():
    difference = corrected_difference([0.9, math.nan], [0.1, 0.2])
    assert (difference.folds, difference.is_clear) == (1, False)
    assert "takes repeats over seeds, or more folds" in difference.sentence("A", "B")


@pytest.mark.parametrize("first", [[0.95, 0.96], [0.85, 0.85, 0.85]])
def test_two_folds_or_a_few_that_agree_by_chance_decide_nothing(first):
    difference = corrected_difference(first, 0.5)
    assert (difference.is_clear, difference.interval(ACCURACY)) == (False, "too few folds")


def test_an_interval_stays_within_what_the_metric_can_do():
    assert not corrected_difference([0.9, 0.2, 0.6], 0.5).within(ACCURACY).is_known
    assert corrected_difference([1, 0.9, 1], 0).within(ACCURACY).high == 1


def test_a_narrow_interval_gets_the_digits_that_tell_its_ends_apart():
    assert corrected_difference([0.5001, 0.5002, 0.5003], 0.5, 0).interval(ACCURACY) == "-0.00 to +0.04"


def test_on_one_split_one_seed_decides_nothing_and_without_test_noise_it_is_welchs_test():
    assert split_difference([0.9], [0.1], [0.8, 0.7]).interval(ACCURACY) == "too few seeds"
    welch, ours = stats.ttest_ind(FIRST, SECOND[:4], equal_var=False), split_difference(FIRST, SECOND[:4], [0, 0])
    assert (ours.p_value, ours.low, ours.high) == pytest.approx((welch.pvalue, *welch.confidence_interval()))


def test_equal_methods_that_are_steady_over_seeds_seldom_differ_on_one_split():
    random, clear = np.random.default_rng(0), 0
    for _ in range(400):
        # By method, seed and test graph: whether it is right.
        first, second = (random.random((2, 1, 200)) < 0.8) ^ (random.random((2, 3, 200)) < 0.01)
        gaps = first.mean(axis=0) - second.mean(axis=0)
        left_out = [np.delete(gaps, np.s_[part::20]).mean() for part in range(20)]
        clear += split_difference(first.mean(axis=1), second.mean(axis=1), left_out).is_clear
    assert 8 <= clear <= 32


def test_the_lower_error_is_ahead():
    sentence = corrected_difference(SECOND, FIRST, 0).sentence("A", "B", Numbers(("pKi",)).metric)
    assert sentence.startswith("A is 0.017 ahead of B in RMSE (lower is better) over 10 folds (95% interval -0.0")
