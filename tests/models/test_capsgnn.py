from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks import edges
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold, stratified_folds
from capsmodel.errors import InputError
from capsmodel.models.capsgnn.network import CapsGNN, Parts
from capsmodel.models.capsgnn.scalar import ScalarTwin
from capsmodel.models.capsgnn.specs import CAPSGNN, variant
from capsmodel.nn import ops
from capsmodel.nn.attention import Attention
from capsmodel.nn.ops import dispatch
from capsmodel.nn.routing import Routing
from capsmodel.training.heads import Head
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.method import Job
from capsmodel.training.structure import structure_of
from capsmodel.training.task import Task
from tests.support import random_graph, toy_dataset

DATASET = toy_dataset(classes=3)
ODD = {"layers": 3, "channels": 1, "node_width": 5, "graph_capsules": 11, "graph_width": 3, "hidden": 27}
VARIANTS = [
    ("paper", {}),
    ("tuned", {}),
    ("paper", ODD | {"coordinates": True, "rounds": 4}),
    ("tuned", ODD | {"graph_capsules": 19, "node_width": 12, "smoothing": 2}),
    ("paper", {"attention": False, "routing": False, "reconstruction": False, "same_input": True}),
    ("tuned", {"coordinates": True, "layers": 1, "graph_capsules": 1}),
]
AWKWARD = [
    Graph.from_pairs(1, [], labels=("C",)),
    Graph.from_pairs(4, [], labels=("C", "N", "O", "C")),
    Graph.from_pairs(5, [(0, 1), (2, 3)], labels=("C", "Xe", "", "N", "C")),
    Graph.from_pairs(60, [(0, node) for node in range(1, 60)]),
]
RANDOM = [random_graph(np.random.default_rng(size), size) for size in (3, 9, 17, 150)]


def build(preset, overrides, graphs, classes=3):
    settings = CAPSGNN.configure(DATASET.statistics, preset, {"dropout": 0, **overrides})
    inputs = Inputs(graphs, Vocabulary.fit(graphs), structure_of(graphs) if settings.structure else None)
    torch.manual_seed(0)
    network = CapsGNN(inputs.columns, classes, settings, Parts(), Head())
    batch = inputs.batch(np.arange(len(graphs)))
    network.calibrate(batch)
    return network, batch


def fitted(method, preset, overrides):
    settings = method.configure(DATASET.statistics, preset, {"epochs": 3, **overrides})
    fold = stratified_folds(DATASET.targets, 0)[0]
    fit = method.fit(Job(DATASET, method.prepare(DATASET, settings, Task()), fold, settings, seed=1))
    return fit, method.load(fit.weights, settings)


@pytest.fixture(scope="module", params=VARIANTS, ids=str)
def model(request):
    return fitted(CAPSGNN, *request.param)[1]


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("engine", ["auto", "tensors"])
@pytest.mark.parametrize(("preset", "overrides"), VARIANTS, ids=str)
def test_engines_equal_the_vote_building_oracle_in_values_and_gradients(preset, overrides, engine, training):
    graphs = RANDOM + AWKWARD
    network, batch = build(preset, overrides, graphs)
    oracle, _ = build(preset, overrides, graphs)
    oracle.load_state_dict(network.state_dict())
    results = []
    for each, given, name in ((network, batch, engine), (oracle.double(), replace(batch, x=batch.x.double()), "votes")):
        with ops.engine(name):
            losses, lengths = each.train(training).losses(given, torch.arange(len(graphs)) % 3)
        losses.sum().backward()
        gradients = {f"{name} gradient": parameter.grad for name, parameter in each.named_parameters()}
        results.append({"losses": losses, "lengths": lengths, **gradients, **dict(each.named_buffers())})
    for name, expected in results[1].items():
        tolerance = 1e-6 + 2e-4 * expected.abs().max().item()
        torch.testing.assert_close(results[0][name], expected, check_dtype=False, rtol=0, atol=tolerance, msg=name)


def test_smoothing_averages_each_node_with_its_neighbours():
    path = [Graph.from_pairs(3, [(0, 1), (1, 2)], labels=("C", "N", "O"))]
    rough, smooth = (
        network(batch).node_capsules for network, batch in (build("paper", {"smoothing": n}, path) for n in (0, 1))
    )
    torch.testing.assert_close(smooth, torch.stack([rough[:2].mean(0), rough.mean(0), rough[1:].mean(0)]))


