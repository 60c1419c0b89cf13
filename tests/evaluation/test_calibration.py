import numpy as np
import pytest
from scipy.special import expit

from capsmodel.data.splits import stratified_folds
from capsmodel.data.targets import Classes, Labels, Numbers
from capsmodel.evaluation import calibration
from capsmodel.evaluation.calibration import Calibration

TWO = Classes(("no", "yes"))
RANDOM = np.random.default_rng(0)
MARGIN = RANDOM.uniform(-1, 1, 6000)
TARGETS = (RANDOM.random(6000) < expit(4 * MARGIN - 3)).astype(int)
FOLDS = stratified_folds(TARGETS, 0)
SCORES = [np.column_stack([np.zeros(6000), MARGIN])] * 10


def test_the_true_curve_is_recovered():
    assert Calibration.of(TWO, SCORES, FOLDS, TARGETS).curve(1) == pytest.approx((4, -3), abs=0.25)
    bins = calibration.reliability(*calibration.tested(TWO, SCORES, FOLDS, TARGETS, 1))
    assert bins.graphs.sum() == 6000
    assert bins.observed == pytest.approx(bins.predicted, abs=0.04)
    assert ((bins.low < bins.observed) & (bins.observed < bins.high)).all()


def test_a_folds_test_classes_do_not_touch_its_probabilities():
    flipped, tested = TARGETS.copy(), len(FOLDS[0].test)
    flipped[FOLDS[0].test] ^= 1
    before, after = (calibration.tested(TWO, SCORES, FOLDS, targets, 1)[0] for targets in (TARGETS, flipped))
    assert (before[:tested] == after[:tested]).all()
    assert (before[tested:] != after[tested:]).any()


def test_scores_that_mislead_give_the_base_rate_and_never_a_reversed_order():
    probabilities = Calibration.of(TWO, [-SCORES[0]] * 10, FOLDS, TARGETS).probabilities(SCORES[0], 1)
    assert probabilities == pytest.approx(TARGETS.mean(), abs=0.005)


def test_shares_undo_overconfidence_and_keep_the_verdict():
    random = np.random.default_rng(1)
    true = random.dirichlet([2, 2, 2], 5000)
    targets, bold = random.multinomial(1, true).argmax(axis=1), true**2 / (true**2).sum(axis=1, keepdims=True)
    shares = Calibration(Classes(("a", "b", "c")), bold, targets).shares(bold)
    assert np.abs(shares - true).mean() < 0.01 < 0.05 < np.abs(bold - true).mean()
    assert (shares.argmax(axis=1) == bold.argmax(axis=1)).all()


def test_a_label_with_too_few_answers_keeps_its_own_score():
    scores, targets = np.linspace(0.1, 0.9, 20)[:, None], (np.arange(20) < 2).astype(float)[:, None]
    assert Calibration(Labels(("a",)), scores, targets).probabilities(scores, 0) == pytest.approx(scores[:, 0])


@pytest.mark.parametrize(("graphs", "half"), [(8, np.nan), (9, 9), (19, 18), (20, 19)])
def test_an_interval_is_the_conformal_quantile_of_the_exact_residuals(graphs, half):
    targets = Numbers.between([*range(1, graphs + 1), -5, np.nan], [0] * graphs + [1, 0])
    np.testing.assert_equal(Calibration(Numbers(("x",)), np.zeros((graphs + 2, 1)), targets).half_widths, [half])


def test_nine_tenths_of_the_test_values_lie_in_their_intervals():
    targets = Numbers.between(MARGIN + np.random.default_rng(2).standard_t(3, 6000))
    inside, _ = calibration.covered(Numbers(("x",)), [MARGIN[:, None]] * 10, FOLDS, targets, 0)
    assert (len(inside), inside.mean()) == (6000, pytest.approx(0.9, abs=0.01))
