import json

import networkx as nx
import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from capsmodel.data.graph import Graph
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.structure import RING_SIZES, structure_of
from tests.support import random_graph

graphs = st.builds(
    lambda seed, n: random_graph(np.random.default_rng(seed), n), st.integers(0, 999), st.integers(1, 30)
)


@given(graphs)
def test_triangles_and_smallest_rings_equal_their_definitions(graph):
    network, found = nx.from_scipy_sparse_array(graph.adjacency()), structure_of([graph])
    cycles = list(nx.simple_cycles(network, length_bound=max(RING_SIZES)))
    smallest = [min((len(cycle) for cycle in cycles if node in cycle), default=0) for node in network]
    np.testing.assert_allclose(np.expm1(found[:, 1]), list(nx.triangles(network).values()), atol=1e-4)
    np.testing.assert_allclose(found[:, 2], list(nx.clustering(network).values()), atol=1e-6)
    np.testing.assert_array_equal(found[:, 3:] @ RING_SIZES, smallest)


@given(st.lists(graphs, min_size=1, max_size=4))
def test_a_batch_has_the_chosen_graphs_edges(some):
    batch = Inputs(some, Vocabulary.fit(some)).batch(np.arange(len(some))[::-1])
    edges = np.concatenate([graph.edges + int(start) for graph, start in zip(some[::-1], batch.ptr, strict=False)])
    assert sorted(batch.edge_index.T.tolist()) == sorted(edges.tolist() + edges[:, ::-1].tolist())


def test_the_vocabulary_comes_from_training_graphs_and_takes_anything_else():
    training = Graph.from_pairs(3, [(0, 1), (1, 2)], labels=("O", "C", "C"), attributes=np.array([[1.0], [2], [3]]))
    vocabulary = Vocabulary.from_json(json.loads(json.dumps(Vocabulary.fit([training]).to_json())))
    star = Graph.from_pairs(5, [(0, 1), (0, 2), (0, 3)], labels=("Xe", "O", "", "C", "C"))
    x = Inputs([training, star], vocabulary).batch(np.arange(2)).x
    assert (vocabulary.labels, vocabulary.degrees) == (("C", "O"), (1, 2))
    np.testing.assert_allclose(x[:3, 4], [-(1.5**0.5), 0, 1.5**0.5], atol=1e-6)
    assert x[3:].tolist() == [[0, 0, 0, 1, 0], [0, 1, 1, 0, 0], [0, 0, 1, 0, 0], [1, 0, 1, 0, 0], [1, 0, 1, 0, 0]]


def test_atom_details_tell_benzene_from_cyclohexane():
    def ring(bond, atom):
        pairs = [(n, (n + 1) % 6) for n in range(6)]
        return Graph.from_pairs(6, pairs, [bond] * 6, labels=("C",) * 6, atoms=np.array([atom] * 6, dtype=np.int8))

    both = [ring("aromatic", (1, 0, 1)), ring("single", (0, 0, 2))]
    for details, same in ((True, False), (False, True)):
        x = Inputs(both, Vocabulary.fit(both, details=details)).batch(np.arange(2)).x
        assert torch.equal(x[:6], x[6:]) == same
