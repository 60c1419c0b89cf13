import pytest

from capsmodel import store
from capsmodel.errors import InputError
from capsmodel.execution import control
from tests.store.staging import stage
from tests.support import toy_dataset

DATASET = toy_dataset()


def drafted(method="capsgnn", dataset=DATASET, **choices):
    return control.draft(dataset, method, **choices)[0]


def test_labels_say_what_differs_and_nothing_that_all_share():
    runs = [
        drafted(max_folds=2),
        drafted(max_folds=2, overrides={"epochs": 5}),
        drafted(max_folds=2, preset="paper", seed=2),
        drafted(max_folds=2, name="  My\nbest "),
        drafted("wl", seed=7),
    ]
    assert list(store.labels(runs).values()) == [
        "CapsGNN on Toy · seed 0",
        "CapsGNN on Toy · epochs=5, seed 0",
        "CapsGNN on Toy · paper preset, seed 2",
        "My best",
        "WL on Toy",
    ]


@pytest.mark.parametrize(
    "choices",
    [{}, {"repeats": 2}, {"metric": "roc-auc"}, {"folds": 3}, {"split_seed": 1}, {"dataset": toy_dataset(seed=1)}],
)
def test_only_twins_are_told_apart_by_their_ids(choices):
    runs = [drafted(), drafted(**choices)]
    labels = store.labels(runs)
    assert len(set(labels.values())) == 2
    assert all(labels[run.id].endswith(run.id[-6:]) for run in runs) == (not choices)


def test_a_run_is_renamed_and_unnamed_and_lists_notice():
    run = stage(DATASET, "wl", max_folds=1)
    before = store.version()
    assert control.rename(run, "β-lactams").label == store.open_run(run.id).name == "β-lactams"
    assert store.version() != before
    assert control.rename(run, " ") == run
    control.delete(run)
    with pytest.raises(InputError, match="no run"):
        control.rename(run, "gone")
    assert not run.folder.exists()
