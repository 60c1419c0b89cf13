from capsmodel import registry
from capsmodel.evaluation import published


def test_figures_carry_their_source_and_run_from_0_to_1():
    (row,) = published.quoted("NCI1", "gin")
    assert (row.accuracy, row.std, row.source) == (0.8, 0.014, "Errica et al. 2020")


def test_validation_figures_are_not_quoted_as_test_figures():
    assert [row.accuracy for row in published.quoted("NCI1", "capsgnn")] == [0.7835]


def test_the_papers_names_map_to_the_registry():
    unknown = {row.method for row in published.figures() if row.is_test} - set(registry.methods())
    assert unknown == {"diffpool", "graphsage"}


def test_each_ptc_set_gets_the_figures_for_ptc():
    assert {row.dataset for row in published.quoted("PTC_MR")} == {"PTC"}


def test_training_times_are_quoted_only_where_the_paper_gives_them():
    assert published.training_seconds("Patchy CNN (canonical)", "PTC_MR") == 76.57
    assert published.training_seconds("Patchy CNN (canonical)", "method") is None
    assert published.training_seconds("CapsGNN", "NCI1") is None
