from playwright.sync_api import expect

from capsmodel import store
from capsmodel.execution import control
from tests.support import ROOT

SAMPLES = ROOT / "tests" / "data" / "samples"


def upload(app, path):
    app.settle()
    app.page.locator("input[type=file]").set_input_files(path)


def test_a_file_is_described_then_judged_and_placed(app, trained):
    page = app.page
    app.open("classify", run=trained.capsgnn.id)
    upload(app, SAMPLES / "nitrobenzene_gephi_0_10.gexf")
    expect(page.get_by_text("Node labels come from the attribute 'element'")).to_be_visible()
    expect(page.get_by_text("of 2 folds agree")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("unlike those of ChEMBL in size")
    page.get_by_role("tab", name="On the maps").click()
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    page.get_by_role("tab", name="Nearest training graphs").click()
    assert len(app.export("nearest", "CSV").splitlines()) == 7
    app.select("Node label", "label")
    expect(page.get_by_text("No verdict")).to_be_visible()


def test_a_bad_file_names_its_cause_and_an_ambiguous_one_asks(app, trained):
    page = app.page
    app.open("classify", run=trained.patchy.id)
    upload(app, SAMPLES / "picture.gml")
    expect(page.get_by_role("alert")).to_contain_text("image (PNG)")
    upload(app, SAMPLES / "three_by_three.csv")
    page.get_by_text("An edge list", exact=True).click()
    expect(page.get_by_text("with 4 nodes and 3 edges")).to_be_visible()
    app.settle()
    page.get_by_role("textbox", name="Or paste").fill("CCO ![x](x.png)")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("![x](x.png)", exact=True)).to_be_visible()
    expect(page.get_by_text("of 2 folds agree")).to_be_visible()


def test_the_karate_club_gets_a_reason_and_a_model_that_fits(app, trained):
    page = app.page
    app.open("classify", run=trained.capsgnn.id)
    app.select("Or try an example", "karate")
    expect(page.get_by_text("every node is a chemical element")).to_be_visible()
    expect(page.get_by_text("folds agree")).to_have_count(0)
    page.get_by_role("button", name="Use a structure-only model").click()
    expect(page.get_by_text("folds agree")).to_be_visible()
    run = store.open_run(app.selection["run"])
    assert run.dataset().node_kind == "none"
    control.delete(run)
