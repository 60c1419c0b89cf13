"""Each kernel against its definition, written out by brute force."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from capsmodel import registry
from capsmodel.baselines import embeddings, laplacian, walks
from capsmodel.baselines.counts import Counts
from capsmodel.baselines.gram import Form, Gram
from capsmodel.baselines.graphlets import graphlet_kinds
from capsmodel.baselines.settings import EmbeddingSettings, LaplacianSettings
from capsmodel.baselines.stored import Stored
from capsmodel.data.graph import Graph
from capsmodel.errors import InputError
from capsmodel.training.task import Task
from tests.support import random_graph

_random = np.random.default_rng(0)
GRAPHS = (
    *(random_graph(_random, nodes) for nodes in (4, 5, 6, 7, 8, 9)),
    Graph.from_pairs(1, [], labels=("C",)),
    Graph.from_pairs(3, [], labels=("C", "N", "C")),
    Graph.from_pairs(5, [(0, 1), (2, 3), (3, 4)], labels=tuple("CNCNO")),
)


def prepare(name, graphs=GRAPHS, **settings):
    method = registry.method(name)
    return Counts.from_arrays(method.prepare_graphs(graphs, method.settings(**settings)))


def gram(name, graphs=GRAPHS, **settings):
    """Each row is from a graph that was counted alone, as an unseen graph is."""
    references = prepare(name, graphs, **settings)
    return np.vstack([Gram.of(prepare(name, [graph], **settings), references).values for graph in graphs])


def between_all(kernel, items):
    return np.array([[kernel(a, b) for b in items] for a in items])


def dot(a, b):
    return sum(count * b[key] for key, count in a.items())


def network(graph):
    return nx.from_scipy_sparse_array(graph.adjacency())


def subtrees(graph, depth):
    """For each node, its tree at every depth as nested tuples."""
    levels = [[(label,) for label in graph.labels]]
    for _ in range(depth):
        last = levels[-1]
        levels.append([(last[v], *sorted(last[u] for u in around)) for v, around in network(graph).adj.items()])
    return [set(trees) for trees in zip(*levels, strict=True)]


def test_wl_counts_the_subtrees_in_common():
    trees = [subtrees(graph, 3) for graph in GRAPHS]
    expected = between_all(lambda a, b: sum(len(u & v) for u, v in product(a, b)), trees)
    np.testing.assert_array_equal(gram("wl", depth=3), expected)


def test_wl_oa_is_the_best_assignment_of_nodes():
    def best(a, b):
        worth = np.array([[len(u & v) for v in b] for u in a])
        return worth[linear_sum_assignment(worth, maximize=True)].sum()

    np.testing.assert_array_equal(gram("wl-oa", depth=3), between_all(best, [subtrees(g, 3) for g in GRAPHS]))


def test_minmax_is_the_smaller_counts_over_the_larger():
    bags = [Counter(tree for trees in subtrees(graph, 2) for tree in trees) for graph in GRAPHS]
    points = prepare("minmax")
    expected = between_all(lambda a, b: (a & b).total() / (a | b).total(), bags)
    np.testing.assert_allclose(Form("tanimoto")(Gram.of(points, points)), expected)


def test_wl_tells_benzene_from_cyclohexane():
    ring = Graph.from_pairs(6, [(node, (node + 1) % 6) for node in range(6)], labels=("C",) * 6)
    pair = [replace(ring, atoms=np.tile(np.int8(atom), (6, 1))) for atom in ([1, 0, 1], [0, 0, 2])]
    assert gram("wl", pair)[0, 1] == 0


def test_wl_starts_from_degrees_without_labels():
    plain = [replace(graph, labels=None) for graph in GRAPHS]
    by_degree = [replace(graph, labels=tuple(map(str, graph.degrees))) for graph in GRAPHS]
    np.testing.assert_array_equal(gram("wl", plain), gram("wl", by_degree))


def test_sp_counts_the_shortest_paths_in_common():
    def paths(graph):
        lengths = nx.all_pairs_shortest_path_length(network(graph))
        return Counter((graph.labels[u], graph.labels[v], d) for u, row in lengths for v, d in row.items() if d)

    np.testing.assert_array_equal(gram("sp"), between_all(dot, [paths(graph) for graph in GRAPHS]))


def test_rw_counts_the_walks_of_the_product_graph():
    def common_walks(a, b):
        same = np.equal.outer(np.array(a.labels), np.array(b.labels)).ravel()
        joint = np.kron(a.adjacency().toarray(), b.adjacency().toarray())[same][:, same].astype(float)
        return sum(0.3**steps * np.linalg.matrix_power(joint, steps).sum() for steps in range(5))

    np.testing.assert_allclose(gram("rw", steps=4, decay=0.3), between_all(common_walks, GRAPHS), rtol=1e-5)


def test_rw_refuses_walks_that_would_fill_the_memory(monkeypatch):
    monkeypatch.setattr(walks, "MAX_SEQUENCES", 200)
    with pytest.raises(InputError, match="Set steps="):
        prepare("rw", steps=6)


def test_there_are_as_many_graphlets_as_graphs_of_that_size():
    assert [graphlet_kinds(size).max() + 1 for size in (3, 4, 5)] == [4, 11, 34]


def test_gk_approaches_the_shares_among_all_sets_of_nodes():
    def shares(graph):
        whole = network(graph)
        whole.add_nodes_from(range(4))
        # Up to four nodes, the degrees identify a graph.
        found = [tuple(sorted(dict(whole.subgraph(nodes).degree).values())) for nodes in combinations(whole, 4)]
        return Counter({kind: count / len(found) for kind, count in Counter(found).items()})

    expected = between_all(dot, [shares(graph) for graph in GRAPHS])
    np.testing.assert_allclose(gram("gk", size=4, samples=50_000), expected, atol=0.01)


def test_awe_approaches_the_probabilities_of_anonymous_walks():
    def roots(graph):
        around, found = network(graph).adj, Counter()
        open_walks = [((node,), 1 / graph.num_nodes) for node in around]
        for _ in range(3):
            options = [(walk, chance, list(around[walk[-1]]) or [walk[-1]]) for walk, chance in open_walks]
            open_walks = [((*walk, node), chance / len(ends)) for walk, chance, ends in options for node in ends]
        for walk, chance in open_walks:
            found[tuple(map(walk.index, walk))] += chance
        return Counter({walk: chance**0.5 for walk, chance in found.items()})

    expected = between_all(dot, [roots(graph) for graph in GRAPHS])
    np.testing.assert_allclose(gram("awe", steps=3, samples=50_000), expected, atol=0.01)


def laplacian_kernel(a, b, eta=0.1, gamma=0.1):
    """Kondor and Pan's feature space kernel between two (graph, node features)."""
    first, second = (
        u.T @ np.linalg.inv(nx.laplacian_matrix(g).toarray() + eta * np.eye(len(g))) @ u + gamma * np.eye(u.shape[1])
        for g, u in (a, b)
    )
    det, inv = np.linalg.det, np.linalg.inv
    return det(inv(inv(first) / 2 + inv(second) / 2)) ** 0.5 / (det(first) * det(second)) ** 0.25


