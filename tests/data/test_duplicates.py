import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsmodel.data.duplicates import duplicates
from capsmodel.data.graph import STEREO, Graph
from capsmodel.data.molecules import from_smiles
from tests.data.files import network
from tests.support import random_graph


@given(seed=st.integers(0, 10**6), labels=st.sampled_from(["", "CN"]))
def test_duplicates_are_exactly_the_isomorphic_graphs(seed, labels):
    random = np.random.default_rng(seed)
    graphs = [random_graph(random, int(random.integers(2, 6)), labels) for _ in range(8)]
    graphs += [graph.subgraph(random.permutation(graph.num_nodes)) for graph in graphs[:3]]
    same = nx.isomorphism.categorical_node_match("element", None)
    groups = {tuple(k for k, b in enumerate(graphs) if nx.is_isomorphic(network(a), network(b), same)) for a in graphs}
    assert duplicates(graphs) == sorted(list(group) for group in groups if len(group) > 1)


def test_graphs_that_colour_refinement_confuses_are_no_duplicates():
    shapes = (nx.cycle_graph(6), nx.disjoint_union(*[nx.cycle_graph(3)] * 2))
    assert duplicates([Graph.from_pairs(6, list(shape.edges)) for shape in shapes]) == []


@given(seed=st.integers(0, 10**6), carried=st.sampled_from(["edge_labels", "weights", "edge_attributes", None]))
def test_direction_and_what_edges_carry_tell_graphs_apart(seed, carried):
    random, graphs, networks = np.random.default_rng(seed), [], []
    for _ in range(12):
        pairs = random.permutation([(0, 1), (1, 2), (2, 3), (3, 0)], axis=0)
        pairs, values = (
            random.permutation(4)[random.permuted(pairs, axis=1)],
            random.integers(2, size=4) * bool(carried),
        )
        forms = {"edge_labels": list(map(str, values)), "weights": values, "edge_attributes": values[:, None]}
        graphs.append(Graph.from_pairs(4, pairs, directed=True, **({carried: forms[carried]} if carried else {})))
        networks.append(nx.DiGraph([(*pair, {"value": value}) for pair, value in zip(pairs, values, strict=True)]))
    groups = {tuple(k for k, b in enumerate(networks) if nx.is_isomorphic(a, b, None, dict.__eq__)) for a in networks}
    assert duplicates(graphs) == sorted(list(group) for group in groups if len(group) > 1)


@pytest.mark.parametrize(
    ("one", "again", "other", "labels"),
    [
        ("N[C@@H](C)C(=O)O", "C[C@H](N)C(=O)O", "N[C@H](C)C(=O)O", "S"),
        ("C/C=C/C", "[H]/C(C)=C\\C", "C/C=C\\C", "EE"),
    ],
)
def test_stereoisomers_are_no_duplicates(one, again, other, labels):
    graphs = [from_smiles(smiles) for smiles in (one, again, other)]
    assert duplicates(graphs) == [[0, 1]]
    assert "".join(STEREO[code] for code in graphs[0].stereo) == labels
