"""The job of docs/assay.md, from the table of an assay to the ranked download."""

import csv
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.assay import thinned
from capsmodel.execution import control
from capsmodel.store import catalogue


def upload(app, name, rows):
    app.settle()
    file = {"name": name, "mimeType": "text/csv", "buffer": "\n".join(rows).encode()}
    app.page.locator("input[type=file]").set_input_files(file)


def test_new_compounds_are_ranked_by_a_model_of_an_assay(app):
    page, assay = app.page, thinned(0)
    compounds = list(zip(assay.graphs, assay.targets, strict=True))[::2]
    rows = [f"{graph.name},{graph.smiles},{5 + 2 * active + k / 1000}" for k, (graph, active) in enumerate(compounds)]
    app.open("datasets")
    page.get_by_role("button", name="Add your own").click()
    upload(app, "Screen.csv", ["id,SMILES,pIC50", *rows, f"salt,{assay.graphs[0].smiles}.Cl,5.5", "bad,C1CC,5.5"])
    expect(page.get_by_role("button", name="1 could not be read")).to_be_visible()
    page.get_by_text("Cut at a threshold").click()
    page.get_by_role("spinbutton", name="Threshold").fill("6.5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("judged by PR-AUC")).to_be_visible()
    page.get_by_text("Desalt", exact=True).click()
    expect(page.get_by_text("Duplicate graphs: 1")).to_be_visible()
    page.get_by_role("button", name="Add dataset").click()
    page.get_by_role("tab", name="Folds").click()
    expect(page.get_by_text("default is cluster folds")).to_be_visible()

    run = control.submit(catalogue.load("Screen"), "capsgnn", overrides={"epochs": 3}, max_folds=2)
    assert (control.wait(run, timeout=600).status, run.scheme, run.rare) == ("finished", "cluster", 1)
    app.open("classify", run=run.id)
    new = [f"{graph.name},{graph.smiles},shelf {k}" for k, graph in enumerate(assay.graphs[1:40:2])]
    upload(app, "new.csv", ["name,smiles,where", "bad,C1C,", f"=1+1,{assay.graphs[1].smiles}.Cl,", *new])
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button").click()
    bad, salt, parent, *others = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    assert (bad["status"], salt["name"], parent["where"]) == ("invalid", "'=1+1", "shelf 0")
    assert salt["probability of pIC50 >= 6.5"] == parent["probability of pIC50 >= 6.5"]
    assert sorted(int(row["rank"]) for row in (salt, parent, *others)) == list(range(1, 22))
    assert all(0 < float(row["nearest similarity"]) <= 1 and row["spread over folds"] for row in others)
    page.get_by_text("Best ones drawn").click()
    assert len(app.export("best", "CSV").splitlines()) == 13
    page.get_by_text("Can it be trusted?").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    control.delete(run)
    catalogue.remove("Screen")
