"""Runs that an earlier version exported. Never regenerate them to make this pass: users have such runs too."""

import json

import numpy as np
import pytest

import capsmodel
from capsmodel import registry, store
from capsmodel.execution import control
from capsmodel.store import archive
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


def imported(file):
    with (FIXTURES / file).open("rb") as content:
        return archive.import_run(content)


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("format-*/*.zip")), ids=lambda f: f"{f.parent.name}/{f.stem}")
def test_a_frozen_run_opens_with_the_same_predictions(file):
    run = imported(file)
    dataset, train = run.dataset(), run.folds[0].train
    assert control.state(run).status == "finished"
    measured = run.target.metric.measure(run.result(0).scores[train], dataset.targets[train])
    assert run.summary(0).train_score == pytest.approx(measured)
    for fold in run.stored_models() if run.has_weights else ():
        scores = run.result(fold).scores
        assert run.method == "majority" or scores.std(axis=0).min() > 1e-3, "Constant scores would prove nothing."
        tolerance = 1e-5 if run.has_capsules else run.implementation()[0].tolerance
        np.testing.assert_allclose(run.model(fold).answer(dataset.graphs).scores, scores, rtol=1e-5, atol=tolerance)


def test_every_method_has_a_frozen_run_in_the_current_format():
    frozen = {file.stem for file in FIXTURES.glob(f"format-{store.FORMAT}/*.zip")}
    for method in registry.BUILT_IN.values():
        presets = list(method.presets)[: None if method.has_capsules else 1]
        assert frozen >= {f"{method.name}-{preset}" for preset in presets}


def test_numbers_keep_their_bounds_gaps_split_and_design():
    run = imported("format-2/numbers-capsgnn.zip")
    target, dataset = run.target, run.dataset()
    assert (run.name, run.metric, run.scheme, run.repeats, run.has_final) == ("Numbers", "mae", "split", 2, True)
    assert (target.kind, target.names, target.lowest_first) == ("numbers", ("length", "mass"), True)
    assert target.truths(dataset.targets[:5], 0) == ["1", "2", "3", "4", ">4"]
    assert target.truths(dataset.targets[5:8], 1) == ["74", "", "102"]
    assert run.folds[1].test.tolist() == np.flatnonzero(dataset.split == 2).tolist() == [1, 7, 13, 16, 22, 28]


def test_labels_keep_their_gaps():
    run = imported("format-2/labels-capsgnn.zip")
    assert (run.target.names, run.class_counts, run.metric) == (("aromatic", "amine"), (30, 24), "roc-auc")


def test_edges_keep_their_weights_and_direction():
    dataset = imported("format-2/edges-capsgnn.zip").dataset()
    facts, (back, forth, *_) = dataset.statistics, dataset.graphs
    assert (facts.weighted, facts.directed, facts.named_nodes, dataset.recipe.directed) == (True, True, 6, True)
    assert min(graph.weights.min() for graph in dataset.graphs) < 0
    assert not np.array_equal(back.arcs, forth.arcs)


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("format-*/*.model")), ids=lambda file: file.stem)
def test_a_saved_estimator_says_the_same_of_new_molecules(file):
    said = json.loads(file.with_suffix(".json").read_text())
    expected = [list(values.values()) for values in said.values()]
    np.testing.assert_allclose(capsmodel.load_model(file).predict(list(said)), expected, rtol=1e-4)
