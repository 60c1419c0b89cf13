"""The first ten minutes, and the main job: from an empty workspace through every step, by clicks alone."""

import pytest
from playwright.sync_api import expect

from capsmodel import store
from capsmodel.baselines.specs import QUICK
from capsmodel.execution import control


@pytest.fixture
def newcomer(cold_app):
    yield cold_app
    for run in store.list_runs():
        control.cancel(run)


def test_the_tour_and_the_walk_from_an_empty_workspace(newcomer):
    app, page = newcomer, newcomer.page
    app.open("inspect")
    expect(page.get_by_text("No capsule model yet")).to_be_visible()
    page.get_by_role("link", name="Train a model").click()

    page.get_by_role("link", name="Train on your own data").click()
    expect(page.get_by_text("Add graphs of your own")).to_be_visible()
    page.go_back()

    second_step = page.get_by_role("button", name="Inspect a prediction")
    expect(second_step).to_be_disabled()
    page.get_by_role("button", name="Train on the default dataset").click()
    expect(second_step).to_be_enabled(timeout=600_000)
    runs = {run.method: run for run in store.list_runs()}
    model = runs["capsgnn"]
    assert set(runs) == {"capsgnn", *QUICK}
    assert {run.fold_keys for run in runs.values()} == {model.fold_keys}
    control.cancel(model)  # one fold is enough here
    expect(page.get_by_test_id("stMetric").first).to_contain_text("%")

    second_step.click()
    expect(page.get_by_text("Step 2 of 3")).to_be_visible()
    expect(page.locator(".legend")).to_contain_text("Attention")
    page.get_by_text("Contributions", exact=True).last.click()
    expect(page.locator(".legend")).to_contain_text("for ")
    app.settle()
    assert app.selection["run"] == model.id

    app.navigate("Channels")
    expect(page.locator(".map canvas")).to_be_visible()

    assert all(control.wait(runs[method], timeout=600).status == "finished" for method in QUICK)
    app.navigate("Compare")
    for run in runs.values():
        expect(page.locator(".st-key-ranking")).to_contain_text(run.title)

    app.navigate("Inspect")
    page.get_by_role("button", name="Next step").click()
    expect(page.get_by_text("Step 3 of 3")).to_be_visible()
    app.select("Or try an example", "Caffeine")
    expect(page.locator(".verdict-name")).to_contain_text("active")
    expect(page.get_by_role("group", name="Drawing of 14 nodes")).to_be_visible()
    page.get_by_role("button", name="End the tour").click()
    expect(page.get_by_text("Step 3 of 3")).to_have_count(0)

    app.select("Or try an example", "The karate club")
    expect(page.get_by_text("No verdict")).to_be_visible()
    expect(page.locator(".verdict-name")).to_have_count(0)
    assert app.selection["run"] == model.id
