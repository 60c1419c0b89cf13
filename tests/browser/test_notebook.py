from dataclasses import replace

from playwright.sync_api import expect

from benchmarks.browsing import Visitor
from tests.plots.staged import MARKUP, explanation, maps
from tests.support import toy_dataset


def test_explanations_and_maps_draw_themselves_with_no_server_and_no_network(browser):
    dataset, visitor = replace(toy_dataset(), class_names=("inert", MARKUP)), Visitor(browser, "")
    page = visitor.page
    page.set_content(explanation(dataset.target)._repr_html_() + maps(dataset)._repr_html_())
    expect(page.locator("circle")).to_have_count(14)
    frame = page.frame_locator("iframe")
    expect(frame.locator(".legendtext")).to_have_text(["inert", MARKUP])
    expect(frame.locator(".shapelayer path").last).to_have_css("stroke-linecap", "round")
    expect(page.locator("img").or_(page.locator("script"))).to_have_count(0)
    assert not visitor.faults()
    page.close()
