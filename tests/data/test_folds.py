import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from rdkit.SimDivFilters import rdSimDivPickers

from capsmodel.data import builtin, molecules, similarity
from capsmodel.data.schemes import doubts, folds_for, schemes_for, settle
from capsmodel.data.splits import Fold, check_folds, read_splits
from capsmodel.errors import InputError
from tests.support import shared, toy_dataset, toy_labels, toy_numbers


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
    positions, similarities = similarity.nearest(*map(similarity.fingerprints, ([toluene, hexane], [hexane, phenol])))
    assert (positions.tolist(), similarities[1]) == ([1, 0], 1)


def test_a_scheme_that_the_dataset_cannot_have_is_refused():
    assert schemes_for(toy_dataset()) == ("random",)
    with pytest.raises(InputError, match="must be one of random"):
        folds_for(toy_dataset(), 0, "cluster")
    with pytest.raises(InputError, match="at least 10 groups, and there are 2"):
        folds_for(replace(toy_dataset(), groups=("a", "b") * 30), 0, "group")


def test_published_splits_are_read():
    folds = read_splits(shared("datasets", "splits", "ENZYMES.json").read_bytes(), toy_dataset(600))
    assert [len(part) for part in vars(folds[9]).values()] == [486, 54, 60]


@pytest.mark.parametrize(
    ("test", "cause"),
    [([3, 4], "graph 4"), ([2, 3], "overlap"), ([], "no test graphs"), ([3.0], "whole numbers")],
)
def test_faulty_splits_are_refused(test, cause):
    content = json.dumps({"folds": [{"train": [0, 1], "validation": [2], "test": test}]}).encode()
    with pytest.raises(InputError, match=cause):
        read_splits(content, toy_dataset(4))


@pytest.mark.parametrize(
    ("scheme", "released"), [("random", "4bc58f11b639"), ("cluster", "b01c4c5e352f"), ("scaffold", "47f1f8294b5b")]
)
def test_a_seed_names_the_same_folds_for_good_and_from_the_cache(scheme, released, chembl, monkeypatch):
    for _ in range(2):
        indices = np.concatenate([part for fold in folds_for(chembl, 3, scheme) for part in vars(fold).values()])
        assert hashlib.sha256(indices.tobytes()).hexdigest()[:12] == released
        monkeypatch.delattr(similarity, f"{scheme}s", raising=False)


def test_clusters_are_those_of_rdkits_leader_picker(chembl, monkeypatch):
    monkeypatch.setattr(similarity, "CLUSTER_SIMILARITIES", (0.7,))
    monkeypatch.setattr(similarity, "TILE", 50)
    graphs = sorted(chembl.graphs[::2], key=lambda graph: graph.smiles)
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    prints = [morgan.GetFingerprint(Chem.MolFromSmiles(graph.smiles)) for graph in graphs]
    leaders = [prints[k] for k in rdSimDivPickers.LeaderPicker().LazyBitVectorPick(prints, len(prints), 1 - 0.7)]
    expected = [np.argmax(DataStructs.BulkTanimotoSimilarity(own, leaders)) for own in prints]
    assert similarity.clusters(graphs).tolist() == expected


def test_a_large_set_takes_its_leaders_from_a_sample(chembl, monkeypatch):
    monkeypatch.setattr(similarity, "CANDIDATES", 30)
    members = similarity.clusters(chembl.graphs)
    assert len(members) == len(chembl) and 10 < len(set(members)) <= 30


@pytest.mark.parametrize("make", [toy_dataset, toy_labels, toy_numbers])
@pytest.mark.parametrize("count", [2, 3, 9, 25])
def test_any_number_of_folds_tests_each_graph_once_and_validates_on_a_tenth(make, count):
    dataset = make(120)
    folds, strata = folds_for(dataset, 0, count=count), dataset.target.strata(dataset.targets)
    assert len(check_folds(folds, dataset)) == count
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(120))
    assert all(abs(len(fold.validation) - (120 - len(fold.test)) / 10) < 1 for fold in folds)
    assert np.ptp([np.bincount(strata[fold.test], minlength=6) for fold in folds], axis=0).max() <= 1


def test_three_sites_are_three_folds_that_train_on_both_others():
    dataset = replace(toy_dataset(), groups=("a", "b", "c") * 20, fold_scheme="group", fold_count=3)
    sites = np.array(dataset.groups)
    sizes = [(len(set(sites[f.train])), len(f.validation), len(set(sites[f.test]))) for f in folds_for(dataset, 0)]
    assert sizes == [(2, 4, 1)] * 3


def test_five_cluster_folds_validate_on_whole_clusters(chembl):
    clusters = similarity.clusters(chembl.graphs)
    assert not any(set(clusters[f.train]) & set(clusters[f.validation]) for f in folds_for(chembl, 0, "cluster", 5))


def test_a_split_column_is_one_fold_unless_more_are_asked_for():
    dataset = replace(toy_dataset(), split=np.repeat([0, 1, 2], [40, 5, 15]), fold_scheme="split")
    (fold,) = folds_for(dataset, 7)
    assert (fold.validation.tolist(), fold.test.tolist()) == (list(range(40, 45)), list(range(45, 60)))
    (fold,) = folds_for(replace(dataset, split=np.repeat([0, 2], [40, 20])), 7)
    assert (len(fold.train), len(fold.validation), fold.test.tolist()) == (36, 4, list(range(40, 60)))
    assert (settle(dataset, count=5), settle(dataset, "random")) == (("random", 5), ("random", 10))
    with pytest.raises(InputError, match="is one fold"):
        settle(dataset, "split", 5)
    with pytest.raises(InputError, match="from 2 to"):
        settle(toy_dataset(), count=1)


def test_folds_from_python_come_in_any_form_and_are_checked():
    parts = {"train": [1, 0], "validation": [], "test": np.array([3], np.int32)}
    folds = check_folds([parts, parts.values(), Fold(**parts)], toy_dataset(4))
    assert [[part.tolist() for part in vars(fold).values()] for fold in folds] == [[[0, 1], [], [3]]] * 3
    for fold, cause in ((([0, 1], [], [1]), "graph 1 twice"), (([0], [], [-1]), "graph -1"), (([0], [1]), "three")):
        with pytest.raises(InputError, match=f"Fold 1 .*{cause}"):
            check_folds([parts, fold], toy_dataset(4))


def test_a_label_with_one_answer_in_a_fold_is_named():
    dataset = toy_labels()
    assert doubts(dataset, folds_for(dataset, 0, count=3)) == []
    dataset.targets[:, 1] = np.arange(60) == 0
    training, test = doubts(dataset, folds_for(dataset, 0, count=3))
    assert "training graphs of 1 of the 3" in training and "of 2 of the 3" in test and "label 'dense'" in test
