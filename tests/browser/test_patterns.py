from pathlib import Path

from playwright.sync_api import expect

import capsmodel


def test_a_pattern_leads_to_its_graphs_and_its_maps_and_back(app, trained):
    page, second = app.page, capsmodel.patterns(trained.capsgnn)[1]
    app.open("patterns", run=trained.capsgnn.id)
    page.locator(".st-key-patterns .tile").nth(1).click()
    expect(page.get_by_text(f"of the {second.graphs:,} graphs that have it")).to_be_visible()
    assert app.selection["pattern"] == second.name
    app.settle()
    page.locator(".st-key-matches .tile").first.click()
    expect(page.locator("h1")).to_have_text("Inspect")
    app.settle()
    assert int(app.selection["graph"]) == second.found_in[0]
    assert second.found_in[0] in trained.capsgnn.folds[int(app.selection.get("fold", 0))].test
    page.go_back()
    expect(page.locator("h1")).to_have_text("Patterns")
    app.settle()
    page.get_by_text("Light its graphs").click()
    expect(page.locator(".map .keys")).to_contain_text(second.name)
    app.open("patterns", run=trained.capsgnn.id, pattern="gone")
    expect(page.get_by_text("is not among the leading patterns")).to_be_visible()


def test_a_smarts_is_weighed_or_refused_and_the_report_opens_offline(app, trained):
    page, (fluorine,) = app.page, capsmodel.patterns(trained.capsgnn, smarts="F")
    app.open("patterns", run=trained.capsgnn.id, smarts="C(")
    expect(page.get_by_role("alert")).to_contain_text("not valid SMARTS")
    app.settle()
    page.get_by_role("textbox", name="SMARTS").fill("F")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"finds it in {fluorine.graphs} test graphs")).to_be_visible()
    app.settle()
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    page.goto("about:blank")
    page.set_content(Path(download.value.path()).read_text("utf-8"))
    expect(page.get_by_role("row").filter(has_text="WL")).to_have_count(1)
    expect(page.locator(".maps figure svg").first).to_be_visible()
