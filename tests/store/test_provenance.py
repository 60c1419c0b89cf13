"""A run is tied to the code that changes its numbers, and to no other text."""

import shutil

import pytest

from capsmodel import registry
from capsmodel.store import provenance

WL = registry.BUILT_IN["wl"]


@pytest.fixture
def package(tmp_path, monkeypatch):
    copy = shutil.copytree(provenance.PACKAGE, tmp_path / "capsmodel", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(provenance, "PACKAGE", copy)
    return copy


def noticed(method, file, edit=lambda text: f"{text}\nCHANGED = 1\n"):
    before = provenance.code_hash(method)
    file.write_text(edit(file.read_text(encoding="utf-8")), encoding="utf-8")
    return provenance.code_hash(method) != before


def test_comments_docstrings_and_layout_are_not_code(package):
    assert not noticed(WL, package / "data/graph.py", lambda text: f"# A remark.\n\n{text}")
    assert not noticed(WL, package / "data/graph.py", lambda text: text.replace('"""\n', ' More."""\n'))
    plain, dressed = "def f(x):\n    return x+1", 'def f(x):\n    "Add."\n    return (x + 1)  # one'
    assert provenance.read_source(plain) == provenance.read_source(dressed)


@pytest.mark.parametrize(
    ("method", "file", "runs_it"),
    [
        ("wl", "data/graph.py", True),
        ("wl", "data/storage.py", True),
        ("wl", "baselines/wl.py", True),
        ("wl", "models/capsgnn/network.py", False),
        ("wl", "cli/train.py", False),
        ("capsgnn", "nn/routing.py", True),
        ("capsgnn", "training/loop.py", True),
        ("capsgnn", "baselines/wl.py", False),
    ],
)
def test_an_edit_counts_for_the_methods_that_import_the_file(package, method, file, runs_it):
    assert noticed(registry.BUILT_IN[method], package / file) == runs_it


def test_an_import_inside_a_function_is_followed(package):
    (package / "data/late.py").write_text("")
    assert noticed(WL, package / "baselines/wl.py", lambda text: f"{text}\ndef f():\n    import capsmodel.data.late")
    assert noticed(WL, package / "data/late.py")
