from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from capsmodel.data.graph import Graph
from capsmodel.errors import InputError
from capsmodel.training import ordering
from capsmodel.training.centrality import betweenness
from capsmodel.training.ordering import rank_nodes
from capsmodel.training.patches import Patches
from tests.support import random_graph

ORDERINGS = ["betweenness", "canonical"]
SHAPES = {
    "ring": nx.cycle_graph(12),
    "petersen": nx.petersen_graph(),
    "hypercube": nx.hypercube_graph(6),
    "clique": nx.complete_graph(60),
    "star": nx.star_graph(80),
    "tree": nx.balanced_tree(3, 4),
    "caves": nx.connected_caveman_graph(12, 6),
    "forest": nx.disjoint_union_all([nx.path_graph(n % 5 + 1) for n in range(40)]),
    "sparse": nx.gnm_random_graph(150, 140, seed=1),
    "edgeless": nx.empty_graph(70),
    "one node": nx.empty_graph(1),
}


def graph_of(shape, random, labels):
    shape = nx.convert_node_labels_to_integers(shape)
    chosen = tuple(random.choice(list(labels), len(shape)).tolist()) if labels else None
    return Graph.from_pairs(len(shape), list(shape.edges), labels=chosen)


@pytest.mark.parametrize("ordering", ORDERINGS)
@pytest.mark.parametrize("labels", ["", "CCCN"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_numbering_gives_the_same_ranked_graph(shape, labels, ordering):
    random = np.random.default_rng(0)
    graph = graph_of(SHAPES[shape], random, labels)
    forms = set()
    for _ in range(5):
        shuffled = graph.subgraph(random.permutation(graph.num_nodes))
        order = rank_nodes(shuffled, ordering)
        assert sorted(order) == list(range(graph.num_nodes))
        form = shuffled.subgraph(order)
        forms.add((form.edges.tobytes(), form.labels))
    assert len(forms) == 1


@pytest.mark.parametrize("ordering", ORDERINGS)
def test_attributes_break_ties_only_when_asked(ordering):
    random = np.random.default_rng(0)
    plain = graph_of(nx.cycle_graph(9), random, "")
    graph = replace(plain, attributes=random.normal(size=(9, 2)).astype(np.float32))
    shuffled = graph.subgraph(random.permutation(9))
    first, second = (each.attributes[rank_nodes(each, ordering, details=True)] for each in (graph, shuffled))
    assert np.array_equal(first, second)
    assert np.array_equal(rank_nodes(graph, ordering), rank_nodes(plain, ordering))


@pytest.mark.parametrize("seed", range(5))
def test_betweenness_is_that_of_networkx_in_graphs_of_several_pieces(seed):
    network = nx.gnm_random_graph(40, 20 + 15 * seed, seed)
    expected = nx.betweenness_centrality(network, normalized=False)
    assert betweenness(Graph.from_pairs(40, list(network.edges))) == pytest.approx([expected[k] for k in range(40)])


def test_betweenness_ranks_the_most_central_node_first():
    graph = graph_of(SHAPES["sparse"], np.random.default_rng(0), "CN")
    centrality = nx.betweenness_centrality(SHAPES["sparse"])
    assert np.diff([centrality[node] for node in rank_nodes(graph, "betweenness")]).max() < 1e-9


def test_bliss_never_sees_the_legs_of_a_spider(monkeypatch):
    sizes, search = [], ordering.igraph.Graph.canonical_permutation
    monkeypatch.setattr(
        ordering.igraph.Graph,
        "canonical_permutation",
        lambda g, color: sizes.append(g.vcount()) or search(g, color=color),
    )
    legs = [pair for leg in range(1, 601, 2) for pair in [(0, leg), (leg, leg + 1)]]
    rank_nodes(Graph.from_pairs(601, legs), "canonical")
    assert sizes == [2]


@pytest.mark.parametrize("size", [1, 4, 10])
def test_a_patch_holds_the_nearest_nodes_by_hops_and_then_by_rank(size):
    random = np.random.default_rng(size)
    graphs = [random_graph(random, nodes) for nodes in (1, 3, 12, 40)] + [graph_of(SHAPES["caves"], random, "")]
    patches = Patches.build(graphs, "betweenness", size)
    for graph, start in zip(graphs, patches.starts, strict=False):
        order = rank_nodes(graph, "betweenness").tolist()
        network = nx.from_scipy_sparse_array(graph.adjacency())
        for row, centre in enumerate(order, start):
            hops = nx.single_source_shortest_path_length(network, centre)
            nearest = sorted(hops, key=lambda node: (hops[node], order.index(node)))[:size]
            padding = [-1] * (size - len(nearest))
            assert patches.nodes[row].tolist() == nearest + padding


def test_cutting_pads_short_graphs_and_numbers_nodes_across_graphs():
    path = Graph.from_pairs(3, [(0, 1), (1, 2)], labels=("C", "N", "O"))
    done = []
    patches = Patches.build([path, Graph.from_pairs(1, [])], "betweenness", 2, report=done.append)
    nodes = patches.cut(np.array([1, 0]), 2)
    assert nodes.tolist() == [[[3, -1], [-1, -1]], [[1, 0], [0, 1]]]
    assert done == [0.75, 1.0]
    assert patches.mean_size(np.array([0])) == 3


def test_a_graph_past_the_limit_is_refused_before_any_work():
    done = []
    graphs = [Graph.from_pairs(2, [(0, 1)]), Graph.from_pairs(ordering.MAX_NODES + 1, [])]
    with pytest.raises(InputError, match="20,001 nodes"):
        Patches.build(graphs, "canonical", 10, report=done.append)
    assert not done
