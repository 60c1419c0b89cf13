"""Forests and kernel machines, as arrays, against scikit-learn's own answers."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from capsmodel.baselines import costs, machines, trees
from capsmodel.data.targets import Classes, Numbers
from capsmodel.training.task import Task
from tests.baselines.fitting import fit, score, split
from tests.support import toy_dataset, toy_labels, toy_numbers

_random = np.random.default_rng(0)
FEATURES = _random.poisson(1.5, (120, 6)).astype(float)
VALUES = FEATURES[:, 0] * FEATURES[:, 1] + _random.normal(size=120)
KERNEL = rbf_kernel(FEATURES, FEATURES[:80], gamma=0.05)
NUMBER = Numbers(("y",))


def test_the_support_vector_machine_is_libsvms():
    classes, target = (VALUES[:80] > 2).astype(np.int64), Classes(("low", "high"))
    machine = machines.fit(KERNEL[:80], np.arange(80), 3, target, classes, Task())
    expected = SVC(C=3, kernel="precomputed").fit(KERNEL[:80], classes).decision_function(KERNEL)
    np.testing.assert_allclose(machine.scores(KERNEL, target)[:, 1], expit(expected))


def test_the_ridge_regression_is_scikit_learns_about_the_mean():
    machine, mean = (
        machines.fit(KERNEL[:80], np.arange(80), 10, NUMBER, Numbers.between(VALUES[:80]), Task()),
        VALUES[:80].mean(),
    )
    expected = KernelRidge(alpha=0.1, kernel="precomputed").fit(KERNEL[:80], VALUES[:80] - mean).predict(KERNEL) + mean
    np.testing.assert_allclose(machine.scores(KERNEL, NUMBER)[:, 0], expected)


def test_the_approximation_is_exact_when_the_references_span_the_kernel():
    kernel, targets, few = FEATURES @ FEATURES[:80].T, Numbers.between(VALUES[:80]), np.arange(0, 80, 8)
    whole = machines.fit(kernel[:80], np.arange(80), 2, NUMBER, targets, Task())
    approximate = machines.fit(kernel[:80, few], few, 2, NUMBER, targets, Task())
    np.testing.assert_allclose(approximate.scores(kernel[:, few], NUMBER), whole.scores(kernel, NUMBER), atol=1e-3)


@pytest.mark.parametrize(("make", "limit"), [(toy_dataset, 0.9), (toy_labels, 0.9), (toy_numbers, -12)])
def test_minmax_keeps_only_its_landmarks_above_the_size_limit(make, limit, monkeypatch):
    monkeypatch.setattr(costs, "EXACT_GRAPHS", 50)
    monkeypatch.setattr(costs, "LANDMARKS", 25)
    dataset = make(150)
    found = fit("minmax", dataset)
    assert len(found.weights.tensors["coefficients"]) == 25
    assert dataset.target.metric.sign * score(found.scores, dataset, split(150).test) > limit


@pytest.mark.parametrize("dense_share", [0, 1])
def test_a_stored_forest_answers_as_the_trees_that_were_grown(dense_share, monkeypatch):
    expected, grow = [], DecisionTreeRegressor.fit

    def record(tree, *arguments, **options):
        expected.append(grow(tree, *arguments, **options).predict(FEATURES))
        return tree

    monkeypatch.setattr(DecisionTreeRegressor, "fit", record)
    monkeypatch.setattr(trees, "DENSE_SHARE", dense_share)
    forest = trees.grow(csr_array(FEATURES[:80]), NUMBER, Numbers.between(VALUES[:80]), trees.Shape(7, 2, 0), Task())
    scores = trees.Forest.from_arrays(forest.to_arrays(), 6, 1).scores(csr_array(FEATURES))
    assert len(expected) == 7
    standard = (scores[:, 0] - VALUES[:80].mean()) / VALUES[:80].std()
    np.testing.assert_allclose(standard, np.mean(expected, axis=0), atol=1e-5)
