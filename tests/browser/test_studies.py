from playwright.sync_api import expect

from capsmodel.execution import control
from capsmodel.studies import records
from tests.store.staging import stage_study


def quick_runs(app):
    if "settings" not in app.selection:
        app.page.get_by_text("Settings of all runs").click()
    for label in ("Folds to train", "Epochs"):
        field = app.page.get_by_role("spinbutton", name=label, exact=True)
        field.fill("1")
        field.press("Enter")
        app.settle()


def test_a_study_is_forecast_trained_reused_by_a_search_and_opened_elsewhere(app):
    page = app.page
    app.open("studies")
    expect(page.get_by_text("No studies yet")).to_be_visible()
    app.select("Kind", "Patchy ablation")
    expect(page.get_by_text("40 fits: 4 variants")).to_be_visible()
    app.select("Preset", "tuned")
    app.settle()
    quick_runs(app)
    expect(page.get_by_text(" 4 fits: 4 variants")).to_be_visible()
    page.get_by_role("button", name="Start study").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    app.settle()
    (ablation,) = records.list_studies()
    assert app.selection["study"] == ablation.id
    assert len(app.export("study", "CSV").splitlines()) == 1 + 4

    page.get_by_text("New study").click()
    app.select("Kind", "Search")
    app.select("Model", "Patchy CNN")
    app.settle()
    page.get_by_role("button", name="Clear all").click()
    app.select("Settings to vary", "ordering")
    page.keyboard.press("Escape")
    quick_runs(app)
    expect(page.get_by_text("Earlier runs have finished them all")).to_be_visible()
    page.get_by_role("button", name="Start study").click()
    expect(page.get_by_text("Choosing among 2 settings")).to_be_visible()

    app.open("studies", study=ablation.id)
    page.get_by_role("link", name="in Inspect").click()
    expect(page.get_by_role("heading", name="Inspect")).to_be_visible()
    app.settle()
    assert app.selection["run"] == ablation.run_ids["PatchyCapsules (betweenness)"]


def test_a_study_is_judged_on_either_part_restored_and_removed_alone(cold_app):
    kept, study = (
        stage_study("search", method="wl", vary={"depth": "1,2"}),
        stage_study("modules", overrides={"epochs": 1}),
    )
    app = cold_app
    page = app.page
    app.open()
    expect(page.get_by_text("has learned from Toy")).not_to_contain_text("=False, routing")
    app.navigate("Studies")
    expect(page.get_by_text("More than noise, in validation accuracy")).to_be_visible()
    page.get_by_role("radio", name="Test").click()
    expect(page.get_by_text("More than noise, in test accuracy")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("More than noise, in validation accuracy")).to_be_visible()

    app.open("train", run=study.run_ids["CapsGNN"], dataset="Motifs")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("compares other variants with it")).to_be_visible()
    page.get_by_role("button", name="Delete this run").click()
    page.wait_for_url(lambda url: study.run_ids["CapsGNN"] not in url)
    app.open("studies", study=study.id)
    expect(page.get_by_text("compared with CapsGNN, whose run is gone")).to_be_visible()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    restored = records.list_studies()[0].runs()["CapsGNN"]

    page.get_by_role("button", name="Remove study").click()
    page.get_by_role("button", name="Remove this study").dblclick()
    expect(page.get_by_text("Choosing among 2 settings")).to_be_visible()
    assert records.list_studies() == [kept]
    assert not control.state(restored).active
    page.go_back()
    expect(page.get_by_text(f"There is no study '{study.id}'")).to_be_visible()
    expect(page.get_by_role("button", name="Remove study")).to_have_count(0)
