import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.errors import InputError
from capsmodel.explain.editing import Relabel, RemoveNode, SwitchOff, ToggleEdge, apply
from tests.support import random_graph


def atoms_of(graph):
    return sorted(zip(graph.labels, graph.degrees.tolist(), graph.atoms.tolist(), strict=True))


@pytest.mark.parametrize(
    ("before", "edits", "after"),
    [
        ("Cc1ccccc1", [RemoveNode(0)], "c1ccccc1"),
        ("c1ccccc1", [Relabel(0, "N")], "c1ccncc1"),
        ("c1ccccc1", [RemoveNode(0)], "C=CC=CC"),
        ("C=CC=CC=C", [ToggleEdge(0, 5)], "c1ccccc1"),
        ("CCO", [ToggleEdge(2, 1)], "CC.O"),
        ("Cn1cccc1", [RemoveNode(0)], "c1cc[nH]c1"),
        ("CC(=O)[O-]", [Relabel(3, "N")], "CC(N)=O"),
        ("ClCCO", [RemoveNode(0), Relabel(3, "S")], "CCS"),
    ],
)
def test_an_edited_molecule_is_what_its_smiles_would_give(before, edits, after):
    edited, expected = apply(from_smiles(before), edits).graph, from_smiles(after)
    assert edited.smiles == expected.smiles
    assert atoms_of(edited) == atoms_of(expected)
    assert sorted(edited.edge_labels) == sorted(expected.edge_labels)


@pytest.mark.parametrize(
    ("smiles", "edits", "cause"),
    [
        ("CC(C)(C)C", [Relabel(1, "O")], "more bonds"),
        ("FCCC", [ToggleEdge(0, 3)], "more bonds"),
        ("CC", [ToggleEdge(1, 1)], "two different"),
        ("CC", [RemoveNode(0), RemoveNode(1)], "last node"),
        ("CCC", [RemoveNode(0), Relabel(0, "N")], "has been removed"),
    ],
)
def test_impossible_edits_are_refused(smiles, edits, cause):
    with pytest.raises(InputError, match=cause):
        apply(from_smiles(smiles), edits)


def test_edits_name_nodes_as_in_the_unedited_graph():
    path = Graph.from_pairs(4, [(0, 1), (1, 2), (2, 3)], ids=tuple("wxyz"), labels=tuple("abab"), attributes=np.eye(4))
    edited = apply(path, [RemoveNode(1), SwitchOff(5), ToggleEdge(0, 3), Relabel(2, "c")])
    assert (edited.graph.ids, edited.graph.labels) == (tuple("wyz"), tuple("acb"))
    assert edited.graph.edges.tolist() == [[0, 2], [1, 2]]
    assert edited.graph.attributes.argmax(axis=1).tolist() == edited.kept.tolist() == [0, 2, 3]
    assert edited.silenced == (5,)
    assert path.labels == tuple("abab")


@given(some.integers(0, 999), some.lists(some.integers(0, 7), min_size=2, max_size=2, unique=True))
def test_toggling_an_edge_twice_changes_nothing(seed, pair):
    graph, edit = random_graph(np.random.default_rng(seed), 8), ToggleEdge(*pair)
    assert abs(apply(graph, [edit]).graph.num_edges - graph.num_edges) == 1
    assert np.array_equal(apply(graph, [edit, edit]).graph.edges, graph.edges)
