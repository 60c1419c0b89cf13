from dataclasses import replace

import numpy as np
import pytest

from capsmodel import store
from capsmodel.analysis import comparison
from capsmodel.analysis.contender import on_column
from capsmodel.data.splits import Fold, stratified_folds
from capsmodel.data.targets.classes import ACCURACY
from capsmodel.evaluation.paired import corrected_difference
from tests.store.staging import stage
from tests.support import toy_dataset, toy_labels, toy_numbers

TOY = toy_dataset(100)
FOLDS = stratified_folds(TOY.targets, 0)


def comparisons(asked=None):
    return comparison.comparisons(store.list_runs(), asked)


def methods_by_comparison():
    return sorted(sorted(run.method for run in found.runs) for found in comparisons())


def test_other_folds_or_other_graphs_are_never_in_one_comparison():
    stage(TOY, "wl")
    stage(TOY, "gk", folds=FOLDS)
    stage(TOY, "rw", max_folds=2)
    stage(TOY, "sp", split_seed=1)
    stage(toy_dataset(100, seed=1), "mlg")
    assert methods_by_comparison() == [["gk", "rw", "wl"], ["mlg"], ["sp"]]


def test_lists_of_folds_that_only_begin_alike_are_apart():
    stage(TOY, "wl", folds=FOLDS[:3])
    stage(TOY, "sp", folds=(FOLDS[0], *stratified_folds(TOY.targets, 1)[:2]))
    assert methods_by_comparison() == [["sp"], ["wl"]]


def test_seeds_are_averaged_within_a_fold_and_a_repeat_counts_once():
    stage(TOY, "wl", wrong=range(100))
    latest = stage(TOY, "wl")
    other_seed = stage(TOY, "wl", wrong=FOLDS[0].test, seed=1)
    (contender,) = comparisons()[0].contenders
    assert [run.id for run in contender.runs] == [latest.id, other_seed.id]
    assert list(contender.values(ACCURACY).values()) == [0.5, *[1] * 9]
    assert (contender.spread(ACCURACY), contender.seeds, contender.tried, contender.seconds) == (
        "95.0 ± 15.0",
        2,
        3,
        2.5,
    )


def test_other_settings_are_another_contender_and_count_as_variants():
    stage(TOY, "wl", wrong=[0])
    stage(TOY, "wl", overrides={"depth": 2})
    assert [(contender.label, contender.variants) for contender in comparisons()[0].contenders] == [
        ("WL (depth=2)", 2),
        ("WL", 2),
    ]


def test_a_difference_covers_the_shared_folds_and_says_how_many():
    stage(TOY, "wl", wrong=np.concatenate([fold.test for fold in FOLDS[3:]]))
    stage(TOY, "sp", wrong=[*FOLDS[0].test[:1], *FOLDS[1].test[:3]], finished=3)
    sp, wl = comparisons()[0].contenders
    assert vars(wl.minus(sp, ACCURACY)) == pytest.approx(vars(corrected_difference([1, 1, 1], [0.9, 0.7, 1], 10 / 80)))
    assert wl.sentence(sp, ACCURACY).startswith("WL is 13.3 points ahead of SP over 3 folds")


def test_a_capsule_model_is_set_against_the_best_baseline_with_all_its_folds():
    stage(TOY, "capsgnn", wrong=range(5))
    stage(TOY, "patchycaps")
    stage(TOY, "gk", wrong=range(30))
    stage(TOY, "wl", wrong=range(10))
    chosen = stage(TOY, "sp", finished=2)
    (found,) = comparisons()
    assert (found.subject.label, comparisons(chosen.id)[0].subject.label) == ("PatchyCapsules", "SP")
    assert found.subject.rival(found.contenders).label == "WL"


