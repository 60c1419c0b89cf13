import io
import json
import zipfile

import numpy as np
import pytest

from capsmodel import limits, store
from capsmodel.arrays import pack
from capsmodel.data import storage
from capsmodel.errors import CapsError
from capsmodel.execution import control
from capsmodel.store import archive
from tests.store.staging import stage
from tests.support import toy_dataset, toy_numbers


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """A run with two of its three folds, and its export. The workspace is then another one."""
    run = stage(toy_dataset(), "wl", wrong=[1, 2, 3], finished=2, max_folds=3)
    content = archive.export_run(run)
    monkeypatch.setenv("CAPSMODEL_HOME", str(tmp_path / "elsewhere"))
    return run, content


def rezipped(content, name, change):
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        files = {member: source.read(member) for member in source.namelist()}
    files[name] = change(files.get(name))
    with zipfile.ZipFile(changed := io.BytesIO(), "w") as target:
        for member, data in files.items():
            if data is not None:
                target.writestr(member, data)
    return changed


def edit(**changes):
    return lambda content: json.dumps(json.loads(content) | changes)


def test_a_run_arrives_with_its_dataset_and_only_once(exported):
    run, content = exported
    arrived = archive.import_run(io.BytesIO(content))
    assert arrived.model_dump() == run.model_dump()
    assert arrived.folder != run.folder
    np.testing.assert_array_equal(arrived.result(1).scores, run.result(1).scores)
    np.testing.assert_array_equal(arrived.dataset().targets, toy_dataset().targets)
    assert control.state(arrived).status == "interrupted"
    with pytest.raises(CapsError, match="already"):
        archive.import_run(io.BytesIO(content))


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("run.json", lambda _: None, "not an exported run"),
        ("run.json", edit(format=3), "newer format"),
        ("run.json", edit(id="../outside"), "damaged"),
        ("run.json", lambda _: "[" * 100_000, "damaged"),
        ("run.json", edit(graphs=7), "not the one"),
        ("run.json", edit(repeats=2), "damaged"),
        ("run.json", edit(target={"kind": "classes", "names": ["a", "b"], "rare": 7}), "damaged"),
        ("run.json", edit(target={"kind": "numbers", "names": ["class 0", "class 1"]}), "not the one"),
        ("../outside", lambda _: "", "outside its folder"),
        ("dataset.safetensors", lambda _: storage.to_bytes(toy_dataset(seed=1)), "not the one"),
        ("dataset.safetensors", lambda content: content[:-9], "truncated"),
        ("splits.json", lambda content: json.dumps({"folds": json.loads(content)["folds"][::-1]}), "not those"),
        ("fold-1.scores.safetensors", lambda _: None, "Fold 1"),
        ("fold-1.scores.safetensors", lambda _: pack({"scores": np.ones(3), "history": np.ones(0)}), "do not fit"),
        ("fold-1.summary.json", edit(test_score=0.99), "do not fit"),
        ("final.summary.json", lambda _: "{}", "final model"),
        ("fold-1.summary.json", edit(test_accuracy=0.99), "do not fit"),
    ],
)
def test_a_damaged_or_doctored_export_is_refused_and_leaves_nothing(exported, name, change, cause):
    with pytest.raises(CapsError, match=cause):
        archive.import_run(rezipped(exported[1], name, change))
    assert [path.name for path in store.root().parent.rglob("*")] == ["runs"]


def test_files_that_a_run_does_not_have_are_left_out(exported):
    run = archive.import_run(rezipped(exported[1], "plugin.py", lambda _: "raise SystemExit"))
    assert not (run.folder / "plugin.py").exists()


@pytest.mark.parametrize("limit", ["UPLOAD_BYTES", "UNPACKED_BYTES"])
def test_the_limits_of_an_upload_hold(exported, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(CapsError, match="Too large"):
        archive.import_run(io.BytesIO(exported[1]))


def test_an_export_that_was_cut_short_is_refused(exported):
    with pytest.raises(CapsError, match="cut short"):
        archive.import_run(io.BytesIO(exported[1][:-50]))


def test_an_import_that_fails_at_its_last_step_leaves_no_file(exported, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(archive, "replace", refuse)
    with pytest.raises(OSError):
        archive.import_run(io.BytesIO(exported[1]))
    assert not [path for path in store.root().parent.rglob("*") if path.is_file() and path.stat().st_size]
    assert not list(store.root().iterdir())


def test_numbers_with_repeats_on_some_of_the_graphs_arrive_whole(tmp_path, monkeypatch):
    some = [[range(20), range(20, 25), range(25, 30)]]
    run = stage(toy_numbers(), "majority", wrong=[26], folds=some, repeats=2, metric="mae", name="Mine")
    content = archive.export_run(run)
    monkeypatch.setenv("CAPSMODEL_HOME", str(tmp_path / "elsewhere"))
    assert archive.import_run(io.BytesIO(content)).model_dump() == run.model_dump()
