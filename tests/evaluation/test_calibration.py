import numpy as np
import pytest
from scipy.special import expit

from capsmodel.data.splits import stratified_folds
from capsmodel.evaluation import calibration

RANDOM = np.random.default_rng(0)
MARGIN = RANDOM.uniform(-1, 1, 6000)
TARGETS = (RANDOM.random(6000) < expit(4 * MARGIN - 3)).astype(int)
FOLDS = stratified_folds(TARGETS, 0)
SCORES = [np.column_stack([np.zeros(6000), MARGIN])] * 10


def test_the_true_curve_is_recovered():
    curve = calibration.calibrate(SCORES, FOLDS, TARGETS, 1)
    assert (curve.slope, curve.offset) == pytest.approx((4, -3), abs=0.25)
    bins = calibration.reliability(*calibration.tested(SCORES, FOLDS, TARGETS, 1))
    assert bins.graphs.sum() == 6000
    assert bins.observed == pytest.approx(bins.predicted, abs=0.04)
    assert ((bins.low < bins.observed) & (bins.observed < bins.high)).all()


def test_a_folds_test_classes_do_not_touch_its_probabilities():
    flipped, tested = TARGETS.copy(), len(FOLDS[0].test)
    flipped[FOLDS[0].test] ^= 1
    before, after = (calibration.tested(SCORES, FOLDS, targets, 1)[0] for targets in (TARGETS, flipped))
    assert (before[:tested] == after[:tested]).all()
    assert (before[tested:] != after[tested:]).any()


def test_scores_that_mislead_give_the_base_rate_and_never_a_reversed_order():
    probabilities = calibration.calibrate([-SCORES[0]] * 10, FOLDS, TARGETS, 1)(SCORES[0])
    assert probabilities == pytest.approx(TARGETS.mean(), abs=0.005)
