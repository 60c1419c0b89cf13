import json
import math

import numpy as np
import pytest
from sklearn import metrics as reference

from capsmodel.data import targets as kinds
from capsmodel.data.targets import Classes, Labels, Numbers, metrics
from capsmodel.errors import InputError
from tests.support import toy_dataset, toy_labels, toy_numbers

TWO = ("no", "yes")
DATASETS = pytest.mark.parametrize("make", [toy_dataset, toy_labels, toy_numbers])


def figures(target, scores, targets):
    return {metric.flag: metric.measure(scores, targets) for metric in target.metrics}


@pytest.mark.parametrize("classes", [2, 4])
def test_class_metrics_equal_scikit_learns_on_scores_with_ties(classes):
    random = np.random.default_rng(classes)
    targets = random.integers(classes, size=200)
    scores = (random.random((200, classes)) + 0.3 * np.eye(classes)[targets]).round(1)
    predicted = scores.argmax(axis=1)
    areas = [reference.roc_auc_score(targets == k, metrics.margins(scores, k)) for k in range(classes)]
    assert figures(Classes.of(tuple("abcd"[:classes]), targets, "b"), scores, targets) == pytest.approx(
        {
            "accuracy": reference.accuracy_score(targets, predicted),
            "balanced-accuracy": reference.balanced_accuracy_score(targets, predicted),
            "macro-f1": reference.f1_score(targets, predicted, average="macro"),
            "roc-auc": np.mean(areas),
            "pr-auc": reference.average_precision_score(targets == 1, metrics.margins(scores, 1)),
        }
    )


def test_always_inactive_scores_the_floor_on_the_leading_metrics():
    targets = np.repeat([1, 0], [8, 92])
    target = Classes.of(TWO, targets)
    results = figures(target, np.tile(target.floor(targets), (100, 1)), targets)
    assert list(results.items())[:3] == [("pr-auc", 0.08), ("enrichment", pytest.approx(1)), ("accuracy", 0.92)]


def test_enrichment_is_the_share_of_hits_at_the_top_over_the_share_overall():
    targets = np.isin(np.arange(100), [0, 3, 9, 10, 50]).astype(int)
    scores = np.column_stack([np.arange(100), np.zeros(100)])
    assert metrics.enrichment(scores, targets, 1) == pytest.approx((3 / 10) / (5 / 100))


def test_a_fold_without_the_rare_class_has_no_ranking_metrics():
    found = figures(Classes(TWO, rare=1), np.tile([0.9, 0.1], (5, 1)), np.zeros(5, dtype=int))
    assert {name for name in found if math.isnan(found[name])} == {"pr-auc", "enrichment", "roc-auc"}


def test_a_rare_class_is_weighted_up_even_in_a_part_where_it_is_not_rare():
    target = Classes.of(TWO, np.repeat([1, 0], [19, 81]))
    assert target.weights(np.array([1, 0, 0, 0])) == pytest.approx([2, 2 / 3, 2 / 3, 2 / 3])
    assert Classes.of(TWO, np.repeat([1, 0], [20, 80])).weights(np.repeat([1, 0], [1, 9])).tolist() == [1] * 10


def test_labels_are_measured_one_by_one_on_the_graphs_that_have_them():
    random = np.random.default_rng(0)
    scores, targets = random.random((80, 3)), random.integers(2, size=(80, 3)).astype(float)
    targets[:30, 1], targets[:, 2] = np.nan, 0
    areas = [reference.roc_auc_score(targets[start:, k], scores[start:, k]) for k, start in enumerate([0, 30])]
    assert Labels(("a", "b", "c")).metric.measure(scores, targets) == pytest.approx(np.mean(areas))


def test_a_bound_is_missed_only_from_its_wrong_side_and_a_gap_never():
    target, targets = Numbers(("x",)), Numbers.between([5, 5, 5, 5, 5, np.nan], [1, 1, -1, -1, 0, 1])
    scores = np.array([[9.0], [2], [1], [9], [6], [0]])
    np.testing.assert_array_equal(target.errors(scores, targets)[:, 0], [0, -3, 0, 4, 1, np.nan])
    assert figures(target, scores, targets) == pytest.approx({"rmse": math.sqrt(26 / 5), "mae": 8 / 5})
    assert target.truths(targets, 0) == [">5", ">5", "<5", "<5", "5", ""]


def test_the_wanted_direction_orders_a_ranking_and_its_wording():
    target = Numbers.of(("IC50",), Numbers.between([1, 2]), "low")
    assert target.desirability(np.array([[900.0], [3.0]]), 0).argmax() == 1
    assert target.ranked_by(0) == "predicted IC50, lowest first"


def test_a_lower_error_has_more_merit():
    target, targets = Numbers(("x",)), Numbers.between([1, 2])
    assert target.merit(np.array([[1.0], [2.1]]), targets) > target.merit(np.array([[1.0], [3.0]]), targets)


def test_a_metric_that_does_not_apply_is_refused_with_those_that_do():
    assert Numbers(("x",)).scored_by("MAE").metric.flag == "mae"
    with pytest.raises(InputError, match=r"one of rmse, mae\. Got 'accuracy'"):
        Numbers(("x",)).scored_by("accuracy")


@DATASETS
def test_hidden_rows_are_unknown_and_the_others_unchanged(make):
    dataset = make()
    target = dataset.target
    measured = target.measured(target.hiding(dataset.targets, np.arange(10)))
    assert np.isnan(measured[:10]).all()
    np.testing.assert_array_equal(measured[10:], target.measured(dataset.targets)[10:])


@DATASETS
def test_a_target_survives_json_and_accepts_only_its_own_form(make):
    dataset = make()
    target = dataset.target.scored_by(dataset.target.offered[1].flag)
    assert kinds.from_json(json.loads(json.dumps(target.to_json()))) == target
    forms = [other for other in (toy_dataset, toy_labels, toy_numbers) if target.fits(other().targets)]
    assert forms == [make]


def test_strata_keep_scarce_labels_and_ranges_of_values_apart():
    labels = np.array([[1, 1], [1, 0], [1, 0], [0, 0], [0, 0], [0, np.nan], [0, 0]], float)
    assert Labels(TWO).strata(labels).tolist() == [0, 1, 1, 2, 2, 2, 2]
    assert Numbers(("x",)).strata(Numbers.between([*range(10), np.nan])).tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5]
