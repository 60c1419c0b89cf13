"""Exports, in the dark theme and from a server under a base path."""

import io
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

from benchmarks.browsing import Visitor, serving
from tests.support import require


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STREAMLIT_RUN_TARGET", str(Path(__file__).with_name("figures_app.py")))
        patch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "lab/lens")
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
        with serving(tmp_path_factory.mktemp("workspace")) as root:
            patch.undo()
            yield f"{root}/lab/lens"


@pytest.fixture
def figures(browser, address):
    visitor = Visitor(browser, address, "dark")
    yield visitor
    faults = visitor.faults()
    visitor.page.close()
    assert not faults


def texts(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA")).astype(int)


def rendered(svg):
    require(shutil.which("rsvg-convert"), "rsvg-convert")
    return pixels(subprocess.run(["rsvg-convert"], input=svg, capture_output=True, check=True).stdout)


def has_white_margins(image):
    return all((side == 255).all() for side in (image[:3], image[-3:], image[:, :3], image[:, -3:]))


def test_a_chart_is_exported_on_white_with_title_legend_and_dots_but_no_lasso(figures):
    page = figures.page
    figures.open()
    box = page.locator(".st-key-map .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down()
    for x, y in ((150, 20), (150, 200), (20, 200)):
        page.mouse.move(box["x"] + x, box["y"] + y, steps=3)
    page.mouse.up()
    expect(page.locator(".st-key-map .selectionlayer path").first).to_be_attached()

    with page.expect_download() as download:
        svg = figures.export("map", "SVG")
    assert download.value.suggested_filename == "map-of-capsule-3-a-b-fold-1.svg"
    assert texts(svg) == ["Map of capsule 3 · A/B · fold 1", "active", "<b>inert</b>", "Capsule 3"]
    assert not ElementTree.fromstring(svg).findall(".//*[@class='selectionlayer']/*")
    for image in (rendered(svg), pixels(figures.export("map", "PNG"))):
        assert has_white_margins(image)
        assert (image[..., :3].max(axis=2) < 80).any()  # dark text
        assert 25 <= ndimage.label((image[..., 0] > 200) & (image[..., 2] < 90))[1] <= 31  # some dots may touch


def test_a_drawing_is_exported_with_its_legends_and_without_the_chosen_ring(figures):
    figures.open()
    expect(figures.page.locator(".st-key-brain canvas")).to_be_visible()
    expect(figures.page.locator(".st-key-brain .legend")).to_contain_text("Edge weight")
    svg = figures.export("molecule", "SVG")
    assert {"Attention · phenol", "Attention", "uniform", "OH"} <= set(texts(svg))
    assert not ElementTree.fromstring(svg).findall(".//{*}circle[@stroke]")
    table = pd.read_csv(io.BytesIO(figures.export("molecule", "CSV")))
    assert set(table["graph"]) == {"phenol"}
    assert table["Attention (× uniform)"].tolist() == pytest.approx(np.arange(7) / 3)
    svg = figures.export("tiles", "SVG")
    assert {"Edge weight", "<region> 11", "<img src=x>"} <= set(texts(svg))
    assert has_white_margins(rendered(svg))
    assert has_white_margins(pixels(figures.export("brain", "PNG")))


def test_node_numbers_are_in_the_address_and_in_the_export(figures):
    figures.open()
    figures.page.locator(".st-key-molecule").get_by_role("button", name="Numbers").click()
    expect(figures.page.get_by_role("button", name="Numbers", pressed=True)).to_have_count(2)
    expect(figures.page).to_have_url(re.compile("numbers=true"))
    figures.settle()
    assert set("0123456") <= set(texts(figures.export("molecule", "SVG")))


def test_no_rerun_swallows_a_click(figures):
    figures.page.goto(figures.link("", restless=1))
    expect(figures.page.get_by_text("Run ")).to_have_text(re.compile(r"Run ([3-9]|\d\d+)"))
    for _ in range(3):
        assert len(figures.export("map", "CSV").splitlines()) == 61
        assert b"<svg" in figures.export("map", "SVG")


def test_an_export_that_cannot_be_made_says_why(figures):
    figures.open()
    menu = figures.page.locator(".st-key-export-tiles")
    menu.get_by_role("button", name="Export").click()
    menu.get_by_role("menuitem", name="CSV").click()
    expect(menu.get_by_role("alert")).to_have_text("Nothing was saved. The run has been deleted.")
