from xml.etree import ElementTree

import numpy as np
import pytest

from capsmodel.data.targets import Classes, Labels, Numbers
from capsmodel.errors import InputError
from capsmodel.plots.notebook import Explanations
from tests.plots.staged import MARKUP, explanation, maps
from tests.support import toy_labels, toy_numbers


@pytest.mark.parametrize(
    ("target", "title", "legend"),
    [
        (Classes(("inert", MARKUP)), f"Predicted {MARKUP}", f"Against ← → for {MARKUP}"),
        (Labels(("toxic", "soluble"), wanted=1), "soluble: yes", "Against ← → for soluble"),
        (Numbers(("mass", "logS"), wanted=1), "logS: 0.", "Lowers ← → raises logS"),
    ],
)
def test_an_explanation_draws_its_verdict_and_keeps_text_as_text(target, title, legend):
    page = ElementTree.fromstring(f"<div>{explanation(target)._repr_html_()}</div>")
    contributions, attention = (" ".join(picture.itertext()) for picture in page[0])
    assert contributions.startswith(title) and legend in contributions
    assert attention.startswith(f"Attention · {MARKUP}")
    assert page[-1].text == f"Unknown label {MARKUP}"
    assert len(page.findall(".//{*}circle")) == 2 * 7
    assert not page.findall(".//{*}img")


def test_a_long_list_draws_its_first_ten():
    page = Explanations([explanation(Classes(("a", "b")))] * 13)._repr_html_()
    assert page.count("Predicted b") == 10 and page.endswith("<p>And 3 more.</p>")


def test_another_output_is_drawn_by_its_name():
    explained = explanation(Labels(("toxic", "soluble"), wanted=1))
    assert "toxic: no" in explained.svg("toxic")
    with pytest.raises(InputError, match="one of toxic, soluble"):
        explained.svg("sweet")


@pytest.mark.parametrize("make", [toy_labels, toy_numbers])
def test_maps_show_every_graph_that_has_a_colour(make):
    dataset = make()
    name, known = dataset.target.names[-1], np.isfinite(dataset.target.measured(dataset.targets)[:, -1])
    dots = sum(shape.path.count("M") for shape in maps(dataset).figure(name).layout.shapes if shape.path)
    assert dots == 3 * (known.sum() if dataset.target.continuous else len(dataset))
