import json
from dataclasses import replace

import numpy as np
import pytest

from capsmodel.data import builtin, molecules, similarity
from capsmodel.data.schemes import folds_for, schemes_for
from capsmodel.data.splits import read_splits
from capsmodel.errors import InputError
from tests.support import shared, toy_dataset


@pytest.fixture(scope="module")
def chembl():
    dataset = builtin.chembl()
    return replace(dataset, groups=tuple(str(index % 47) for index in range(len(dataset))))


@pytest.mark.parametrize("scheme", ["random", "cluster", "scaffold", "group"])
def test_folds_are_even_and_never_divide_a_group(scheme, chembl):
    grouping = {"cluster": similarity.clusters, "scaffold": similarity.scaffolds, "group": lambda _: chembl.groups}
    groups = np.array(grouping.get(scheme, lambda graphs: range(len(graphs)))(chembl.graphs))
    folds = folds_for(chembl, 0, scheme)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(chembl)))
    for fold in folds:
        parts = [set(groups[part]) for part in vars(fold).values()]
        assert sum(map(len, parts)) == len(set().union(*parts)) == len(set(groups))
        assert 80 < len(fold.test) < 120
        assert chembl.targets[fold.test].mean() == pytest.approx(0.48, abs=0.08)


def test_cluster_folds_keep_near_twins_apart(chembl):
    random, cluster = (similarity.held_out(chembl.graphs, folds_for(chembl, 0, s)[:4]) for s in ("random", "cluster"))
    assert np.median(cluster) < np.median(random) - 0.02


def test_analogues_share_a_scaffold_and_are_nearest():
    toluene, phenol, hexane = graphs = [molecules.from_smiles(s) for s in ("Cc1ccccc1", "Oc1ccccc1", "CCCCCC")]
    assert similarity.scaffolds(graphs).tolist() == ["c1ccccc1", "c1ccccc1", "CCCCCC"]
    positions, similarities = similarity.nearest([toluene, hexane], [hexane, phenol])
    assert (positions.tolist(), similarities[1]) == ([1, 0], 1)


def test_a_scheme_that_the_dataset_cannot_have_is_refused():
    assert schemes_for(toy_dataset()) == ("random",)
    with pytest.raises(InputError, match="must be one of random"):
        folds_for(toy_dataset(), 0, "cluster")
    with pytest.raises(InputError, match="at least ten groups"):
        folds_for(replace(toy_dataset(), groups=("a", "b") * 30), 0, "group")


def test_published_splits_are_read():
    folds = read_splits(shared("datasets", "splits", "ENZYMES.json").read_bytes(), toy_dataset(600))
    assert [len(part) for part in vars(folds[9]).values()] == [486, 54, 60]


@pytest.mark.parametrize(
    ("test", "cause"),
    [([3, 4], "graph 4"), ([2, 3], "overlap"), ([], "none of them empty"), ([3.0], "whole numbers")],
)
def test_faulty_splits_are_refused(test, cause):
    content = json.dumps({"folds": [{"train": [0, 1], "validation": [2], "test": test}]}).encode()
    with pytest.raises(InputError, match=cause):
        read_splits(content, toy_dataset(4))
