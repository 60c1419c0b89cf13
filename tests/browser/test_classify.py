import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from capsmodel import store
from capsmodel.analysis import predict
from capsmodel.data import importing, readers
from capsmodel.execution import control
from capsmodel.training.ordering import MAX_NODES
from tests.support import ROOT, toy_labels, toy_numbers

SAMPLES = ROOT / "tests" / "data" / "samples"


def upload(app, path):
    app.settle()
    app.page.locator("input[type=file]").set_input_files(path)


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def downloaded(app):
    app.settle()
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download").last.click()
    return list(csv.DictReader(io.StringIO(Path(download.value.path()).read_text("utf-8-sig"))))


@pytest.fixture
def fit(trained):
    """Trains in the shared workspace, and leaves nothing there."""
    made = []

    def fit(dataset, method, **choices):
        made.append(control.submit(dataset, method, max_folds=2, **choices))
        assert control.wait(made[-1], timeout=600).status == "finished"
        return made[-1]

    yield fit
    for run in made:
        control.delete(run)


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
    assert len(app.export("nearest", "CSV").splitlines()) == 6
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
    expect(page.locator(".verdict-name")).to_be_visible()
    run = store.open_run(app.selection["run"])
    assert run.dataset().node_kind == "none"
    control.delete(run)


def test_a_kernel_gives_a_verdict_neighbours_and_a_download_for_one_compound(app, trained):
    page, expected = app.page, predict.classify(trained.wl, "c1ccccc1O")
    app.open("classify", run=trained.wl.id, text="c1ccccc1O phenol")
    expect(page.locator(".verdict-name")).to_have_text(expected.class_name)
    expect(page.locator(".st-key-nearest .tile")).to_have_count(6)
    expect(page.get_by_role("tab")).to_have_count(0)
    (row,) = downloaded(app)
    wanted = trained.wl.class_names[trained.wl.target.wanted]
    assert (row["graph"], row["predicted class"]) == ("phenol", expected.class_name)
    assert float(row[f"probability of {wanted}"]) == pytest.approx(expected.probabilities[wanted], abs=1e-4)


def test_the_graphs_follow_back_and_a_link_to_a_lost_upload_says_so(app, trained):
    page, file = app.page, text_file("two.smi", "CCO ethanol\nCCN ethylamine")
    app.open("classify", run=trained.wl.id, source="caffeine")
    upload(app, file)
    expect(page.get_by_text("Ranked by the probability of")).to_be_visible()
    app.settle()
    page.go_back()
    expect(page.get_by_text("Caffeine with 14 nodes")).to_be_visible()
    app.settle()
    page.go_forward()
    expect(page.get_by_text("2 graphs with 6 nodes")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Upload it again")).to_be_visible()
    upload(app, file)
    expect(page.get_by_text("2 graphs with 6 nodes")).to_be_visible()
    app.open("classify", run="capsgnn-gone", source="caffeine")
    expect(page.get_by_text("There is no run")).to_be_visible()
    expect(page.locator(".verdict-name")).to_have_count(0)


def test_numbers_are_ranked_from_the_wanted_end_and_have_intervals(app, fit):
    page, run = app.page, fit(replace(toy_numbers(120), wanted="low"), "capsgnn", overrides={"epochs": 3})
    second = run.target.names[1]
    app.open("classify", run=run.id, source="several")
    app.select("Target", second)
    expect(page.get_by_text(f"Ranked by predicted {second}, lowest first")).to_be_visible()
    rows = sorted(downloaded(app), key=lambda row: int(row["rank"]))
    values = [float(row[f"predicted {second}"]) for row in rows]
    assert values == sorted(values) and values[0] < values[-1]
    low, high = (float(rows[0][f"{second}, 90% {end}"]) for end in ("low", "high"))
    expect(page.get_by_text("90% interval:")).to_have_text(f"90% interval: {low:.3g} to {high:.3g}")
    page.get_by_text("Best ones drawn").click()
    expect(page.locator(".st-key-best .tile").first).to_contain_text(f"predicted {values[0]:.3g}")
    page.get_by_text("Can it be trusted?").click()
    expect(page.get_by_text("Inside their 90% interval")).to_be_visible()


def test_labels_have_probabilities_and_the_final_model_judges(app, fit):
    page, run = app.page, fit(toy_labels(), "histogram")
    control.fit_final(run)
    control.wait(run, timeout=600)
    app.open("classify", run=run.id, source="one", target=run.target.names[1])
    expect(page.get_by_text("By the final model")).to_be_visible()
    expect(page.locator(".verdict-name")).to_have_text(re.compile(f"(yes|no) {run.target.names[1]}"))
    (row,) = downloaded(app)
    shown = [text for name in run.target.names for text in (name, f"{float(row[f'probability of {name}']):.2f}")]
    expect(page.locator(".bars > span")).to_have_text(shown)


def test_files_are_read_by_the_recipe_and_one_over_a_limit_is_named(app, fit):
    def gml(name, on, nodes=4):
        listed = "".join(f"node [ id {k} alpha {k % 2} beta {on} ]\n" for k in range(nodes))
        edges = "".join(f"edge [ source {k} target {k + 1} ]\n" for k in range(nodes - 1))
        return f'graph [ name "{name}" kind "{("off", "on")[on]}"\n{listed}{edges}]'

    training = {f"{k}.gml": gml(k, k % 2, 4 + k // 2).encode() for k in range(40)}
    reading = readers.read_files(training, readers.Options(label="beta"))
    dataset = importing.build(reading, "Switches", importing.Choices(classes=("kind",))).dataset
    run = fit(dataset, "patchycaps", overrides={"epochs": 15})
    app.open("classify", run=run.id)
    new = {"a": gml("a", 0, 9), "b": gml("b", 1, 9), "huge": gml("huge", 1, MAX_NODES + 1)}
    upload(app, [text_file(f"{name}.gml", text) for name, text in new.items()])
    expect(app.page.get_by_text("No verdict on huge.")).to_be_visible()
    a, b, huge = downloaded(app)
    assert (a["predicted class"], b["predicted class"], huge["status"]) == ("off", "on", "no verdict")
    assert "the limit is 20,000" in huge["remarks"]

    table, button = app.page.get_by_test_id("stDataFrame"), app.page.get_by_test_id("stDownloadButton")
    table.hover()
    toolbar = table.get_by_test_id("stElementToolbar").bounding_box()
    assert toolbar["y"] + toolbar["height"] < button.bounding_box()["y"]
