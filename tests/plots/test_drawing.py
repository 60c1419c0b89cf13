import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.explain.editing import RemoveNode, apply
from capsmodel.plots.drawing.scene import lay_out, lay_out_like, scene
from capsmodel.plots.drawing.shading import on_one_scale, relative, signed
from dashboard.export import graphml
from tests.support import random_graph


def of(network):
    network = nx.convert_node_labels_to_integers(network)
    return Graph.from_pairs(len(network), list(network.edges))


def test_a_molecule_is_a_skeletal_formula():
    figure = lay_out(from_smiles("Nc1ccc(C#N)cc1[N+](=O)[O-]"))
    assert [text for text in figure.texts if text] == ["NH₂", "N", "N⁺", "O", "O⁻"]
    assert figure.strokes.count("M") == 12 + 3 + 1 + 2  # the bonds, and the further strokes of four double and a triple
    assert np.linalg.norm(np.subtract(*figure.points[figure.edges.T]), axis=1) == pytest.approx(1, abs=0.01)


def test_a_ring_with_no_alternating_form_is_dashed():
    pyrrole = replace(from_smiles("c1cc[nH]c1"), atoms=None, smiles=None)  # as TU files have it
    assert lay_out(pyrrole).strokes.count("M") == 5 * (1 + 3)


@pytest.mark.parametrize(
    "network",
    [
        nx.empty_graph(1),
        nx.empty_graph(7),
        nx.complete_graph(30),
        nx.star_graph(200),
        nx.path_graph(500),
        nx.disjoint_union(nx.karate_club_graph(), nx.path_graph(2)),
    ],
)
def test_no_two_nodes_share_a_place(network):
    points = lay_out(of(network)).points
    assert points.shape == (len(network), 2)
    assert np.isfinite(points).all()
    assert (pdist(points) > 0.05).all()


def test_of_a_large_graph_the_important_part_is_drawn():
    importance = np.zeros(1000)
    importance[[700, 704, 709]] = 1
    figure = lay_out(of(nx.path_graph(1000)), importance, max_nodes=100)
    assert figure.nodes.tolist() == list(range(680, 730))
    assert "50 of 1,000 nodes" in figure.omission
    assert not lay_out(of(nx.path_graph(100)), max_nodes=100).omission


def test_a_dense_graph_is_thinned_and_says_so():
    assert "600 of 4,950 edges" in lay_out(of(nx.complete_graph(100)), max_nodes=100).omission


def test_an_edit_moves_no_node():
    graph = random_graph(np.random.default_rng(0), 12)
    original, edited = lay_out(graph), apply(graph, [RemoveNode(3)])
    assert np.array_equal(lay_out_like(edited.graph, edited.kept, original).points, np.delete(original.points, 3, 0))


def test_attention_is_shown_relative_to_uniform():
    painted = scene(lay_out(of(nx.path_graph(4))), relative("Attention", np.array([0, 0.25, 0.25, 0.5])))
    assert painted["strength"] == [0, 0.5, 0.5, 1]
    assert painted["radius"][0] < painted["radius"][1] < painted["radius"][3]
    assert painted["legend"]["ticks"] == [(0, "0.00×"), (1, "2.00×"), (0.5, "uniform")]


def test_signs_pick_the_colour_and_one_scale_the_strength():
    weak, _ = on_one_scale([signed("", np.array([-1.0, 2.0]) * size, "#000001", "#000002") for size in (1, 2)])
    painted = scene(lay_out(of(nx.path_graph(2))), weak)
    assert (painted["tint"], painted["strength"]) == (["#000002", "#000001"], [0.25, 0.5])


def test_graphml_keeps_ids_labels_and_weights():
    graph = Graph.from_pairs(2, [(0, 1)], ["double"], ids=("<a>", "é"), labels=("C", "O"))
    network = nx.read_graphml(io.StringIO(graphml(graph, pd.DataFrame({"attention: a": [0.25, 0.75]}))))
    assert network.nodes["é"] == {"attention: a": 0.75, "label": "O"}
    assert network.edges["<a>", "é"] == {"label": "double"}
