"""What the forests and the SVM share: honest selection, rare classes, and odd datasets."""

from dataclasses import replace

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.baselines.features import restore
from capsmodel.baselines.selection import Selection
from capsmodel.baselines.specs import METHODS
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold, stratified_folds
from capsmodel.evaluation import metrics
from capsmodel.store import catalogue
from capsmodel.training.method import Job
from capsmodel.training.settings import Settings
from capsmodel.training.task import Stopped, Task
from tests.support import toy_dataset

SHALLOW = [method.name for method in METHODS if method.family in ("kernel", "embedding")]


def fit(name, dataset, fold=None, task=None, **overrides):
    method, task = registry.method(name), task or Task()
    settings = method.configure(dataset.statistics, overrides=overrides)
    fold = fold or stratified_folds(dataset.targets, 0)[0]
    return method.fit(Job(dataset, method.prepare(dataset, settings, task), fold, settings, 0, task))


def test_a_rare_class_selects_by_ranking_and_not_by_accuracy():
    dataset = replace(toy_dataset(100), targets=(np.arange(100) < 10).astype(np.int64))
    selection = Selection(Job(dataset, {}, stratified_folds(dataset.targets, 0)[0], Settings(), 0), 2)
    selection.offer(np.tile([0.9, 0.1], (100, 1)), kind="always inactive")
    selection.offer(np.array([[0.4, 0.6], [0.1, 0.9]])[dataset.targets], kind="ranks well")
    assert (selection.fit().chosen, selection.fit().tried) == ({"kind": "ranks well"}, 2)


@pytest.mark.parametrize("name", ["histogram", "wl"])
def test_a_class_that_training_lacks_is_never_predicted(name):
    dataset = toy_dataset(60, classes=3)
    known = np.flatnonzero(dataset.targets != 1)
    scores = fit(name, dataset, Fold(known[:30], known[30:], np.flatnonzero(dataset.targets == 1))).scores
    assert not scores[:, 1].any()
    assert metrics.accuracy(scores[known], dataset.targets[known]) > 0.9


@pytest.mark.parametrize("name", ["histogram", "wl"])
def test_training_graphs_of_one_class_predict_that_class(name):
    fold = Fold(np.arange(1, 30, 2), np.arange(30, 40), np.arange(40, 60))
    assert (fit(name, toy_dataset(), fold).scores.argmax(axis=1) == 1).all()


@pytest.mark.parametrize("name", ["histogram", "fingerprint", *SHALLOW])
def test_a_dataset_without_any_edge_gives_finite_scores(name):
    graphs = tuple(Graph.from_pairs(1 + index % 2, []) for index in range(20))
    assert np.isfinite(fit(name, Dataset("Dots", graphs, np.arange(20) % 2, ("a", "b"), "none")).scores).all()


@pytest.mark.parametrize("name", SHALLOW)
def test_preparing_stops_when_asked(name, monkeypatch):
    monkeypatch.setattr(Task, "should_stop", lambda _: True)
    method, dataset = registry.method(name), toy_dataset(20)
    with pytest.raises(Stopped):
        method.prepare(dataset, method.configure(dataset.statistics), Task())


def test_fingerprints_learn_molecules():
    assay = catalogue.load(catalogue.DEFAULT)
    fold = stratified_folds(assay.targets, 0)[0]
    scores = fit("fingerprint", assay, fold, trees=20).scores
    assert metrics.accuracy(scores[fold.test], assay.targets[fold.test]) > 0.7


def test_fingerprints_of_plain_graphs_see_labels_and_bonds_but_not_node_order():
    chain = Graph.from_pairs(4, [(0, 1), (1, 2), (2, 3)], ["single", "single", "double"], labels=tuple("CCCO"))
    others = replace(chain, labels=tuple("CCCN")), replace(chain, edge_labels=("single",) * 3)
    dataset = Dataset("Chains", (chain, chain.subgraph([2, 0, 3, 1]), *others), np.arange(4) % 2, ("a", "b"), "codes")
    method = registry.method("fingerprint")
    rows = restore(method.prepare(dataset, method.configure(dataset.statistics), Task()))[0].toarray()
    assert (rows == rows[0]).all(axis=1).tolist() == [True, True, False, False]
