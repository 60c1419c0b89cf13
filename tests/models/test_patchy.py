import json
from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pytest
import torch
from scipy.spatial.distance import pdist

from capsmodel import registry
from capsmodel.data.dataset import Statistics
from capsmodel.data.graph import Graph
from capsmodel.data.splits import stratified_folds
from capsmodel.errors import InputError
from capsmodel.models.patchy import sketch
from capsmodel.training.method import Job, Weights
from capsmodel.training.task import Task
from tests.support import random_graph, toy_dataset

PRESETS = ["tuned", "paper"]
SMALL = {"filters": 12, "epochs": 10, "batch_size": 16, "learning_rate": 0.01}
DD = Statistics(1178, (691, 487), 334_925, 843_046, 5748, 82, 0, False)
COLLAB = Statistics(5000, (2600, 775, 1625), 372_474, 12_286_079, 492, 0, 0, False)


@cache
def dataset_of(kind):
    dataset, random = toy_dataset(classes=2 if kind == "labelled" else 3), np.random.default_rng(0)
    changes = {
        "labelled": lambda graph: graph,
        "unlabelled": lambda graph: replace(graph, labels=None),
        "attributed": lambda graph: replace(graph, attributes=random.normal(size=(graph.num_nodes, 2)).astype("f")),
    }
    return replace(dataset, graphs=tuple(map(changes[kind], dataset.graphs)))


@cache
def fitted(preset, kind="labelled", name="patchycaps", **overrides):
    method, dataset = registry.method(name), dataset_of(kind)
    settings = method.configure(dataset.statistics, preset, SMALL | overrides)
    prepared = method.prepare(dataset, settings, Task())
    fit = method.fit(Job(dataset, prepared, stratified_folds(dataset.targets, 0)[0], settings, seed=0))
    return fit, method.load(Weights(fit.weights.tensors, json.loads(json.dumps(fit.weights.vocabulary))), settings)


def awkward_graphs():
    random = np.random.default_rng(1)
    return [
        Graph.from_pairs(1, [], labels=("C",)),
        Graph.from_pairs(4, [], labels=("C", "N", "", "O")),
        Graph.from_pairs(5, [(0, 1), (2, 3)], labels=("Xe", "C", "Xe", "Kr", "N")),
        random_graph(random, 8, labels=""),
        random_graph(random, 70),
    ]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", ["patchycaps", "patchy-cnn"])
@pytest.mark.parametrize("kind", ["labelled", "unlabelled"])
def test_it_learns_from_labels_or_from_degrees(name, preset, kind):
    fit, _ = fitted(preset, kind, name)
    assert (fit.scores.argmax(axis=1) == dataset_of(kind).targets).mean() > 0.9


@pytest.mark.parametrize("preset", PRESETS)
def test_a_loaded_model_gives_the_fits_scores_and_layers_whatever_else_is_in_the_batch(preset):
    (fit, model), chosen = fitted(preset), [7, 3]
    again = model.capsules([*(dataset_of("labelled").graphs[index] for index in chosen), *awkward_graphs()])
    np.testing.assert_allclose(again.lengths[:2], fit.scores[chosen], atol=1e-5)
    assert [layer.role for layer in fit.layers] == ["voting", "class", "view", "view"]
    for stored, new in zip(fit.layers, again.layers, strict=True):
        np.testing.assert_allclose(new.values[:2], stored.values[chosen], atol=1e-5)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("ordering", ["betweenness", "canonical"])
@pytest.mark.parametrize("shape", [nx.cycle_graph(14), nx.petersen_graph(), nx.gnm_random_graph(60, 70, seed=0)])
def test_node_order_changes_neither_the_tensor_nor_the_prediction(preset, ordering, shape):
    (_, model), random = fitted(preset, "attributed", ordering=ordering, epochs=1), np.random.default_rng(0)
    labels = tuple(random.choice(["C", "C", "C", "N"], len(shape)).tolist())
    attributes = random.normal(size=(len(shape), 2)).astype(np.float32)
    graph = Graph.from_pairs(len(shape), list(shape.edges), labels=labels, attributes=attributes)
    shuffled = [graph.subgraph(random.permutation(graph.num_nodes)) for _ in range(6)]
    tensors, lengths = model.collator(shuffled)(np.arange(6)).tensor, model.capsules(shuffled).lengths
    assert (tensors == tensors[0]).all()
    assert np.ptp(lengths, axis=0).max() < 1e-5


