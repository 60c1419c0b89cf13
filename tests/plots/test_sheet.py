from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from capsmodel.data.graph import Graph
from capsmodel.plots.drawing.marks import text_width
from capsmodel.plots.drawing.sheet import Tile, sheet, wrapped
from dashboard.export import file_name

quick = settings(max_examples=50, derandomize=True, deadline=None)


@quick
@given(st.text(max_size=200))
def test_wrapping_loses_no_character_and_fits(text):
    lines = wrapped(text, 13, 90)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(text_width(line, 13) <= 90 + 1e-6 for line in lines)


@quick
@given(st.text(min_size=1, max_size=12))
def test_any_text_gives_a_valid_file_with_no_element_of_its_own(text):
    graph = Graph.from_pairs(2, [(0, 1)], ids=(text, "b"), labels=(f"<a>{text}", "c"))
    page = ElementTree.fromstring(sheet(text, [Tile(graph, text, text, "#000000")], numbered=True))
    assert {each.tag.partition("}")[2] for each in page.iter()} <= {"svg", "rect", "path", "circle", "text", "tspan"}


def test_a_file_is_named_after_its_title_and_keeps_its_end():
    assert file_name("Attention · ../α-pinene <1> · fold 2") == "attention-α-pinene-1-fold-2"
    long = file_name(f"Attention · {'é' * 500} · fold 2")
    assert len(long.encode()) <= 160 and long.startswith("attention-é") and long.endswith("é-fold-2")
