"""Any number of folds, a fixed split, repeats, metrics, other targets and the final model."""

from dataclasses import replace

import numpy as np
import pytest

from capsmodel import store
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold
from capsmodel.errors import InputError
from capsmodel.execution import control, status
from capsmodel.store import FINAL, results
from tests.execution.live import DATASET, PATIENCE, finish, until, walk
from tests.execution.live import shared_workspace as shared_workspace
from tests.support import toy_labels, toy_numbers

# Class 0 has most of the training graphs and a third of the test graphs; the whole set is balanced.
_TESTED = np.concatenate([np.arange(0, 12, 2), np.arange(1, 25, 2)])
SPLIT = replace(DATASET, split=(2 * np.isin(np.arange(60), _TESTED)).astype(np.int8), fold_scheme="split")


def test_any_number_of_folds_tests_every_graph_once():
    run, splits = control.draft(DATASET, "walk", folds=3)
    assert (run.fold_count, run.scheme) == (3, "random")
    assert sorted(np.concatenate([fold.test for fold in splits])) == list(range(len(DATASET)))


def test_a_split_column_is_the_one_fold_and_its_floor_comes_from_that_fold():
    run = finish(control.submit(SPLIT, "walk"))
    score = status.score(run)
    assert (run.scheme, run.folds[0].test.tolist()) == ("split", sorted(_TESTED))
    assert (score.folds, score.std, score.floor) == (1, None, pytest.approx(1 / 3))
    assert control.draft(SPLIT, "walk", folds=4)[0].scheme == "random"


def test_repeats_are_the_runs_of_the_next_seeds_and_give_one_split_a_spread():
    run, alone = finish(walk(2, seed=5, repeats=2)), finish(walk(2, seed=6))
    assert [(run.seed_of(fold), run.fold_keys[fold]) for fold in (2, 3)] == [(6, key) for key in alone.fold_keys]
    np.testing.assert_array_equal(run.result(3).scores, alone.result(1).scores)
    assert (run.variant, run.fold_title(2)) == (alone.variant, "Fold 1, seed 6")
    fixed = finish(control.submit(SPLIT, "walk", repeats=3))
    figures = [summary.test_score for summary in fixed.summaries().values()]
    assert status.score(fixed).std == pytest.approx(np.std(figures)) != 0


def test_a_run_beside_another_has_its_whole_design():
    run = finish(control.submit(DATASET, "walk", folds=4, max_folds=1, repeats=2, metric="roc-auc", seed=3))
    other = finish(control.beside(run, "walk", overrides={"epochs": 1}))
    assert other.command.replace(" --set epochs=1", "") == run.command
    assert other.fold_keys == run.fold_keys


def test_the_metric_is_the_score_and_makes_another_variant():
    run = finish(control.submit(DATASET, "walk", metric="roc-auc", max_folds=1))
    result, test = run.result(0), run.folds[0].test
    margins = np.diff(result.scores[test])[:, 0]
    ordered = margins[DATASET.targets[test] == 1, None] > margins[DATASET.targets[test] == 0]
    assert (result.test_score, result.test_floor) == (pytest.approx(ordered.mean()), 0.5)
    assert result.test_accuracy == result.test_metrics["accuracy"]
    assert run.variant != control.draft(DATASET, "walk")[0].variant


@pytest.mark.parametrize(("dataset", "metric"), [(toy_numbers(), "rmse"), (toy_labels(), "roc-auc")])
def test_numbers_and_labels_have_their_own_metric_and_no_accuracy(dataset, metric):
    run = store.open_run(finish(control.submit(dataset, "majority", max_folds=1)).id)
    summary = run.summary(0)
    assert run.title == dataset.target.floor_title
    assert (run.metric, run.target, summary.test_accuracy) == (metric, dataset.target, None)
    assert summary.test_score == pytest.approx(summary.test_floor, rel=1e-5)


def test_the_final_model_trains_on_every_graph_and_no_score_counts_it():
    dataset = toy_numbers()
    run = finish(control.submit(dataset, "majority", max_folds=2))
    before = status.score(run).figures
    with pytest.raises(InputError, match="no final model"):
        run.weights(FINAL)
    control.fit_final(run)
    assert control.wait(run, PATIENCE).final.status == "finished"
    assert (run.finished_folds(), status.score(run).figures, run.summary(FINAL).test_score) == ((0, 1), before, None)
    mean = np.nanmean(run.target.measured(dataset.targets), axis=0)
    np.testing.assert_allclose(run.model(FINAL).answer(dataset.graphs[:1]).scores[0], mean, rtol=1e-5)
    assert not np.allclose(run.result(0).scores[0], mean, rtol=1e-5)


def test_a_final_model_waits_for_the_folds_and_can_be_cancelled_resumed_and_repaired(tmp_path):
    run = walk(gate=str(gate := tmp_path / "open"))
    with pytest.raises(InputError, match="unfinished folds"):
        control.fit_final(run)
    gate.touch()
    finish(run)
    gate.unlink()
    control.fit_final(run)
    until(lambda: any(fold.history for fold in control.state(run).final.live))
    control.cancel(run)
    assert (control.state(run).status, control.state(run).final.status) == ("finished", "cancelled")
    gate.touch()
    control.resume(run)
    scores = finish(run).result(FINAL).scores
    run.path(FINAL, results.SCORES).write_bytes(b"")
    control.resume(run)
    np.testing.assert_array_equal(finish(run).result(FINAL).scores, scores)


@pytest.mark.parametrize(
    ("dataset", "choices", "cause"),
    [
        (DATASET, {"folds": [Fold(np.arange(40), np.arange(40, 50), np.arange(39, 60))]}, "overlap"),
        (DATASET, {"folds": 1}, "from 2 to"),
        (DATASET, {"folds": 2.5}, "whole number"),
        (DATASET, {"repeats": 0}, "repeats"),
        (DATASET, {"repeats": 5000}, "Too large"),
        (DATASET, {"metric": "rmse"}, "must be one of accuracy"),
        (DATASET, {"device": "gpu"}, "auto, cpu, cuda"),
        (DATASET, {"name": "x" * 81}, "up to 80"),
        (toy_numbers(), {}, "predicts classes, not numbers"),
    ],
)
def test_a_design_that_cannot_work_is_refused_before_it_is_queued(dataset, choices, cause):
    before = set(store.root().glob("*"))
    with pytest.raises(InputError, match=cause):
        control.submit(dataset, "walk", **choices)
    assert set(store.root().glob("*")) == before


@pytest.mark.parametrize("method", ["patchycaps", "pscn"])
def test_a_graph_past_the_limit_of_an_ordering_is_refused_before_it_is_queued(method):
    ring = np.arange(19_000)
    pairs = np.concatenate([np.column_stack([ring, np.roll(ring, step)]) for step in (1, 2, 3)])
    heavy = replace(DATASET, graphs=(Graph.from_pairs(len(ring), pairs), *DATASET.graphs[1:]))
    with pytest.raises(InputError, match="nodes × edges"):
        control.draft(heavy, method, overrides={"ordering": "betweenness"})