def test_what_the_model_does_not_read_does_not_sway_it():
    (_, model), random = fitted("paper", "unlabelled", ordering="canonical", epochs=1), np.random.default_rng(0)
    graph = random_graph(random, 15, attributes=random.normal(size=(15, 2)).astype(np.float32))
    lengths = model.capsules([graph, replace(graph, labels=None, attributes=None)]).lengths
    np.testing.assert_allclose(lengths[0], lengths[1], atol=1e-6)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("silenced", [(), (0, 2)])
def test_contributions_and_the_remainder_add_up_to_the_lengths(preset, silenced):
    _, model = fitted(preset, "attributed", coverage=2.1, patch_size=12, epochs=2)
    for graph in awkward_graphs():
        trace = model.trace(graph, silenced)
        np.testing.assert_allclose(trace.contributions.sum(axis=0) + trace.remainder, trace.lengths, atol=1e-5)
        np.testing.assert_allclose(trace.voting_contributions.sum(axis=0), trace.lengths, atol=1e-5)
        np.testing.assert_allclose(trace.lengths, model.capsules([graph], silenced).lengths[0], atol=1e-6)
        np.testing.assert_allclose(trace.measure.values.sum(axis=0), 1, atol=1e-5)
        np.testing.assert_allclose([each.to_classes.sum(axis=1) for each in trace.rounds], 1, atol=1e-5)
        assert not trace.voting_contributions[list(silenced)].any()
        assert trace.remainder.any() == (preset == "paper" and graph.num_nodes < 10)


@pytest.mark.parametrize("preset", PRESETS)
def test_unseen_nodes_have_no_weight_and_no_effect(preset):
    _, model = fitted(preset)
    graph = Graph.from_pairs(61, [(node, node + 1) for node in range(60)], labels=tuple("C" * 60 + "O"))
    trace = model.trace(graph)
    assert set(np.flatnonzero(trace.seen)) == set(trace.patches.ravel())
    assert trace.patches[0, 0] == 30 and not trace.seen[60]
    assert not trace.contributions[~trace.seen].any() and not trace.measure.values[~trace.seen].any()
    assert not trace.measure.is_attention
    np.testing.assert_allclose(model.trace(replace(graph, labels=tuple("C" * 60 + "N"))).lengths, trace.lengths)


def test_the_papers_layers_are_the_two_convolutions_of_the_one_hot_tensor():
    _, model = fitted("paper", "attributed", coverage=2.1, patch_size=12, epochs=2)
    network, batch = model.network, model.collator(awkward_graphs())(np.arange(5))
    image = torch.nn.functional.one_hot(batch.tensor + 1, network.labels + 1)[..., 1:].permute(0, 3, 1, 2).float()
    first, second, convolve = network.convolution, network.primary[1], torch.nn.functional.conv2d
    hidden = convolve(image, first.weight.permute(3, 2, 0, 1), first.bias).relu()
    maps = convolve(hidden, second.weight.view(256, 2, 2, -1).permute(0, 3, 1, 2), second.bias, stride=2)
    capsules = maps.permute(0, 2, 3, 1).reshape(-1, 32, 8)
    length = capsules.norm(dim=-1, keepdim=True)
    torch.testing.assert_close(network(batch).primary, capsules * length / (1 + length**2))


def test_the_decoder_learns_each_class_s_labels():
    fit, model = fitted("tuned", epochs=40, reconstruction_weight=10)
    for target, favourite in enumerate("NO"):
        decoded = model.reconstruct(fit.layers[1].values[target, target], target)
        assert decoded.names[decoded.values.argmax()] == favourite
    assert fitted("tuned", epochs=1, reconstruction_weight=0)[1].reconstruct(np.zeros(16), 0) is None


@pytest.mark.parametrize(("length", "error"), [(100, 1e-5), (5000, 0.07)])
def test_a_shortened_view_keeps_distances(length, error):
    rows = np.random.default_rng(0).random((40, length)).astype(np.float32)
    shortened = sketch.shorten(rows)
    assert shortened.shape == (40, min(length, 128))
    assert np.abs(pdist(shortened) / pdist(rows) - 1).mean() < error


@pytest.mark.parametrize("statistics", [DD, COLLAB])
def test_the_papers_network_is_refused_where_it_is_too_heavy(statistics):
    method = registry.method("patchycaps")
    with pytest.raises(InputError, match=r"too heavy.*tuned"):
        method.cost(statistics, method.configure(statistics, "paper"))
    assert method.cost(statistics, method.configure(statistics, "tuned")).warning is None
