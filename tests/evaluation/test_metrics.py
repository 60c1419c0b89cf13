import math

import numpy as np
import pytest
from sklearn import metrics as reference

from capsmodel.evaluation import metrics
from capsmodel.training.balance import margins


@pytest.mark.parametrize("classes", [2, 4])
def test_metrics_equal_scikit_learns_on_scores_with_ties(classes):
    random = np.random.default_rng(classes)
    targets = random.integers(classes, size=200)
    scores = (random.random((200, classes)) + 0.3 * np.eye(classes)[targets]).round(1)
    predicted = scores.argmax(axis=1)
    areas = [reference.roc_auc_score(targets == k, margins(scores, k)) for k in range(classes)]
    assert [metric.measure(scores, targets) for metric in metrics.metrics_for(None)] == pytest.approx(
        [
            reference.accuracy_score(targets, predicted),
            reference.balanced_accuracy_score(targets, predicted),
            reference.f1_score(targets, predicted, average="macro"),
            np.mean(areas),
        ]
    )
    expected = reference.average_precision_score(targets == 1, margins(scores, 1))
    assert metrics.pr_auc(scores, targets, 1) == pytest.approx(expected)


def test_always_inactive_scores_the_floor_on_the_leading_metrics():
    targets = np.repeat([1, 0], [8, 92])
    scores = np.tile([0.92, 0.08], (100, 1))
    results = [(metric.name, metric.measure(scores, targets)) for metric in metrics.metrics_for(1)]
    assert results[:3] == [("pr_auc", 0.08), ("enrichment", pytest.approx(1)), ("accuracy", 0.92)]


def test_enrichment_is_the_share_of_hits_at_the_top_over_the_share_overall():
    targets = np.isin(np.arange(100), [0, 3, 9, 10, 50]).astype(int)
    scores = np.column_stack([np.arange(100), np.zeros(100)])
    assert metrics.enrichment(scores, targets, 1) == pytest.approx((3 / 10) / (5 / 100))


def test_a_fold_without_the_rare_class_has_no_ranking_metrics():
    scores, targets = np.tile([0.9, 0.1], (5, 1)), np.zeros(5, dtype=int)
    undefined = {metric.name for metric in metrics.metrics_for(1) if math.isnan(metric.measure(scores, targets))}
    assert undefined == {"pr_auc", "enrichment", "roc_auc"}
