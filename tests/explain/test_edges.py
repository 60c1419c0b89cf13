import itertools

import numpy as np
import pytest

from capsmodel.data.graph import Graph
from capsmodel.explain import edges
from capsmodel.explain.edges import Usual, edge_effects
from capsmodel.training.trace import Answer

PAIRS = list(itertools.combinations(range(4), 2))


class Sums:
    """Scores the total weight, and the number of pairs that are joined."""

    def answer(self, graphs, prepared=None):
        return Answer(np.array([[0 if g.weights is None else g.weights.sum(), g.num_edges] for g in graphs], float))


def full(weights, ids="abcd"):
    return Graph.from_pairs(4, PAIRS, weights=weights, ids=tuple(ids))


def test_an_edge_that_may_be_missing_is_taken_out_and_each_way_counts_alone():
    graph = Graph.from_pairs(4, [(1, 0), (1, 2), (2, 1)], weights=[2, -3, 5], directed=True)
    found = edge_effects(Sums(), graph, Usual.of([graph], named=False))
    assert found.ends.tolist() == [[1, 0], [1, 2], [2, 1]]
    assert found.effects.tolist() == [[2, 1], [-3, 0], [5, 0]]
    assert np.isnan(found.usual).all()


def test_a_connection_that_is_always_there_is_compared_with_its_own_mean_by_name():
    usual = Usual.of([full(np.arange(6) + shift) for shift in (-1, 1)], named=True)
    graph = full([0, 1, 2, 3, 4, 15]).subgraph([3, 2, 1, 0])
    found = edge_effects(Sums(), graph, usual)
    effects = {
        "".join(sorted(graph.ids[end] for end in ends)): row
        for ends, row in zip(found.ends, found.effects.tolist(), strict=True)
    }
    assert effects == {"cd": [20, 0]} | {name: [0, 0] for name in ("ab", "ac", "ad", "bc", "bd")}


def test_full_matrices_without_names_are_compared_with_the_mean_of_all_weights():
    found = edge_effects(Sums(), full(np.arange(6)), Usual.of([full(np.ones(6)), full(3 * np.ones(6))], named=False))
    assert found.effects[:, 0] == pytest.approx(2 * (np.arange(6) - 2))


def test_named_nodes_without_weights_and_graphs_without_edges():
    graph = Graph.from_pairs(3, [(0, 1)], ids=tuple("abc"))
    usual = Usual.of([graph], named=True)
    assert edge_effects(Sums(), graph, usual).effects.tolist() == [[0, 1]]
    assert edge_effects(Sums(), Graph.from_pairs(2, []), usual).effects.shape == (0, 2)


def test_a_large_graph_gets_its_most_unusual_edges(monkeypatch):
    monkeypatch.setattr(edges, "WORK", 0)
    monkeypatch.setattr(edges, "FEWEST", 2)
    found = edge_effects(Sums(), full([9, 9, 0, 9, 9, 30]), Usual.of([full(9 * np.ones(6))], named=True))
    assert (found.ends.tolist(), found.omitted) == ([[0, 3], [2, 3]], 4)


def test_the_usual_weight_is_of_both_classes_where_they_alternate():
    graphs = [Graph.from_pairs(2, [(0, 1)], weights=[place % 2], ids=("a", "b")) for place in range(300)]
    assert Usual.of(graphs, named=True).by_ends["a", "b"] == pytest.approx(0.5, abs=0.1)
