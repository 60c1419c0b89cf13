import json
from dataclasses import replace

import numpy as np
import pytest

from capsmodel.cli.main import run
from tests.store.staging import stage
from tests.support import toy_dataset, toy_numbers

NAMESAKE = replace(toy_dataset(100), name="NCI1")


def test_measured_and_quoted_rows_are_told_apart(capsys):
    stage(NAMESAKE, "wl", wrong=range(10))
    stage(NAMESAKE, "sp", max_folds=2)
    assert run(["compare", "nci1", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    measured = [(row["method"], row["accuracy"], row["folds"]) for row in rows if row["measured"]]
    assert measured == [("sp", 1, 2), ("wl", pytest.approx(0.9), 10)]
    quoted = next(row for row in rows if row["method"] == "gin")
    assert (quoted["measured"], quoted["accuracy"], quoted["source"]) == (False, 0.8, "Errica et al. 2020")


def test_the_text_has_a_table_for_each_list_of_folds_and_a_finding(capsys):
    stage(toy_dataset(100), "majority", wrong=range(50))
    stage(toy_dataset(100), "wl")
    stage(toy_dataset(100), "sp", split_seed=4)
    assert run(["compare", "Toy"]) == 0
    other, paired = capsys.readouterr().out.strip().split("\n\n")
    assert "split seed 4" in other
    assert "WL" not in other
    assert "WL is 50.0 points ahead of Majority class over 10 folds" in paired


def test_an_unknown_dataset_is_bad_input(capsys):
    assert run(["compare", "nothing"]) == 2
    assert "There is no dataset 'nothing'" in capsys.readouterr().err


def test_numbers_have_a_score_a_floor_and_a_figure_for_each_column_and_no_accuracy(capsys):
    numbers = toy_numbers(100)
    stage(numbers, "wl", scores=np.nan_to_num(numbers.target.measured(numbers.targets)) - [0, 4], max_folds=1)
    assert run(["compare", numbers.name, "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)["rows"]
    assert (row["metric"], row["score"], row["accuracy"], row["std"]) == ("rmse", pytest.approx(2), None, None)
    assert row["columns"]["carbon"]["mean"] == pytest.approx(4)
    assert row["floor"] > row["score"]
