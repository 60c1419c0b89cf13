from dataclasses import replace

import numpy as np

from capsmodel import store
from capsmodel.analysis import comparison
from dashboard.queries import comparison as tables
from dashboard.queries import held_out
from tests.store.staging import stage
from tests.support import toy_dataset, toy_numbers

TOY = toy_dataset(100)


def test_the_overview_pools_split_seeds_and_marks_cells_on_other_folds():
    pooled = [stage(TOY, "wl", split_seed=1), stage(TOY, "wl", wrong=range(100))]
    stage(TOY, "sp")
    stage(TOY, "gk")
    stage(replace(toy_dataset(50), name="Other"), "sp", max_folds=3)
    cells = tables.cells(store.list_runs())
    assert tables.overview(cells).to_dict("list") == {
        "Method": ["GK", "SP", "WL"],
        "Other": ["", "100.0 ± 0.0 (3 folds)", ""],
        "Toy": ["100.0 ± 0.0", "100.0 ± 0.0", "50.0 ± 50.0 (20 folds) †"],
    }
    assert set(cells.set_index("Method").at["WL", "Runs"].split(", ")) == {run.id for run in pooled}


def test_two_datasets_of_one_name_get_a_column_each():
    stage(TOY, "wl")
    stage(toy_dataset(100, seed=1), "wl")
    assert tables.cells(store.list_runs())["Dataset"].nunique() == 2


def test_latex_keeps_names_as_text():
    stage(replace(TOY, name="a_b 5% & \\more"), "wl")
    latex = tables.latex(tables.overview(tables.cells(store.list_runs())), "Two\nlines")
    assert latex.startswith("% Two lines\n\\begin{tabular}{lr}")
    assert r"a\_b 5\% \& \textbackslash more" in latex
    assert r"WL & 100.0 $\pm$ 0.0 \\" in latex


def test_every_test_graph_is_exported_once_with_its_names():
    stage(TOY, "wl", wrong=[7])
    table = held_out.every_prediction(comparison.pool(store.list_runs()))
    assert sorted(table["graph"]) == list(range(100))
    wrong = table[table["true"] != table["predicted"]]
    assert wrong[["name", "true", "predicted"]].to_numpy().tolist() == [["toy 7", "class 1", "class 0"]]


def test_the_note_says_how_many_folds_there_are():
    stage(TOY, "wl", max_folds=3)
    assert " over 3 folds." in tables.about_cells(tables.cells(store.list_runs()))
    stage(TOY, "sp")
    assert "folds in brackets, otherwise 10." in tables.about_cells(tables.cells(store.list_runs()))


def test_numbers_are_exported_unrounded_with_their_bounds_and_gaps():
    numbers = toy_numbers(100)
    stage(numbers, "wl", scores=np.ones((100, 2)))
    (contender,) = comparison.pool(store.list_runs())
    table = held_out.every_prediction([contender]).sort_values("graph")
    np.testing.assert_array_equal(table[["true: bulk", "true: carbon"]], numbers.target.measured(numbers.targets))
    assert (table["bound: bulk"] == "at least").tolist() == np.isinf(numbers.targets[:, 0, 1]).tolist()
    assert len(held_out.predictions(contender, 1)) == table["true: carbon"].count() < 100
