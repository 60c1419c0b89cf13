import pytest

from capsmodel.plots.text import chart_text
from dashboard.text import literal


@pytest.mark.parametrize(
    "text", ["PTC_MR", "class -1", "log10(IC50 (nM))", "Café, größer (48%).", "Got 'x.csv': 1,017 rows"]
)
def test_ordinary_text_is_left_alone(text):
    assert literal(text) == text


@pytest.mark.parametrize(
    "word",
    ["![x](y.png)", "**b**", "_i_", "<b>", "$x$", ":smile:", "#", "a@b.example", "www.example.org", "->", "&lt;"],
)
def test_markup_is_fenced(word):
    assert literal(f"a {word}\nb") == f"a ` {word} ` b"


def test_the_fence_is_longer_than_any_run_of_backticks():
    assert literal("``*x*`") == "``` ``*x*` ```"


def test_a_leading_number_starts_no_list():
    assert literal("1. first") == r"1\. first"


def test_chart_text_holds_no_tag_and_no_template():
    assert chart_text("<a>%{x}") == "&lt;a&gt;&#37;{x}"