@pytest.mark.parametrize("levels", [0, 1, 2])
def test_mlg_is_exact_when_every_node_is_a_landmark(levels):
    graphs = [GRAPHS[0], GRAPHS[1], GRAPHS[6], GRAPHS[8]]
    union = nx.disjoint_union_all(map(network, graphs))
    assert len(union) <= min(20, laplacian.LANDMARKS)
    features = np.equal.outer(np.concatenate([graph.labels for graph in graphs]), list("CNO")).astype(float)

    def compare(parts):
        return between_all(laplacian_kernel, [(part, features[list(part)]) for part in parts])

    for level in range(levels):
        values, vectors = np.linalg.eigh(compare([nx.ego_graph(union, node, 2**level) for node in union]))
        features = vectors * np.sqrt(values.clip(0))
    ends = np.cumsum([graph.num_nodes for graph in graphs])
    expected = compare([union.subgraph(range(end - g.num_nodes, end)) for g, end in zip(graphs, ends, strict=True)])
    method, settings, nothing = laplacian.MULTISCALE, LaplacianSettings(levels=levels, rank=20), prepare("mlg", graphs)
    points = method.points(graphs, nothing, Stored(method.learn(graphs, nothing, settings, Task())), settings, Task())
    np.testing.assert_allclose(method.compare(points, points, settings, Task()).values, expected, atol=1e-4)


def test_skip_gram_brings_rows_with_the_same_contexts_together():
    counts = csr_array(np.kron(np.eye(3), np.ones((4, 5))))
    vectors, _ = embeddings.skip_gram(counts, 600, EmbeddingSettings(width=8), Task())
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    together = np.kron(np.eye(3), np.ones((4, 4))).astype(bool)
    assert (unit @ unit.T)[together].min() > 0.9 > 0.5 > (unit @ unit.T)[~together].max()


def test_the_gram_matrix_joins_common_and_rare_features():
    random = np.random.default_rng(1)
    features = random.poisson(np.geomspace(0.005, 2, 50), size=(200, 50)).astype(float)
    train = np.arange(0, 200, 3)
    result = Gram.of(Counts.of(features), Counts.of(features).rows(train))
    np.testing.assert_array_equal(result.values, features @ features[train].T)
    np.testing.assert_array_equal(result.own, np.square(features).sum(axis=1))
    for name in ("gaussian", "cosine", "tanimoto"):
        np.testing.assert_allclose(Form.fit(name, result, 200)(result)[train].diagonal(), 1)
