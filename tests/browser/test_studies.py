from playwright.sync_api import expect

from capsmodel.studies import records


def quick_runs(app):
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
