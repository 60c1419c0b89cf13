import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks.browsing import Visitor, serving
from capsmodel import store
from capsmodel.execution import control
from capsmodel.store import catalogue
from tests.execution.live import DATASET, WALK, finish, live_workspace, until, walk
from tests.store.staging import stage
from tests.support import ROOT, toy_numbers


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A dashboard of its own, started with two plugins: the quick "walk", and a copy of the example."""
    folder = tmp_path_factory.mktemp("train")
    example = shutil.copy(ROOT / "examples" / "max_encoder.py", folder / "max_encoder.py")
    with live_workspace(folder / "workspace", plugins=[WALK, example]) as home, serving(home) as address:
        catalogue.add(DATASET)
        yield home, address, example


@pytest.fixture
def workspace(server):
    return server[0]


@pytest.fixture
def visitor(browser, server):
    visitor = Visitor(browser, server[1])
    yield visitor
    faults = visitor.faults()
    visitor.page.close()
    assert not faults


def press(visitor, name):
    visitor.page.get_by_role("button", name=re.compile(f"(^| ){name}$")).filter(visible=True).first.click()


def shows(visitor, text):
    expect(visitor.page.get_by_text(text).filter(visible=True).first).to_be_visible()


def fill(visitor, label, value):
    field = visitor.page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")


def start(visitor):
    before = visitor.selection.get("run")
    press(visitor, "Start training")
    return store.open_run(until(lambda: (run := visitor.selection.get("run")) != before and run))


def test_train_watch_cancel_resume_clone_export_delete_and_import(visitor, tmp_path):
    page = visitor.page
    visitor.open("train", dataset="Toy")
    visitor.select("Model", "Random walk")
    shows(visitor, "Adds noise.")
    page.locator("summary", has_text="Settings").click()
    for label, value in {"Folds to train": 2, "Forecast": 5000, "Gate": tmp_path / "open"}.items():
        fill(visitor, label, value)
    shows(visitor, "This walk takes hours.")
    shows(visitor, "gate=")
    run = start(visitor)
    assert (run.fold_count, run.overrides) == (2, {"forecast": 5000, "gate": str(tmp_path / "open")})
    shows(visitor, re.compile(r"0 of 2 folds finished\. About .* left"))
    shows(visitor, "Validation, fold 1")

    press(visitor, "Cancel")
    shows(visitor, re.compile("^cancelled$"))
    (tmp_path / "open").touch()
    press(visitor, "Resume")
    shows(visitor, re.compile("^finished$"))
    shows(visitor, "Test accuracy")

    visitor.open("train", run=run.id)
    press(visitor, "Clone")
    shows(visitor, "forecast=5000")
    visitor.select("Fault", "one class")
    shows(visitor, "fault=one")
    clone = start(visitor)
    assert (clone.fold_keys, clone.overrides) == (run.fold_keys, run.overrides | {"fault": "one class"})
    shows(visitor, "predicts only one class in fold 1, 2")
    shows(visitor, re.compile("^finished$"))

    with page.expect_download() as download:
        press(visitor, "Export run")
    download.value.save_as(tmp_path / "run.zip")
    press(visitor, "Delete")
    press(visitor, "Delete this run")
    until(lambda: visitor.selection.get("run") == run.id)
    assert not clone.folder.exists()
    press(visitor, "Import run")
    page.locator("input[type=file]").set_input_files(tmp_path / "run.zip")
    until(lambda: visitor.selection.get("run") == clone.id)
    shows(visitor, "predicts only one class")


def test_a_bad_value_never_trains_and_what_was_typed_outlives_another_dataset_a_reload_and_back(visitor):
    page, before = visitor.page, len(store.list_runs())
    visitor.open("train", dataset="Toy", settings="true")
    fill(visitor, "Epochs", 7)
    shows(visitor, "epochs=7")
    for label, bad, good, cause in [("Dropout", 1.5, 0, "less than 1. Got 1.5"), ("Repeats", 0, 1, "from 1 to")]:
        page.get_by_label(label, exact=True).fill(str(bad))
        press(visitor, "Start training")  # with the value still in the field
        shows(visitor, cause)
        expect(page.get_by_role("button", name="Start training")).to_be_disabled()
        fill(visitor, label, good)
        shows(visitor, "epochs=7")
    visitor.select("Dataset", "Motifs")
    until(lambda: visitor.selection["dataset"] == "Motifs")
    for move, dataset in [(visitor.settle, "Motifs"), (page.go_back, "Toy"), (page.reload, "Toy")]:
        move()
        expect(page.get_by_role("combobox", name="Dataset").first).to_have_value(dataset)
        expect(page.get_by_label("Epochs", exact=True).first).to_have_value("7")
    assert len(store.list_runs()) == before


def test_a_clone_outlives_its_original_and_is_started_once_named_and_fitted_on_all_the_data(visitor):
    page, unlisted = visitor.page, replace(toy_numbers(), name="Unlisted")
    original = stage(unlisted, "majority", folds=3, max_folds=1, repeats=2, metric="mae", seed=5)
    visitor.open("train", run=original.id)
    press(visitor, "Clone")
    shows(visitor, "for 1 fold with 2 seeds")
    press(visitor, "Delete")
    page.get_by_role("button", name="Delete this run").dblclick()
    until(lambda: visitor.selection.get("run") != original.id)
    visitor.settle()
    before = {run.id for run in store.list_runs()}
    page.get_by_role("button", name="Start training").dblclick()
    shows(visitor, "Test MAE")
    (clone,) = (run for run in store.list_runs() if run.id not in before)
    assert (clone.fold_keys, clone.variant, clone.seed) == (original.fold_keys, original.variant, 5)

    press(visitor, "Fit on all the data")
    shows(visitor, "A final model has learned from all 60 graphs")
    press(visitor, "Rename")
    fill(visitor, "Name", "My **first** try")
    expect(page.get_by_role("combobox", name="Run").first).to_have_value("My **first** try")
    page.set_viewport_size({"width": 390, "height": 800})
    for name in ("Start training", "Rename", "Export run", "Delete"):
        button = page.get_by_role("button", name=name).filter(visible=True).first
        button.scroll_into_view_if_needed()
        expect(button).to_be_in_viewport(ratio=0.99)

    control.delete(clone)
    press(visitor, "Export run")
    shows(visitor, f"There is no run '{clone.id}'")


def test_failures_are_named_and_the_page_goes_on(visitor):
    failed, newer = walk(fault="bug"), finish(walk())
    (newer.folder / store.MANIFEST).write_text('{"format": 99}')
    visitor.open("train", run=failed.id, dataset="Toy")
    shows(visitor, "The plugin raised ZeroDivisionError")
    shows(visitor, re.compile(r'walk_plugin\.py", line \d+, in cause'))
    shows(visitor, "newer format 99")
    press(visitor, "Remove")
    press(visitor, "Yes, remove")
    until(lambda: not newer.folder.exists())


def test_five_tabs_and_another_client_act_at_once(visitor, browser):
    runs = [walk(seed=seed, fault="deaf") for seed in range(3)]
    tabs = [visitor, *(Visitor(browser, visitor.address) for _ in range(4))]
    for tab, run in zip(tabs, [*runs, runs[1], runs[2]], strict=True):
        tab.open("train", run=run.id, dataset="Toy")
    tabs[4].select("Model", "Majority")
    expect(tabs[4].page.get_by_text("Node capsules")).to_have_count(0)
    press(tabs[3], "Delete")
    press(tabs[0], "Cancel")
    press(tabs[3], "Delete this run")  # the run that the second tab is watching
    control.delete(runs[2])  # and the one in the third and fifth
    press(tabs[4], "Start training")
    other = walk(seed=50)
    finish(other), finish(until(lambda: next((run for run in store.list_runs() if run.method == "majority"), None)))
    assert control.state(runs[0]).status == "cancelled"
    assert not runs[1].folder.exists()
    for tab, gone in zip(tabs[1:3], runs[1:], strict=True):
        shows(tab, f"There is no run '{gone.id}'")
        expect(tab.page.get_by_role("button", name="Delete")).to_have_count(0)
    for tab in tabs[1:]:
        assert not tab.faults()
        tab.page.close()


def test_a_variant_from_a_file_is_trained_explored_edited_and_lost(visitor, server):
    example = server[2]
    visitor.open("train", dataset="Toy")
    visitor.select("Model", "max encoder")
    shows(visitor, "A variant of CapsGNN.")
    visitor.page.locator("summary", has_text="Settings").click()
    fill(visitor, "Folds to train", 2)
    fill(visitor, "Epochs", 3)
    shows(visitor, "epochs=3")
    run = finish(start(visitor))
    for title, sign in {"Inspect": "Attention", "Channels": "Graph capsule", "Compare": "max encoder"}.items():
        visitor.navigate(title)
        shows(visitor, sign)
        assert visitor.selection["run"] == run.id

    example.write_text(example.read_text() + "\nundefined_name\n")
    visitor.open("train", run=run.id)
    shows(visitor, "NameError: name 'undefined_name'")
    example.unlink()
    visitor.open("train", run=run.id)
    shows(visitor, "Test accuracy")
