import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from capsmodel.data.graph import Graph
from capsmodel.training.inputs import Inputs, Vocabulary


def fit(graphs):
    return Vocabulary.from_json(json.loads(json.dumps(Vocabulary.fit(graphs, edges=True).to_json())))


def messages(graphs, vocabulary, chosen=None):
    """Each (source, target) of the batch, with its features."""
    batch = Inputs(graphs, vocabulary).batch(np.arange(len(graphs)) if chosen is None else np.array(chosen))
    return dict(
        zip(map(tuple, batch.edge_index.T.tolist()), batch.edge_attr.double().round(decimals=3).tolist(), strict=True)
    )


def test_each_message_has_the_way_in_and_the_way_out_with_their_weights_and_signs():
    graph = Graph.from_pairs(3, [(1, 0), (1, 2), (2, 1), (0, 2)], weights=[3, -1, 3, -1], directed=True)
    assert messages([graph], fit([graph])) == {
        (1, 0): [1, 0, 1, 0, 0, 0],
        (0, 1): [0, 1, 0, 1, 0, 0],
        (1, 2): [1, 1, -1, 1, 1, 0],
        (2, 1): [1, 1, 1, -1, 0, 1],
        (0, 2): [1, 0, -1, 0, 1, 0],
        (2, 0): [0, 1, 0, -1, 0, 1],
    }


def test_labels_and_attributes_follow_their_edges_into_any_batch_scaled_as_in_training():
    training = Graph.from_pairs(3, [(2, 1), (0, 2)], ["b", "a"], edge_attributes=[[10], [20]])
    new = Graph.from_pairs(2, [(0, 1)], ["unseen"], edge_attributes=[[30]])
    graphs = [training, Graph.from_pairs(1, []), new, Graph.from_pairs(2, [(0, 1)])]
    found = messages(graphs, fit([training]), chosen=[2, 1, 0, 3])
    expected = {(0, 1): [0, 0, 3], (4, 5): [0, 1, -1], (3, 5): [1, 0, 1], (6, 7): [0, 0, 0]}
    assert found == expected | {pair[::-1]: row for pair, row in expected.items()}


def test_a_model_takes_graphs_with_more_or_less_direction_than_it_was_trained_on():
    undirected = Graph.from_pairs(3, [(0, 1), (1, 2)], weights=[1, 3])
    directed = Graph.from_pairs(3, [(0, 1), (2, 1)], weights=[1, 3], directed=True)
    assert messages([directed], fit([undirected])) == messages([undirected], fit([undirected]))
    assert messages([undirected], fit([directed]))[1, 2] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    "graph",
    [
        Graph.from_pairs(1, [], weights=[], directed=True),
        Graph.from_pairs(3, [(0, 1), (1, 2)], ["single", "single"], weights=[2, 2]),
        Graph.from_pairs(2, [(0, 1), (1, 0)], directed=True),
    ],
)
def test_edges_that_are_all_alike_get_no_columns(graph):
    assert Inputs([graph], fit([graph])).batch(np.arange(1)).edge_attr is None


def test_mirror_images_differ_only_if_edges_are_read():
    left = Graph.from_pairs(2, [(0, 1)], labels=("C", "N"), stereo=np.array([1, 0], dtype=np.int8))
    both = [left, replace(left, stereo=np.array([2, 0], dtype=np.int8))]
    for edges in (True, False):
        x = Inputs(both, Vocabulary.fit(both, edges=edges)).batch(np.arange(2)).x
        assert torch.equal(x[:2], x[2:]) != edges
