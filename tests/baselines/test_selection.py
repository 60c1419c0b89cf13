"""What forests and kernel machines share: selection, every kind of target, and odd datasets."""

from dataclasses import replace

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.baselines.selection import Selection
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold
from capsmodel.data.targets import Numbers
from capsmodel.training.task import Stopped, Task
from tests.baselines.fitting import COUNTING, EVERY, KERNELS, NETWORKS, fit, job_for, score, split
from tests.support import toy_dataset, toy_labels, toy_numbers

NOBODY = np.arange(0)
MACHINES = ["histogram", "wl", "minmax"]  # one of each kind of fit


def choice(dataset, metric, **candidates):
    job = job_for("majority", dataset, Fold(NOBODY, np.arange(len(dataset)), NOBODY))
    selection = Selection(replace(job, target=dataset.target.scored_by(metric)), len(candidates))
    for name, scores in candidates.items():
        selection.offer(name, scores)
    assert selection.tried == len(candidates)
    return selection.best


def test_a_rare_class_selects_by_ranking_unless_the_run_asks_for_accuracy():
    dataset = replace(toy_dataset(100), targets=(np.arange(100) >= 10).astype(np.int64))
    offers = {
        "inactive": np.tile([0.1, 0.9], (100, 1)),
        "ranks": np.array([[0.6, 0.4], [0.9, 0.1]])[1 - dataset.targets],
    }
    assert [choice(dataset, metric, **offers) for metric in (None, "accuracy")] == ["ranks", "inactive"]


def test_numbers_select_by_the_runs_metric():
    dataset = replace(toy_numbers(10), targets=Numbers.between(np.zeros(10)), class_names=("y",))
    offers = {"steady": np.ones((10, 1)), "one blunder": 5 * np.eye(10, 1)}
    assert [choice(dataset, metric, **offers) for metric in ("rmse", "mae")] == ["steady", "one blunder"]


@pytest.mark.parametrize(
    ("name", "chosen"), [("histogram", {"leaf_size": 1}), ("wl", {"depth": 5, "form": "gaussian", "C": 3})]
)
def test_without_validation_graphs_the_default_candidate_is_fitted(name, chosen):
    dataset = toy_dataset()
    found = fit(name, dataset, Fold(np.arange(60), NOBODY, NOBODY))
    assert (found.chosen, found.tried) == (chosen, 1)
    assert score(found.scores, dataset, np.arange(60)) > 0.95


@pytest.mark.parametrize("name", ["histogram", "fingerprint", "wl", "minmax", "sp", "graph2vec", "gin"])
def test_labels_and_numbers_are_learned_despite_gaps(name):
    test, options = split(90).test, {"epochs": 15, "batch_size": 16, "layers": 1} if name == "gin" else {}
    labels, numbers = toy_labels(90), toy_numbers(90)
    assert score(fit(name, labels, **options).scores, labels, test) > 0.9
    errors = (
        numbers.target.errors(fit(n, numbers, **o).scores, numbers.targets)
        for n, o in [(name, options), ("majority", {})]
    )
    own, floor = (np.nanmean(np.square(error[test]), axis=0) for error in errors)
    assert (own < 0.75 * floor).all()


@pytest.mark.parametrize("name", MACHINES)
def test_a_loose_bound_does_not_pull_predictions_to_itself(name):
    dataset = toy_dataset(100)
    values, bounded = 10.0 * dataset.targets, (dataset.targets == 1) & (np.arange(100) % 6 == 1)

    def error(relation):
        targets = Numbers.between(np.where(bounded, 0, values), relation * bounded)
        numbers = replace(dataset, targets=targets, class_names=("y",), target_kind="numbers")
        return np.abs(fit(name, numbers).scores[80:, 0] - values[80:]).mean()

    assert error(1) < 0.6 * error(0)


@pytest.mark.parametrize("name", MACHINES)
def test_a_column_that_is_mostly_empty_is_not_shrunk_to_its_mean(name):
    dataset = toy_dataset(150)
    values = np.tile(10.0 * dataset.targets[:, None], 2)
    given = np.where((np.arange(150) % 5 > 0)[:, None] & [False, True], np.nan, values)
    numbers = replace(dataset, targets=Numbers.between(given), class_names=("full", "sparse"), target_kind="numbers")
    assert np.abs(fit(name, numbers).scores - values)[120:, 1].mean() < 2


@pytest.mark.parametrize("name", MACHINES)
def test_labels_that_training_shows_one_way_or_never_get_a_constant(name):
    dataset = toy_labels()
    targets = np.column_stack([dataset.targets[:, 0], np.ones(60), np.zeros(60), np.full(60, np.nan)])
    scores = fit(name, replace(dataset, targets=targets, class_names=tuple("abcd"))).scores
    np.testing.assert_array_equal(scores[:, 1:], np.tile([1, 0, 0], (60, 1)))


@pytest.mark.parametrize("name", MACHINES)
def test_a_class_that_training_lacks_is_never_predicted(name):
    dataset = toy_dataset(60, classes=3)
    known = np.flatnonzero(dataset.targets != 1)
    scores = fit(name, dataset, Fold(known[:30], known[30:], np.flatnonzero(dataset.targets == 1))).scores
    assert not scores[:, 1].any()
    assert score(scores, dataset, known) > 0.9


@pytest.mark.parametrize("name", [*MACHINES, "linear"])
def test_training_graphs_of_one_class_predict_that_class(name):
    fold = Fold(np.arange(1, 30, 2), np.arange(30, 40), np.arange(40, 60))
    assert (fit(name, toy_dataset(), fold).scores.argmax(axis=1) == 1).all()


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("training", [1, 2])
def test_one_or_two_training_graphs_are_enough_to_answer(name, training):
    fold, options = Fold(np.arange(training), NOBODY, NOBODY), {"epochs": 1} if name in NETWORKS else {}
    for dataset in (toy_dataset(6), toy_numbers(6)):
        assert np.isfinite(fit(name, dataset, fold, **options).scores).all()


@pytest.mark.parametrize("name", COUNTING)
def test_a_dataset_without_any_edge_gives_finite_scores(name):
    graphs = tuple(Graph.from_pairs(1 + index % 2, []) for index in range(20))
    assert np.isfinite(fit(name, Dataset("Dots", graphs, np.arange(20) % 2, ("a", "b"), "none")).scores).all()


@pytest.mark.parametrize("name", ["fingerprint", "linear", *KERNELS])
def test_preparing_and_training_stop_when_asked(name, monkeypatch):
    method, job = registry.method(name), job_for(name, toy_dataset(20))
    monkeypatch.setattr(Task, "should_stop", lambda _: True)
    with pytest.raises(Stopped):
        method.fit(job)
    if name != "mlg":  # which has nothing to prepare
        with pytest.raises(Stopped):
            method.prepare(job.dataset, job.settings, Task())
