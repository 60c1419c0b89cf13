import io
import re
import subprocess
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.explain.editing import RemoveNode, apply
from capsmodel.plots.drawing.figure import lay_out, lay_out_like, lay_out_part
from capsmodel.plots.drawing.marks import UNIT
from capsmodel.plots.drawing.scene import scene
from capsmodel.plots.drawing.shading import on_one_scale, relative, signed
from dashboard.export import graphml
from tests.support import random_graph


def of(network):
    network = nx.convert_node_labels_to_integers(network)
    return Graph.from_pairs(len(network), list(network.edges))


def test_a_molecule_is_a_skeletal_formula():
    figure = lay_out(from_smiles("Nc1ccc(C#N)cc1[N+](=O)[O-]"))
    assert [text for text in figure.formula.symbols if text] == ["NH₂", "N", "N⁺", "O", "O⁻"]
    assert len(figure.formula.bonds) == 12 + 3 + 1 + 2  # the bonds, and the further strokes of four double and a triple
    assert np.linalg.norm(np.subtract(*figure.points[figure.part.edges.T]), axis=1) == pytest.approx(1, abs=0.01)


def test_a_ring_with_no_alternating_form_is_dashed():
    pyrrole = replace(from_smiles("c1cc[nH]c1"), atoms=None, smiles=None)  # as TU files have it
    assert len(lay_out(pyrrole).formula.bonds) == 5 * (1 + 3)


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
    shading = relative("Attention", np.array([0, 0.25, 0.25, 0.5]))
    discs = scene(lay_out(of(nx.path_graph(4))), shading).discs
    assert [disc.opacity for disc in discs] == [0, 0.4, 0.4, 0.8]
    assert discs[0].radius < discs[1].radius < discs[3].radius
    assert shading.ticks == [(0, "0.00×"), (1, "2.00×"), (0.5, "uniform")]


def test_signs_pick_the_colour_and_one_scale_the_strength():
    weak, _ = on_one_scale([signed("", np.array([-1.0, 2.0]) * size, "#000001", "#000002") for size in (1, 2)])
    discs = scene(lay_out(of(nx.path_graph(2))), weak).discs
    assert [(disc.colour, disc.opacity) for disc in discs] == [("#000002", 0.2), ("#000001", 0.4)]


def test_a_fragment_lies_as_in_its_parent_with_its_cut_bonds_hinted():
    toluene = from_smiles("Cc1ccccc1")
    whole, part = lay_out(toluene), lay_out_part(toluene, [2, 1, 0, 6])
    assert np.array_equal(part.points, whole.points[[0, 1, 2, 6]])
    assert len(part.formula.bonds) == 3 + 1 and all(
        bond in whole.formula.bonds.tolist() for bond in part.formula.bonds.tolist()
    )
    assert len(part.formula.stubs) == 2 + 1
    assert not part.omission
    assert [disc.outline for disc in scene(part, ringed=[6]).discs] == [0, 0, 0, 1]


def test_numbers_are_those_that_the_lists_use():
    part = lay_out_part(from_smiles("CCCO"), [2, 3])
    assert [text.text for text in scene(part).texts] == ["OH"]
    assert [text.text for text in scene(part, numbered=True).texts] == ["OH", "2", "3"]


def points_of(stroke):
    return np.array(re.findall(r"-?[0-9.]+", stroke.path), float).reshape(-1, 2)


def test_a_weight_is_a_width_and_a_negative_one_is_dashed():
    figure = lay_out(Graph.from_pairs(4, [(0, 1), (1, 2), (2, 3)], weights=[1, -2, 4]))
    light, negative, heavy = scene(figure).strokes
    assert light.width < negative.width < heavy.width
    assert [stroke.dashed for stroke in (light, negative, heavy)] == [False, True, False]
    assert points_of(negative) == pytest.approx(figure.points[[1, 2]] * UNIT, abs=0.1)
    assert scene(figure, heaviest=8).strokes[2].width == negative.width


def test_an_arrow_ends_at_the_rim_of_the_node_that_its_edge_leads_to():
    painted = scene(lay_out(Graph.from_pairs(3, [(1, 0), (1, 2), (2, 1)], directed=True)))
    (arrows,) = (stroke for stroke in painted.strokes if not stroke.width)
    distances = cdist(points_of(arrows)[::3], [disc[:2] for disc in painted.discs])
    assert distances.argmin(axis=1).tolist() == [0, 2, 1]
    assert distances.min(axis=1) == pytest.approx(painted.discs[0].radius + 1, abs=0.2)


def test_of_a_full_matrix_the_strongest_edges_are_drawn():
    pairs, weights = np.transpose(np.triu_indices(20, 1)), np.random.default_rng(0).normal(size=190)
    figure = lay_out(Graph.from_pairs(20, pairs, weights=weights))
    assert np.sort(np.abs(figure.part.weights[:, 0])) == pytest.approx(np.sort(np.abs(weights))[-60:])
    assert figure.omission == "Showing the strongest 60 of 190 edges."


def test_a_named_node_has_one_place_whatever_the_edges_the_order_and_the_other_nodes():
    names = tuple(f"region {number}" for number in range(12))
    first = lay_out(Graph.from_pairs(12, list(nx.path_graph(12).edges), ids=names), names=names)
    second = lay_out(Graph.from_pairs(9, list(nx.star_graph(8).edges), ids=names[:2:-1]), names=names)
    assert np.array_equal(second.points, first.points[:2:-1])
    assert [text.text for text in scene(first).texts] == list(names)
    labelled = Graph.from_pairs(12, [(0, 5)], ids=names[::-1], labels=names[::-1])
    assert np.array_equal(lay_out(labelled).points, first.points[::-1])


def test_rings_of_rings_are_laid_out():
    """In a process of its own, since nothing else could end RDKit's layout of these."""
    code = """
import numpy as np
from scipy.spatial.distance import pdist
from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.plots.drawing.figure import lay_out

def squares(count):
    links = (0, 1), (1, 2), (2, 3), (3, 0), (2, 4)
    pairs = [(4 * k + a, (4 * k + b) % (4 * count)) for k in range(count) for a, b in links]
    return Graph.from_pairs(4 * count, pairs, labels=("C",) * (4 * count))

for graph in (from_smiles("c1cc9ccc1" + "-c1ccc(cc1)" * 10 + "-c1ccc-9cc1"), squares(12), squares(60)):
    figure = lay_out(graph)
    assert figure.formula and pdist(figure.points).min() > 0.2
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)


def test_graphml_keeps_ids_labels_and_weights():
    graph = Graph.from_pairs(2, [(0, 1)], ["double"], ids=("<a>", "é"), labels=("C", "O"))
    network = nx.read_graphml(io.StringIO(graphml(graph, pd.DataFrame({"attention: a": [0.25, 0.75]}))))
    assert network.nodes["é"] == {"attention: a": 0.75, "label": "O"}
    assert network.edges["<a>", "é"] == {"label": "double"}


def test_graphml_keeps_direction_and_edge_weights():
    graph = Graph.from_pairs(3, [(1, 0), (1, 2), (2, 1)], weights=[0.1, -2, 3], directed=True)
    network = nx.read_graphml(io.StringIO(graphml(graph, pd.DataFrame({"attention": [0.2, 0.3, 0.5]}))))
    assert sorted(network.edges(data="weight")) == [("1", "0", 0.1), ("1", "2", -2), ("2", "1", 3)]
