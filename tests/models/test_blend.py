"""What the blend promises beyond the contract of every method."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.baselines import costs
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold
from capsmodel.data.targets import Numbers
from capsmodel.errors import CapsError
from capsmodel.models.blend.implementation import network_share
from tests.baselines.fitting import fit, job_for, split
from tests.support import toy_dataset, toy_labels, toy_numbers

BLEND = registry.method("blend")
TOYS = {"classes": toy_dataset(classes=3), "labels": toy_labels(), "numbers": toy_numbers()}
SHUFFLED = Fold(*np.split(np.random.default_rng(0).permutation(60), [36, 48]))


def trained(dataset, fold=SHUFFLED, **overrides):
    job = job_for("blend", dataset, fold, epochs=1, **overrides)
    found = BLEND.fit(job)
    return found, BLEND.load(found.weights, job.settings)


@cache
def toy(kind):
    return trained(TOYS[kind], kernel_depth=3, kernel_pairs=0.4)


def test_the_share_is_the_best_one_on_many_graphs_and_nearer_a_half_on_few():
    random, target = np.random.default_rng(0), Numbers(("y",))
    truth = random.normal(size=(5000, 1))
    network, kernel = truth + random.normal(size=truth.shape), truth + 2 * random.normal(size=truth.shape)

    def share(rows):
        return network_share(target, network[rows], kernel[rows], Numbers.between(truth[rows]))

    assert share(slice(None)) == pytest.approx(4 / (1 + 4), abs=0.02)
    assert 0.5 < np.mean([share(slice(start, start + 5)) for start in range(0, 500, 5)]) < 0.75


def test_its_parts_are_capsgnn_and_minmax_as_they_train_alone():
    (found, model), dataset = toy("numbers"), TOYS["numbers"]
    network = fit("capsgnn", dataset, SHUFFLED, epochs=1).scores
    kernel = fit("minmax", dataset, replace(SHUFFLED, validation=np.arange(0)), depth=3, pairs=0.4).scores
    assert found.chosen["network share"] == model.share < 0.5  # one epoch teaches the network little
    np.testing.assert_allclose(found.scores, model.share * network + (1 - model.share) * kernel, rtol=1e-5)


def test_contributions_of_many_graphs_at_once_are_those_of_each_alone():
    (_, model), graphs = toy("numbers"), list(TOYS["numbers"].graphs[:5])
    for together, graph in zip(model.contributions_at_once(graphs), graphs, strict=True):
        np.testing.assert_allclose(together, model.trace(graph).contributions, atol=1e-5)


def test_without_validation_graphs_the_share_comes_from_a_trial_on_the_training_graphs():
    _, model = trained(TOYS["numbers"], Fold(np.arange(60), np.arange(0), np.arange(0)))
    assert model.share < 0.4
    assert len(model.kernel.graphs) == 60


@pytest.mark.parametrize("kind", TOYS)
def test_the_kernels_score_splits_over_nodes_and_over_training_graphs(kind):
    kernel = toy(kind)[1].kernel
    odd = [Graph.from_pairs(1, [], labels=("Xe",)), Graph.from_pairs(4, [(0, 1)])]
    graphs = [*TOYS[kind].graphs[:5], *odd]
    for graph, scores in zip(graphs, kernel.scores(graphs), strict=True):
        parts = kernel.split(graph)
        np.testing.assert_allclose(parts.contributions.sum(axis=0) + parts.remainder, scores)
        np.testing.assert_allclose(parts.precedents.parts.sum(axis=0) + parts.remainder, scores)


def test_precedents_name_graphs_of_the_dataset_also_above_the_kernels_size_limit(monkeypatch):
    monkeypatch.setattr(costs, "EXACT_GRAPHS", 20)
    monkeypatch.setattr(costs, "LANDMARKS", 10)
    for (found, model), kept in ((trained(TOYS["numbers"]), 10), (trained(TOYS["numbers"], split(30)), 18)):
        index = model.kernel.graphs[3]
        trace = model.trace(TOYS["numbers"].graphs[index])
        assert len(trace.precedents.graphs) == kept
        assert trace.precedents.graphs[trace.precedents.similarities == 1].tolist() == [index]
        np.testing.assert_allclose(trace.lengths, found.scores[index], rtol=1e-4)


def test_the_kernels_contributions_follow_the_nodes_when_they_are_renumbered():
    kernel, graph = toy("classes")[1].kernel, TOYS["classes"].graphs[SHUFFLED.test[0]]
    order = np.random.default_rng(0).permutation(graph.num_nodes)
    moved = kernel.split(graph.subgraph(order)).contributions
    np.testing.assert_allclose(moved, kernel.split(graph).contributions[order], atol=1e-12)


def test_the_kernels_evidence_lies_around_the_node_that_decides():
    def chain(place, label):
        labels = tuple(label if node == place else "C" for node in range(15))
        return Graph.from_pairs(15, [(node, node + 1) for node in range(14)], labels=labels)

    graphs = tuple(chain(index // 2 % 15, "NO"[index % 2]) for index in range(60))
    _, model = trained(replace(toy_dataset(), graphs=graphs), kernel_depth=2)
    for place in (4, 10):
        for_oxygen = model.kernel.split(chain(place, "O")).contributions[:, 1]
        assert for_oxygen.argmax() == place


def test_a_damaged_share_is_refused():
    weights, settings = toy("classes")[0].weights, toy("classes")[1].network.network.settings
    with pytest.raises(CapsError, match="network share"):
        BLEND.load(replace(weights, vocabulary={**weights.vocabulary, "network share": 7}), settings)
