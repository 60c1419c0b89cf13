import pytest
from playwright.sync_api import expect

from capsmodel.store import catalogue
from tests.data.files import zipped


def upload(app, name, content):
    app.open("datasets")
    app.page.get_by_role("button", name="Add your own").click()
    app.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})


def table(header, *rows):
    return "\n".join([f"smiles,{header}", *(f"{'C' * k}O,{row}" for k, row in enumerate(rows, 1))]).encode()


def test_a_dataset_shows_its_figures_graphs_and_duplicates(app):
    app.open("datasets")
    expect(app.page.get_by_test_id("stMetricValue").first).to_have_text("1,017")
    app.select("Dataset", "Motifs")
    expect(app.page.get_by_text("Ringed nodes are the known explanation")).to_be_visible()
    app.page.get_by_role("tab", name="Sizes").click()
    assert len(app.export("sizes", "CSV").splitlines()) == 601
    app.page.get_by_role("tab", name="Duplicates").click()
    expect(app.page.get_by_text("No graph occurs twice")).to_be_visible()
    assert app.selection == {"dataset": "Motifs", "tab": "duplicates"}
    app.page.go_back()
    expect(app.page.get_by_text("size alone gives the class away")).to_be_visible()


def test_a_link_to_an_absent_dataset_says_so_and_downloads_nothing_unasked(app):
    app.open("datasets", dataset="ABSENT")
    expect(app.page.get_by_text("There is no dataset 'ABSENT' here")).to_be_visible()
    expect(app.page.get_by_test_id("stMetricValue")).to_have_count(0)
    app.page.get_by_role("button", name="Download it").click()
    expect(app.page.get_by_text("downloads are off")).to_be_visible()


def test_a_class_that_is_too_small_is_named(app):
    upload(app, "a.zip", zipped({f"{'ab'[k % 2]}/{k}.smi": "C" * k for k in range(1, 21)} | {"c/0.smi": "N"}))
    expect(app.page.get_by_role("alert")).to_contain_text("'c' has 1")
    app.page.get_by_text("Drop small classes", exact=True).click()
    expect(app.page.get_by_role("button", name="Add dataset")).to_be_visible()


@pytest.fixture
def name(trained):
    yield "Potency"
    if catalogue.find("Potency"):
        catalogue.remove("Potency")


def test_potencies_of_one_unit_are_added_as_logarithms_and_replaced_only_when_confirmed(app, name):
    rows = [f"{1.5**k:.1f},nM,{'test' if k % 4 == 0 else 'train'}" for k in range(24)]
    page, content = app.page, table("IC50,units,set", *rows, ">1e5,nM,train", "3,uM,train")
    upload(app, "screen.csv", content)
    page.get_by_text("nM (25 rows)", exact=True).click()
    expect(page.get_by_text("Rankings go by predicted log10(IC50), lowest first")).to_be_visible()
    page.get_by_role("textbox", name="Name").fill(name)  # without Enter: the click must still take it
    page.get_by_role("button", name="Add dataset").dblclick()
    page.get_by_role("tab", name="Values").click()
    assert app.export("values", "CSV").splitlines()[-1].endswith(b",>,5.0")
    page.reload()
    expect(page.get_by_text("A bound such as")).to_be_visible()
    assert (len(added := catalogue.load(name)), added.fold_scheme) == (25, "split")

    upload(app, f"{name}.csv", table("a,b", *["1,0", "0,", "0,1"] * 6))
    page.get_by_role("button", name="Replace dataset").click()
    expect(page.get_by_text("Its runs stay, but it is lost")).to_be_visible()
    assert catalogue.load(name).target.kind == "numbers"
    page.get_by_role("button", name="Replace it").click()
    page.get_by_role("tab", name="Labels").click()
    assert app.export("labels", "CSV").splitlines()[1:] == [b"a,6,12,0", b"b,6,6,6"]

    page.get_by_role("button", name="Remove").first.click()
    page.get_by_role("button", name="Remove it").click()
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("1,017")
    page.go_back()
    expect(page.get_by_text("If you added it, it has been removed")).to_be_visible()
