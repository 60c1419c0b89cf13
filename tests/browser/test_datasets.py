from playwright.sync_api import expect

from tests.data.files import zipped


def test_a_dataset_shows_its_figures_graphs_and_duplicates(app):
    app.open("datasets")
    expect(app.page.get_by_test_id("stMetricValue").first).to_have_text("1,017")
    app.select("Dataset", "Motifs")
    expect(app.page.get_by_text("Ringed nodes are the known explanation")).to_be_visible()
    assert app.selection["dataset"] == "Motifs"
    app.page.get_by_role("tab", name="Sizes").click()
    assert len(app.export("sizes", "CSV").splitlines()) == 601
    app.page.get_by_role("tab", name="Duplicates").click()
    expect(app.page.get_by_text("No graph occurs twice")).to_be_visible()


def test_a_link_to_an_absent_dataset_downloads_nothing_unasked(app):
    app.open("datasets", dataset="ABSENT")
    expect(app.page.get_by_role("button", name="Download it")).to_be_visible()


def test_a_class_that_is_too_small_is_named(app):
    files = {f"{'ab'[k % 2]}/{k}.smi": "C" * k for k in range(1, 21)} | {"c/0.smi": "N"}
    app.open("datasets")
    app.page.get_by_role("button", name="Add your own").click()
    app.page.locator("input[type=file]").set_input_files({"name": "a.zip", "mimeType": "", "buffer": zipped(files)})
    expect(app.page.get_by_role("alert")).to_contain_text("'c' has 1")
    app.page.get_by_text("Drop small classes", exact=True).click()
    expect(app.page.get_by_role("button", name="Add dataset")).to_be_visible()