def test_the_tuned_preset_smooths_only_where_hydrogens_are_nodes():
    datasets = (replace(DATASET, node_kind=kind) for kind in ("heavy atoms", "all atoms"))
    assert [CAPSGNN.configure(dataset.statistics, "tuned").smoothing for dataset in datasets] == [0, 2]


def test_a_torch_geometric_batch_gives_the_same_capsules():
    from torch_geometric.data import Batch

    network, batch = build("paper", {}, RANDOM)
    inputs = Inputs(RANDOM, Vocabulary.fit(RANDOM))
    theirs = Batch.from_data_list([inputs.batch(np.array([index])).to_pyg() for index in range(len(RANDOM))])
    torch.testing.assert_close(network(theirs).class_capsules, network(batch).class_capsules)


@pytest.mark.parametrize("preset", ["paper", "tuned"])
@pytest.mark.parametrize(
    ("layers", "parents", "width", "classes"), [(1, 2, 2, 2), (5, 16, 8, 2), (5, 16, 8, 11), (10, 64, 32, 6)]
)
def test_capsules_start_at_a_useful_length_whatever_their_number_and_width(preset, layers, parents, width, classes):
    shape = {"layers": layers, "graph_capsules": parents, "node_width": width, "graph_width": width}
    network, batch = build(preset, shape, DATASET.graphs, classes)
    found = network(batch)
    assert 0.3 < found.graph_capsules.norm(dim=-1).mean() < 0.7
    assert 0.3 < found.class_capsules.norm(dim=-1).mean() < 0.7


def test_node_order_changes_nothing(model):
    graph, order = RANDOM[2], np.random.default_rng(0).permutation(RANDOM[2].num_nodes)
    original, shuffled = model.trace(graph), model.trace(graph.subgraph(order))
    np.testing.assert_allclose(shuffled.lengths, original.lengths, atol=1e-5)
    np.testing.assert_allclose(shuffled.measure.values, original.measure.values[order], atol=1e-5)
    np.testing.assert_allclose(shuffled.contributions, original.contributions[order], atol=1e-5)


def test_other_graphs_in_the_batch_change_nothing(model):
    together = model.capsules(RANDOM + AWKWARD).lengths
    alone = np.concatenate([model.capsules([graph]).lengths for graph in RANDOM + AWKWARD])
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together, alone, atol=1e-5)


def test_contributions_of_many_graphs_at_once_are_those_of_each_alone(model):
    for together, graph in zip(model.contributions_at_once(RANDOM + AWKWARD), RANDOM + AWKWARD, strict=True):
        np.testing.assert_allclose(together, model.trace(graph).contributions, atol=1e-5)


@pytest.mark.parametrize("silenced", [(), (0,)])
def test_contributions_add_up_to_the_capsule_lengths(model, silenced):
    for graph in RANDOM + AWKWARD:
        trace = model.trace(graph, silenced)
        np.testing.assert_allclose(trace.contributions.sum(axis=0), trace.lengths, atol=1e-4)
        np.testing.assert_allclose(trace.voting_contributions.sum(axis=0), trace.lengths, atol=1e-4)
        np.testing.assert_allclose(trace.measure.values.sum(axis=0), 1, atol=1e-5)
        np.testing.assert_allclose(trace.rounds[-1].to_voting.sum(axis=1), 1, atol=1e-5)
        assert not trace.voting_contributions[list(silenced)].any()


def test_without_routing_and_attention_couplings_and_weights_are_uniform():
    trace = fitted(CAPSGNN, "paper", {"attention": False, "routing": False})[1].trace(RANDOM[1])
    np.testing.assert_allclose(trace.measure.values, 1 / 9)
    np.testing.assert_allclose(trace.rounds[-1].to_classes, 1 / 3)


def test_coordinates_append_the_last_channels_projection_to_every_vote():
    routing, children = Routing(3, 4, 5, 6, position_width=2), torch.randn(7, 3, 5)
    votes = torch.einsum("ncd,cpde->ncpe", routing.voters(children), routing.matrices())
    torch.testing.assert_close(votes[:, 1, 2, :6], children[:, 1] @ routing.weight[1, 2])
    torch.testing.assert_close(votes[:, 1, 2, 6:], children[:, -1] @ routing.position[0, 2])


def test_coordinates_need_a_second_channel():
    with pytest.raises(InputError, match="coordinates"):
        CAPSGNN.configure(DATASET.statistics, "paper", {"coordinates": True, "layers": 1, "channels": 1})