def test_a_rare_class_ranks_by_pr_auc():
    rare = replace(TOY, targets=(np.arange(100) < 10).astype(np.int64))
    stage(rare, "majority", wrong=range(10))
    stage(rare, "wl", wrong=range(10, 30))
    (found,) = comparisons()
    assert [(contender.label, contender.spread(ACCURACY)[:4]) for contender in found.contenders] == [
        ("WL", "80.0"),
        ("Majority class", "90.0"),
    ]
    assert found.contenders[1].spread(found.target.metrics[0]) == "0.10 ± 0.00"


def test_runs_of_other_code_are_not_pooled_as_seeds_and_a_name_is_the_label():
    first, second = stage(TOY, "wl"), stage(TOY, "wl", seed=1).model_copy(update={"code": "older"})
    labels = [contender.label for contender in comparison.pool([first, second])]
    assert len(set(labels)) == 2 and all(label.startswith("WL [code ") for label in labels)
    assert comparison.pool([first.model_copy(update={"name": "Mine"})])[0].label == "Mine"


def test_the_floor_is_what_the_majority_of_the_training_graphs_scores_on_the_folds_shown():
    even, odd = np.arange(0, 100, 2), np.arange(1, 100, 2)
    split = Fold(np.r_[even[:40], odd[:20]], np.r_[even[40:45], odd[20:35]], np.r_[even[45:], odd[35:]])
    stage(TOY, "wl", folds=[split, *FOLDS], finished=1)
    assert comparison.floor(comparisons()[0].contenders, ACCURACY) == 0.25


def test_repeats_on_one_split_give_a_spread_and_a_verdict():
    split = Fold(np.arange(30), np.arange(30, 40), np.arange(40, 100))
    stage(TOY, "wl", wrong=[40], folds=[split])
    stage(TOY, "sp", wrong=range(70), folds=[split])
    wl, sp = comparisons()[0].contenders
    assert (wl.spread(ACCURACY), wl.minus(sp, ACCURACY).is_known) == ("98.3", False)
    stage(TOY, "wl", wrong=[41, 42, 43], folds=[split], seed=1)
    stage(TOY, "sp", wrong=range(70), folds=[split], repeats=2)
    stage(TOY, "gk", wrong=[50, 51, 52], folds=[split], repeats=2)
    wl, gk, sp = comparisons()[0].contenders
    assert (wl.spread(ACCURACY), sp.seeds) == ("96.7 ± 1.7", 2)
    assert wl.sentence(sp, ACCURACY).startswith("WL is 46.7 points ahead of SP on one split with 2 seeds (95%")
    assert (wl.minus(sp, ACCURACY).is_clear, wl.minus(gk, ACCURACY).is_clear) == (True, False)


def test_numbers_rank_by_the_lowest_error_and_a_column_has_its_own_figure():
    numbers = toy_numbers(100)
    exact = np.nan_to_num(numbers.target.measured(numbers.targets))
    stage(numbers, "wl", scores=exact - [0, 4])
    stage(numbers, "sp", scores=exact - [1, 0])
    (found,) = comparisons()
    (sp, wl), rmse = found.contenders, found.target.metric
    assert (sp.label, sp.result(rmse)[0], wl.result(rmse)[0]) == ("SP", pytest.approx(0.5), pytest.approx(2))
    assert sp.sentence(wl, rmse).startswith("SP is 1.500 ahead of WL in RMSE (lower is better)")
    assert comparison.rank(found.contenders, on_column(rmse, found.target, 0)) == [wl, sp]


def test_labels_are_compared_by_the_metric_of_the_run_in_question():
    labels = toy_labels(100)
    exact = np.nan_to_num(labels.targets)
    first, second = stage(labels, "wl", scores=exact), stage(labels, "wl", scores=exact, metric="accuracy")
    assert [comparisons(run.id)[0].target.metric.flag for run in (first, second)] == ["roc-auc", "accuracy"]
    assert {each.label for each in comparisons()[0].contenders} == {"WL [chosen by ROC AUC]", "WL [chosen by Accuracy]"}
