from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.nn import GCNConv, GINConv, global_add_pool

from capsmodel import registry
from capsmodel.baselines import network_training, networks
from capsmodel.baselines.settings import LayerSettings
from capsmodel.baselines.specs import METHODS
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import stratified_folds
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.method import Job
from capsmodel.training.task import Task
from tests.support import toy_dataset

NETWORKS = [method.name for method in METHODS if method.family == "network"]


def job_for(name, dataset, **overrides):
    method = registry.method(name)
    settings = method.configure(dataset.statistics, overrides=overrides)
    return Job(dataset, method.prepare(dataset, settings, Task()), stratified_folds(dataset.targets, 0)[0], settings, 0)


def test_gcn_and_gin_equal_torch_geometrics_layers():
    graphs = toy_dataset(8).graphs
    batch = Inputs(graphs, Vocabulary.fit(graphs)).batch(np.arange(8))
    inputs, settings = batch.x.shape[1], LayerSettings(layers=1, width=6)
    gcn, gin = (kind(inputs, 2, settings).eval() for kind in (networks.Gcn, networks.Gin))
    convolution, (linear, norm, _) = GCNConv(inputs, 6, bias=False), gcn.layers[0][0]
    convolution.lin.weight = linear.weight
    nodes = {
        gcn: norm(convolution(batch.x, batch.edge_index)).relu(),
        gin: GINConv(gin.layers[0])(batch.x, batch.edge_index),
    }
    for network, states in nodes.items():
        torch.testing.assert_close(network(batch), network.head(global_add_pool(states, batch.batch)))


@pytest.mark.parametrize("name", NETWORKS)
def test_a_graphs_scores_do_not_depend_on_its_batch(name, monkeypatch):
    trainers = []
    monkeypatch.setattr(network_training.Trainer, "run", lambda trainer: trainers.append(trainer))
    registry.method(name).fit(job_for(name, toy_dataset(20)))
    network, collate = trainers[0].network.eval(), trainers[0].collate
    chosen = np.array([7, 2, 13, 4])
    alone = torch.cat([network(collate(chosen[[place]])) for place in range(4)])
    torch.testing.assert_close(network(collate(chosen)), alone)


def test_ecc_learns_a_class_that_only_edge_labels_show():
    ring = Graph.from_pairs(5, [(node, (node + 1) % 5) for node in range(5)])
    targets = np.arange(40) % 2
    graphs = tuple(replace(ring, edge_labels=(["single", "double"][k], *["single"] * 4)) for k in targets)
    job = job_for("ecc", Dataset("Bonds", graphs, targets, ("a", "b"), "none"), epochs=15, layers=1, batch_size=8)
    np.testing.assert_array_equal(registry.method("ecc").fit(job).scores.argmax(axis=1), targets)