def test_the_scalar_twin_has_the_same_parameter_count():
    capsules, _ = build("paper", {"reconstruction": False}, DATASET.graphs)
    twin = ScalarTwin(capsules.columns, 3, capsules.settings)
    counts = [sum(parameter.numel() for parameter in each.parameters()) for each in (capsules, twin)]
    assert counts[1] == pytest.approx(counts[0], rel=0.01)


def test_replaced_parts_are_used_and_still_explained_exactly():
    class ByDegree(Attention):
        def logits(self, capsules, batch):
            return (batch.degrees + 1.0).log()[:, None].expand(capsules.shape[:2])

    class ToTheLongestVote(Routing):
        def couple(self, votes, ptr):
            return [torch.nn.functional.one_hot(votes.norm(dim=-1).argmax(dim=-1), votes.shape[2]).float()]

    graph = RANDOM[2]
    trace = fitted(variant("mine", attention=ByDegree, routing=ToTheLongestVote), "tuned", {})[1].trace(graph)
    np.testing.assert_allclose(trace.measure.values[:, 0], (graph.degrees + 1) / (graph.degrees + 1).sum(), atol=1e-6)
    assert set(trace.rounds[0].to_classes.ravel()) == {0, 1}
    np.testing.assert_allclose(trace.contributions.sum(axis=0), trace.lengths, atol=1e-4)


@pytest.mark.parametrize("preset", ["paper", "tuned"])
def test_assigned_weights_are_the_ones_computed_with_and_trained(preset):
    (network, batch), (donor, _) = (build(preset, {}, RANDOM) for _ in range(2))
    donor.load_state_dict({name: value * 0.9 for name, value in donor.state_dict().items()})
    network.load_state_dict({name: value.clone() for name, value in donor.state_dict().items()}, assign=True)
    own, expected = (each.losses(batch, torch.arange(4) % 3)[0] for each in (network, donor))
    torch.testing.assert_close(own, expected)
    own.sum().backward()
    assert all(parameter.grad is not None for parameter in network.parameters())


@pytest.mark.parametrize("engine", ["auto", "tensors", "votes"])
def test_the_engine_setting_decides_whether_kernels_run(engine, monkeypatch):
    calls, apply = [], dispatch._Step.apply
    monkeypatch.setattr(dispatch._Step, "apply", lambda *arguments: calls.append(1) or apply(*arguments))
    fitted(CAPSGNN, "tuned", {"engine": engine, "epochs": 1})[1].trace(RANDOM[0])
    assert bool(calls) == (engine == "auto")


def test_parts_that_spell_out_their_constructors_are_built():
    class Wider(Attention):
        def __init__(self, channels, width, hidden, engine):
            super().__init__(channels, width, 2 * hidden, engine)

    class Longer(Routing):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.rounds = 5

    model = fitted(variant("mine", attention=Wider, routing=Longer), "tuned", {"coordinates": True, "epochs": 1})[1]
    assert len(model.trace(RANDOM[0]).rounds) == 5 and model.network.attention.first.out_features == 6


@pytest.mark.parametrize(
    "dataset", [edges.trees(5, size=100), edges.connections(5, shift=5)], ids=["direction", "weights"]
)
def test_tuned_tells_classes_apart_by_their_edges_alone_and_paper_cannot(dataset):
    fold = Fold(np.arange(40, len(dataset)), np.arange(0), np.arange(40))
    for preset, epochs in ("tuned", 25), ("paper", 2):
        settings = CAPSGNN.configure(dataset.statistics, preset, {"epochs": epochs})
        fit = CAPSGNN.fit(Job(dataset, CAPSGNN.prepare(dataset, settings, Task()), fold, settings, seed=0))
        if preset == "tuned":
            assert (fit.scores.argmax(axis=1) == dataset.targets)[fold.test].mean() >= 0.9
            graph, model = dataset.graphs[0], CAPSGNN.load(fit.weights, settings)
            shuffled = graph.subgraph(np.random.default_rng(0).permutation(graph.num_nodes))
            np.testing.assert_allclose(model.trace(shuffled).contributions.sum(axis=0), fit.scores[0], atol=1e-4)
        else:
            bare = [replace(graph, arcs=None, weights=None) for graph in dataset.graphs]
            np.testing.assert_array_equal(CAPSGNN.load(fit.weights, settings).answer(bare).scores, fit.scores)
