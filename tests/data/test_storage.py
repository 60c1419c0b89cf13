import copy
import mmap
import weakref
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from capsmodel.arrays import pack, unpack
from capsmodel.data import builtin, columns, molecules, storage
from capsmodel.data.graph import Graph
from capsmodel.data.recipe import Recipe
from capsmodel.errors import CapsError
from capsmodel.store import datasets
from tests.support import ROOT, toy_dataset, toy_labels, toy_numbers


@pytest.mark.parametrize("make", [toy_dataset, toy_labels, toy_numbers])
def test_every_field_survives(make):
    edges = {"weights": [-0.5], "edge_attributes": [[1, 2]], "directed": True}
    full = Graph.from_pairs(
        2, [(0, 1)], ["x"], ids=("é", "b"), attributes=np.ones((2, 3)), marked=np.array([True, False]), **edges
    )
    graphs = (full, Graph.from_pairs(1, []), molecules.from_smiles("C[C@H](N)C(=O)[O-]", "alanine"))
    details = {"groups": ("a", "b", "a"), "label_codes": {"0": "C"}, "fold_scheme": "split", "fold_count": 2}
    recipe = Recipe("kind", ("x",), ("desalt",), "w", "bond", ("a", "b"), True, 0.25, 0.5)
    dataset = replace(make(3), graphs=graphs, recipe=recipe, split=np.arange(3), **details)
    loaded = datasets.load(datasets.keep(dataset))
    for before, after in zip(graphs, loaded.graphs, strict=True):
        np.testing.assert_equal(vars(after), vars(before))
    for field in dataset.__dataclass_fields__.keys() - {"graphs"}:
        np.testing.assert_equal(getattr(loaded, field), getattr(dataset, field))
    assert unpack(storage.to_bytes(dataset), "")[1]["format"] == 2


def test_the_hash_follows_the_content():
    dataset = toy_dataset()
    assert (
        storage.digest(toy_dataset())
        == datasets.keep(dataset)
        != storage.digest(replace(dataset, targets=1 - dataset.targets))
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda arrays, header: header.update(format=3), "newer version"),
        (lambda arrays, header: arrays.update(edges=arrays["edges"] + 50), "damaged"),
        (lambda arrays, header: arrays.update(targets=arrays["targets"] + 1), "damaged"),
        (lambda arrays, header: arrays.update(labels=arrays["labels"][1:]), "damaged"),
        (lambda arrays, header: arrays.update(split=arrays["targets"] + 2), "damaged"),
        (
            lambda arrays, header: arrays.update(weights=arrays["edges"], **{"has weights": arrays["has labels"]}),
            "damaged",
        ),
        (lambda arrays, header: header["dataset"].update(recipe={"strongest": "x"}), "damaged"),
        (lambda arrays, header: header["dataset"].update(wanted="x"), "damaged"),
        (lambda arrays, header: header.pop("names"), "damaged"),
    ],
)
def test_foreign_bytes_are_checked(change, cause):
    arrays, header = unpack(storage.to_bytes(toy_dataset()), "")
    change(arrays, header)
    with pytest.raises(CapsError, match=cause):
        storage.from_bytes(pack(arrays, header))


def test_a_damaged_copy_is_noticed_and_repaired():
    file = datasets.path(content_hash := datasets.keep(toy_dataset()))
    file.write_bytes(file.read_bytes().replace(b"toy 1", b"joy 1"))
    with pytest.raises(CapsError, match="damaged"):
        datasets.load(content_hash)
    assert len(datasets.load(datasets.keep(toy_dataset()))) == 60


def test_what_format_1_holds_keeps_its_bytes_and_so_its_runs():
    content = zipfile.Path(ROOT / "tests/fixtures/format-1/wl-tuned.zip", "dataset.safetensors").read_bytes()
    assert datasets.path(datasets.keep(storage.from_bytes(content))).read_bytes() == content
    released = ["cfc2667477d7989abe7032e108ee87e0", "6999c456e6c451a43c57c0749d3e69e7"]
    assert [storage.digest(builtin.chembl()), storage.digest(builtin.motifs())] == released


def test_a_stored_dataset_is_mapped_and_makes_its_graphs_on_demand(monkeypatch):
    monkeypatch.setattr(columns, "KEPT", 2)
    toy = toy_dataset()
    graphs = datasets.load(content_hash := datasets.keep(toy)).graphs
    assert graphs[-1] is graphs[np.int64(59)]
    made = [weakref.ref(graph) for graph in graphs]
    assert sum(graph() is not None for graph in made) == 2
    assert [graph.name for graph in copy.deepcopy(graphs)[5::20]] == [g.name for g in toy.graphs[5::20]]
    owner = graphs[0].edges
    while isinstance(owner, np.ndarray):
        owner = owner.base
    assert isinstance(owner.obj, mmap.mmap)
    graphs[0].edges[:] = 0
    assert datasets.path(content_hash).read_bytes() == storage.to_bytes(toy)


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999])
def test_a_file_that_is_cut_short_is_damaged(share, tmp_path):
    content = storage.to_bytes(toy_dataset())
    (file := tmp_path / "cut").write_bytes(content[: int(share * len(content))])
    with pytest.raises(CapsError, match="damaged"):
        storage.from_file(file)
