import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from capsmodel.execution import control


def open_tab(app, name):
    app.page.get_by_role("tab", name=name).click()
    expect(app.page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")


def await_maps(app):
    expect(app.page.get_by_text("t-SNE of")).to_be_visible()
    expect(app.page.get_by_text("PCA stands in")).to_have_count(0)
    app.settle()


def test_maps_become_tsne_and_answer_to_clicks_and_the_lasso(app, trained):
    app.open("channels", run=trained.capsgnn.id)
    await_maps(app)
    everything = pd.read_csv(io.BytesIO(app.export("all-maps", "CSV")))
    assert everything["map"].nunique() == 1 + 2 + trained.capsgnn.settings["graph_capsules"]
    assert set(everything["method"]) == {"t-SNE"}

    def zoomed_in():
        """By the dots at the canvas's edge, where the whole map has a margin."""
        return canvas.evaluate("c => c.getContext('2d').getImageData(0, 0, 4, c.height).data.some(Boolean)")

    canvas = app.page.locator(".map canvas")
    assert not zoomed_in()
    app.page.get_by_title("Zoom in").click(click_count=2)
    app.page.locator(".maps").get_by_role("button", name="Graph capsule 2").click()
    expect(canvas).to_have_attribute("aria-label", re.compile("map of Graph capsule 2"))
    assert app.selection["channel"] == "Graph capsule 2"
    assert zoomed_in()
    picture = ElementTree.fromstring(app.export("map", "SVG"))  # on a page that has not loaded Plotly
    assert len(picture.findall(".//*[@class='points']/*")) == trained.capsgnn.graphs

    app.page.get_by_title("Show all").click()
    app.page.get_by_role("radio", name="Lasso").click()
    expect(app.page.get_by_text("Draw around a region")).to_be_visible()
    app.settle()
    area = canvas.bounding_box()
    corners = np.array([area["x"], area["y"]]) + np.array([(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)]) * [
        area["width"],
        area["height"],
    ]
    app.page.mouse.move(*corners[0])
    app.page.mouse.down()
    for corner in corners[1:]:
        app.page.mouse.move(*corner, steps=5)
    app.page.mouse.up()
    caught = re.search(r"of the (\d+) graphs", app.page.get_by_text("graphs in the lasso").inner_text())
    assert int(caught[1]) > len(trained.capsgnn.folds[0].test)  # dots count too, and not only diamonds

    app.settle()
    lassoed = app.page.locator(".tile b").all_inner_texts()
    app.page.locator(".tile").first.click()
    app.page.wait_for_url("**/inspect?*")
    app.page.go_back()
    expect(app.page.locator(".tile b")).to_have_text(lassoed)


def test_back_from_a_point_finds_the_same_map(app, trained):
    view = {"run": trained.capsgnn.id, "fold": "0", "by": "Mistakes", "classes": trained.capsgnn.class_names[0]}
    app.open("channels", **view, perplexity=10)
    await_maps(app)
    area, tip = app.page.locator(".map canvas").bounding_box(), app.page.locator(".map .tip")
    for x in range(10, int(area["width"]), 10):
        app.page.mouse.move(area["x"] + x, area["y"] + area["height"] / 2)
        if name := tip.text_content().partition(" · ")[0]:
            break
    app.page.mouse.down()
    app.page.mouse.up()
    app.page.wait_for_url("**/inspect?*")
    expect(app.page.locator(".verdict-name")).to_be_visible()
    assert trained.capsgnn.dataset().graphs[int(app.selection["graph"])].name == name
    app.page.go_back()
    expect(app.page.locator(".map .keys")).to_contain_text("Wrong")
    expect(app.page.get_by_text(f"t-SNE of {trained.capsgnn.class_counts[0]} graphs")).to_be_visible()
    expect(app.page.get_by_role("combobox", name="Perplexity")).to_have_value("10")


def test_the_tick_stays_with_its_channel_when_the_ranking_changes(app, trained):
    def ticked():
        return app.page.locator("tbody tr[aria-selected=true] td").first

    app.open("channels", run=trained.capsgnn.id, tab="ranking")
    top = app.page.locator("tbody td").first.text_content()
    app.page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 50}, delay=50)
    app.page.wait_for_url("**channel=*")
    assert app.selection["channel"] == top
    app.open("channels", run=trained.capsgnn.id, tab="ranking", channel="Graph capsule 2")
    expect(ticked()).to_have_text("Graph capsule 2")


def test_ranking_meaning_and_decoder(app, trained):
    run = trained.capsgnn
    app.open("channels", run=run.id, fold=1, channel="Graph capsule 3")
    open_tab(app, "Ranking")
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download the capsules").click()
    capsules = pd.read_csv(download.value.path())
    np.testing.assert_allclose(capsules["Graph capsule 3 [2]"], run.layers(1)[0].values[:, 2, 1], atol=1e-6)

    open_tab(app, "Meaning")
    expect(app.page.get_by_text("Accuracy without it")).to_be_visible()
    expect(app.page.get_by_text("What feeds Graph capsule 3")).to_be_visible()
    open_tab(app, "Decoder")
    expect(app.page.get_by_text("entries that change most")).to_be_visible()
    assert pd.read_csv(io.BytesIO(app.export("sweep", "CSV")))["change in label C"].nunique() > 1


def test_patchycapsules_has_the_papers_comparison_of_representations(app, trained):
    app.open("channels", run=trained.patchy.id)
    open_tab(app, "Representations")
    expect(app.page.get_by_role("button", name="Add Patchy CNN's inner layer")).to_be_visible()
    control.wait(control.beside(trained.patchy, "patchy-cnn", overrides={"epochs": 1}), timeout=600)
    app.open("channels", run=trained.patchy.id)
    open_tab(app, "Representations")
    expect(app.page.get_by_text("before and after learning")).to_be_visible()
    assert pd.read_csv(io.BytesIO(app.export("representations", "CSV")))["map"].nunique() == 3
