import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from capsmodel import store
from capsmodel.data.targets.metrics import confusion
from capsmodel.execution import control
from tests.store.staging import stage
from tests.support import toy_dataset, toy_labels, toy_numbers


def table(content):
    return pd.read_csv(io.BytesIO(content))


def download(app, label):
    with app.page.expect_download() as started:
        app.page.get_by_role("button", name=label).click()
    return Path(started.value.path()).read_bytes()


def test_baselines_are_cancelled_start_on_the_same_folds_and_appear_by_themselves(app):
    toy = toy_dataset(40)
    plain = replace(toy, name="Compared", graphs=tuple(replace(graph, labels=None) for graph in toy.graphs))
    first = control.submit(plain, "graph2vec", overrides={"epochs": 1000, "width": 1024, "depth": 12}, max_folds=2)
    app.open("compare", run=first.id)
    app.page.get_by_role("button", name="Cancel the baselines").click()
    expect(app.page.get_by_text("Still training")).to_have_count(0)
    assert control.state(first).status == "cancelled"
    app.page.get_by_role("button", name="Run the quick baselines").click()
    expect(app.page.get_by_role("button", name="Run the quick baselines")).to_have_count(0)
    expect(app.page.get_by_text("Still training")).to_have_count(0)
    app.settle()  # until the rerun ends, the button stands in its old place too
    app.page.get_by_role("button", name="More baselines").click()
    expect(app.page.get_by_text("Fingerprints need molecules")).to_be_visible()
    app.page.get_by_role("button", name="WL-OA").click()
    app.page.get_by_role("button", name="Run on these folds, about").click()
    expect(app.page.locator(".ytick", has_text="WL-OA")).to_be_visible()
    started = {run.method: run.fold_keys for run in store.list_runs() if run.dataset_name == "Compared"}
    assert started == dict.fromkeys(["graph2vec", "majority", "histogram", "wl", "wl-oa"], first.fold_keys)


def test_a_confusion_cell_shows_its_graphs_and_a_graph_opens_in_the_fold_that_tested_it(app, trained):
    run, targets = trained.capsgnn, trained.capsgnn.dataset().targets
    counts = sum(confusion(run.result(n).scores[fold.test], targets[fold.test]) for n, fold in enumerate(run.folds))
    app.open("compare", run=run.id)
    app.page.get_by_role("tab", name="Confusions").click()
    app.page.locator(".st-key-confusion .point").last.click(force=True)
    expect(app.page.get_by_text(f"Truly active, predicted active: {counts[1, 1]}")).to_be_visible()
    app.settle()
    app.page.locator(".st-key-confused").get_by_role("button").first.click()
    expect(app.page.locator("h1")).to_have_text("Inspect")
    fold, graph = int(app.selection["fold"]), int(app.selection["graph"])
    assert app.selection["run"] == run.id
    assert graph in run.folds[fold].test
    assert targets[graph] == run.result(fold).predictions[graph] == 1


def test_every_view_of_a_dataset_with_a_rare_class_and_markup_in_its_names(app):
    name = "![x](http://example.invalid/x.png)"
    targets = (np.arange(100) < 10).astype(np.int64)
    rare = replace(toy_dataset(100), name="Rare **set**", targets=targets, class_names=("=1+1", name))
    stage(rare, "majority", wrong=range(10))
    stage(rare, "sp", wrong=[0, 1], finished=3)
    run = stage(rare, "wl", wrong=[0, 50])
    page = app.page
    app.open("compare", run=run.id)
    expect(page.get_by_text(f"Only 10% of the graphs are {name}")).to_be_visible()
    expect(page.get_by_text("ahead of Majority class in PR-AUC over 10 folds")).to_contain_text("more than noise")
    expect(page.locator(".ytick", has_text="SP · 3 of 10 folds")).to_be_visible()

    page.get_by_role("tab", name="Differences").click()
    differences = table(app.export("differences", "CSV"))
    assert dict(zip(differences["against"], differences["shared folds"], strict=True)) == {
        "SP": 3,
        "Majority class": 10,
    }
    page.get_by_role("tab", name="Time").click()
    assert table(app.export("time", "CSV"))["seconds"].tolist() == [2.5] * 3
    page.get_by_role("tab", name="Disagreements").click()
    expect(page.get_by_text("They disagree on 10 of 100 test graphs")).to_be_visible()
    assert sorted(table(app.export("disputed", "CSV"))["graph"]) == list(range(1, 10))
    page.get_by_role("tab", name="All datasets").click()
    assert b"Rare **set** (PR-AUC)" in download(app, "Table as LaTeX")

    page.get_by_role("tab", name="Export").click()
    expect(page.get_by_test_id("stCode")).to_contain_text(run.command)
    predictions = table(download(app, "Every prediction"))
    assert (len(predictions), set(predictions["true"])) == (230, {"'=1+1", name})


def test_numbers_show_their_errors_keep_the_view_and_open_a_graph_from_its_dot(app):
    page, numbers = app.page, toy_numbers(120)
    control.wait(control.submit(numbers, "capsgnn", folds=3, overrides={"epochs": 2}), timeout=600)
    stage(numbers, "majority", folds=3, wrong=range(120))
    run = stage(numbers, "wl", folds=3)
    app.open("compare", run=run.id)
    expect(page.get_by_text("ahead of")).to_contain_text("in RMSE (lower is better) over 3 folds")
    expect(page.get_by_role("tab", name="Confusions")).to_have_count(0)
    app.select("Target", "carbon")
    expect(page.get_by_text("ahead of")).to_contain_text("in RMSE of carbon")
    page.get_by_role("tab", name="Errors").click()
    app.select("Predictions of", "CapsGNN")
    expect(page.get_by_text("exact test values lie in their 90% intervals")).not_to_contain_text("reach 0 either")
    app.settle()
    view = app.selection
    page.locator(".st-key-errors .point").last.click(force=True)
    page.wait_for_url("**/inspect*graph=*")
    model = store.open_run(app.selection["run"])
    assert (model.method, app.selection["target"]) == ("capsgnn", "carbon")
    assert int(app.selection["graph"]) in model.folds[int(app.selection["fold"])].test
    page.go_back()
    expect(page.get_by_text("The largest errors for carbon")).to_be_visible()
    assert app.selection == view
    assert table(app.export("errors", "CSV"))["name"].str.startswith("toy").sum() == 103

    control.delete(model)
    page.reload()
    expect(page.get_by_text("a run that has no results on these folds")).to_be_visible()
    app.open("compare", run=model.id)
    expect(page.get_by_text(f"There is no run '{model.id}'")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_count(0)


def test_each_label_has_its_confusions_and_disagreements(app):
    page, labels = app.page, toy_labels(120)
    stage(labels, "sp", folds=3)
    run = stage(labels, "wl", folds=3, wrong=[2, 3, 5])  # the second label of graph 3 was not measured
    app.open("compare", run=run.id, target="dense", tab="confusions")
    expect(page.get_by_text("Truly yes, predicted no for dense: 2")).to_be_visible()
    page.get_by_role("tab", name="Disagreements").click()
    expect(page.get_by_text("They disagree on 2 of 103 test graphs")).to_be_visible()
    page.get_by_role("tab", name="By label").click()
    expect(page.get_by_text("ROC AUC on test graphs. ± is")).to_be_visible()
