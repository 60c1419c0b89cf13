from dataclasses import replace

import numpy as np
import pytest

from capsmodel.arrays import pack, unpack
from capsmodel.data import molecules, storage
from capsmodel.data.graph import Graph
from capsmodel.errors import CapsError
from capsmodel.store import datasets
from tests.support import toy_dataset


def test_every_field_survives():
    full = Graph.from_pairs(
        2, [(0, 1)], ["x"], ids=("é", "b"), attributes=np.ones((2, 3)), marked=np.array([True, False])
    )
    graphs = (full, Graph.from_pairs(1, []), molecules.from_smiles("c1ccccc1[O-]", "phenolate"))
    details = {"groups": ("a", "b", "a"), "label_codes": {"0": "C"}, "cleaning": ("desalt",), "fold_scheme": "group"}
    dataset = replace(toy_dataset(3), graphs=graphs, **details)
    loaded = datasets.load(datasets.keep(dataset))
    for before, after in zip(graphs, loaded.graphs, strict=True):
        np.testing.assert_equal(vars(after), vars(before))
    np.testing.assert_equal(vars(loaded) | {"graphs": ()}, vars(dataset) | {"graphs": ()})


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
        (lambda arrays, header: header.update(format=2), "newer version"),
        (lambda arrays, header: arrays.update(edges=arrays["edges"] + 50), "damaged"),
        (lambda arrays, header: arrays.update(targets=arrays["targets"] + 1), "damaged"),
        (lambda arrays, header: arrays.update(labels=arrays["labels"][1:]), "damaged"),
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
