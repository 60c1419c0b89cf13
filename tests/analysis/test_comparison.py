from dataclasses import replace

import numpy as np
import pytest

from capsmodel import store
from capsmodel.analysis import comparison
from capsmodel.data.splits import stratified_folds
from capsmodel.evaluation.metrics import ACCURACY
from capsmodel.evaluation.paired import corrected_difference
from tests.store.staging import stage
from tests.support import toy_dataset

TOY = toy_dataset(100)
FOLDS = stratified_folds(TOY.targets, 0)


def boards():
    return comparison.boards(store.list_runs())


def methods_by_board():
    return sorted(sorted(run.method for run in board.runs) for board in boards())


def test_other_folds_or_other_graphs_are_never_on_one_board():
    stage(TOY, "wl")
    stage(TOY, "gk", folds=FOLDS)
    stage(TOY, "rw", max_folds=2)
    stage(TOY, "sp", split_seed=1)
    stage(toy_dataset(100, seed=1), "mlg")
    assert methods_by_board() == [["gk", "rw", "wl"], ["mlg"], ["sp"]]


def test_lists_of_folds_that_only_begin_alike_are_apart():
    stage(TOY, "wl", folds=FOLDS[:3])
    stage(TOY, "sp", folds=(FOLDS[0], *stratified_folds(TOY.targets, 1)[:2]))
    assert methods_by_board() == [["sp"], ["wl"]]


def test_seeds_are_averaged_within_a_fold_and_a_repeat_counts_once():
    stage(TOY, "wl", wrong=range(100))
    latest = stage(TOY, "wl")
    other_seed = stage(TOY, "wl", wrong=FOLDS[0].test, seed=1)
    (entry,) = boards()[0].entries
    assert [run.id for run in entry.runs] == [latest.id, other_seed.id]
    assert list(entry.values(ACCURACY).values()) == [0.5, *[1] * 9]
    assert (entry.spread(ACCURACY), entry.seeds, entry.tried, entry.seconds) == ("95.0 ± 15.0", 2, 3, 2.5)


def test_other_settings_are_another_entry_and_count_as_variants():
    stage(TOY, "wl", wrong=[0])
    stage(TOY, "wl", overrides={"depth": 2})
    assert [(entry.label, entry.variants) for entry in boards()[0].entries] == [("WL (depth=2)", 2), ("WL", 2)]


def test_a_difference_covers_the_shared_folds_and_says_how_many():
    stage(TOY, "wl", wrong=np.concatenate([fold.test for fold in FOLDS[3:]]))
    stage(TOY, "sp", wrong=[*FOLDS[0].test[:1], *FOLDS[1].test[:3]], finished=3)
    sp, wl = boards()[0].entries
    assert vars(wl.minus(sp, ACCURACY)) == pytest.approx(vars(corrected_difference([1, 1, 1], [0.9, 0.7, 1], 10 / 80)))
    assert wl.sentence(sp, ACCURACY).startswith("WL is 13.3 points ahead of SP over 3 folds")


def test_a_capsule_model_is_set_against_the_best_baseline_with_all_its_folds():
    stage(TOY, "capsgnn", wrong=range(5))
    stage(TOY, "patchycaps")
    stage(TOY, "gk", wrong=range(30))
    stage(TOY, "wl", wrong=range(10))
    chosen = stage(TOY, "sp", finished=2)
    (board,) = boards()
    assert (board.subject().label, board.subject(chosen.id).label) == ("PatchyCapsules", "SP")
    assert board.subject().rival(board.entries).label == "WL"


def test_a_rare_class_ranks_by_pr_auc():
    rare = replace(TOY, targets=(np.arange(100) < 10).astype(np.int64))
    stage(rare, "majority", wrong=range(10))
    stage(rare, "wl", wrong=range(10, 30))
    (board,) = boards()
    assert [(entry.label, entry.spread(ACCURACY)[:4]) for entry in board.entries] == [
        ("WL", "80.0"),
        ("Majority class", "90.0"),
    ]
    assert board.entries[1].spread(board.metrics[0]) == "0.10 ± 0.00"
