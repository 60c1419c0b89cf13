from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.nn import GCNConv, GINConv, NNConv, global_add_pool, global_mean_pool

from capsmodel import registry
from capsmodel.baselines import networks
from capsmodel.baselines.settings import LayerSettings
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.errors import CapsError
from capsmodel.training.inputs import Inputs, Vocabulary
from tests.baselines.fitting import fit, job_for
from tests.support import toy_dataset

RING = [(node, (node + 1) % 5) for node in range(5)]
STAR = np.array([(0, leaf) for leaf in range(1, 5)])


def test_gcn_and_gin_equal_torch_geometrics_layers():
    graphs = toy_dataset(8).graphs
    inputs, settings = Inputs(graphs, Vocabulary.fit(graphs)), LayerSettings(layers=1, width=6)
    batch = inputs.batch(np.arange(8))
    gcn, gin = (kind(inputs.columns, 2, settings).eval() for kind in (networks.Gcn, networks.Gin))
    convolution, (linear, norm, _) = GCNConv(inputs.columns.total, 6, bias=False), gcn.layers[0][0]
    convolution.lin.weight = linear.weight
    nodes = {
        gcn: norm(convolution(batch.x, batch.edge_index)).relu(),
        gin: GINConv(gin.layers[0])(batch.x, batch.edge_index),
    }
    for network, states in nodes.items():
        torch.testing.assert_close(network.represent(batch), network.hidden(global_add_pool(states, batch.batch)))


def test_ecc_equals_torch_geometrics_layer_with_an_affine_filter():
    random = np.random.default_rng(0)
    graphs = [Graph.from_pairs(5, RING, list("aabab"), weights=random.normal(size=5), directed=True) for _ in range(3)]
    inputs = Inputs(graphs, Vocabulary.fit(graphs, edges=True))
    batch, width = inputs.batch(np.arange(3)), inputs.columns.total
    network = networks.Ecc(inputs.columns, 2, LayerSettings(layers=1, width=6)).eval()
    linear, norm, _ = network.layers[0]
    own, constant, *filters = linear.weight.T.split(width)
    layer = NNConv(width, 6, lambda e: constant.flatten() + e @ torch.stack(filters).flatten(1), "add", False, False)
    sums = batch.x @ own + layer(batch.x, batch.edge_index, batch.edge_attr)
    states = norm(sums / (batch.degrees[:, None] + 1)).relu()
    torch.testing.assert_close(network.represent(batch), network.hidden(global_mean_pool(states, batch.batch)))


@pytest.mark.parametrize("name", ["gin", "ecc"])
@pytest.mark.parametrize(
    "make",
    [
        lambda k: Graph.from_pairs(5, RING, [["single", "double"][k], *["single"] * 4]),
        lambda k: Graph.from_pairs(5, RING, weights=[2 * k - 1, 1, 1, 1, 1]),
        lambda k: Graph.from_pairs(5, RING, edge_attributes=np.full((5, 1), 3.0 + k)),
        lambda k: Graph.from_pairs(5, STAR[:, :: 2 * k - 1], directed=True),
    ],
    ids=["labels", "weights", "attributes", "direction"],
)
def test_a_class_that_only_the_edges_show_is_learned(name, make):
    targets = np.arange(40) % 2
    dataset = Dataset("Edges", tuple(map(make, targets)), targets, ("a", "b"), "none")
    scores = fit(name, dataset, epochs=20, layers=1, batch_size=8).scores
    np.testing.assert_array_equal(scores.argmax(axis=1), targets)


@pytest.mark.parametrize("sizes", [{"rows": [10**9]}, {"rows": [3]}, {"outputs": 10**12}])
def test_a_damaged_size_is_refused_before_the_network_is_built(sizes):
    method, job = registry.method("dgcnn"), job_for("dgcnn", toy_dataset(20), epochs=1)
    weights = method.fit(job).weights
    with pytest.raises(CapsError, match="damaged"):
        method.load(replace(weights, vocabulary={**weights.vocabulary, **sizes}), job.settings)
