import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.errors import InputError
from capsmodel.explain.editing import (
    Join,
    Part,
    Relabel,
    RemoveNode,
    SwitchOff,
    apply,
    edge_between,
    from_text,
    to_text,
)
from tests.support import random_graph


def atoms_of(graph):
    return sorted(zip(graph.labels, graph.degrees.tolist(), graph.atoms.tolist(), strict=True))


@pytest.mark.parametrize(
    ("before", "edits", "after"),
    [
        ("Cc1ccccc1", [RemoveNode(0)], "c1ccccc1"),
        ("c1ccccc1", [Relabel(0, "N")], "c1ccncc1"),
        ("c1ccccc1", [RemoveNode(0)], "C=CC=CC"),
        ("C=CC=CC=C", [Join(0, 5)], "c1ccccc1"),
        ("CCO", [Part(2, 1)], "CC.O"),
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
        ("FCCC", [Join(0, 3)], "more bonds"),
        ("CC", [Join(1, 1)], "two different"),
        ("CCC", [Join(0, 2), Join(0, 2)], "joined already"),
        ("CCC", [Part(0, 2)], "No edge"),
        ("CC", [RemoveNode(0), RemoveNode(1)], "last node"),
        ("CCC", [RemoveNode(0), Relabel(0, "N")], "has been removed"),
    ],
)
def test_impossible_edits_are_refused(smiles, edits, cause):
    with pytest.raises(InputError, match=cause):
        apply(from_smiles(smiles), edits)


def test_edits_name_nodes_as_in_the_unedited_graph():
    path = Graph.from_pairs(4, [(0, 1), (1, 2), (2, 3)], ids=tuple("wxyz"), labels=tuple("abab"), attributes=np.eye(4))
    edited = apply(path, [RemoveNode(1), SwitchOff(5), Join(0, 3), Relabel(2, "c")])
    assert (edited.graph.ids, edited.graph.labels) == (tuple("wyz"), tuple("acb"))
    assert edited.graph.edges.tolist() == [[0, 2], [1, 2]]
    assert edited.graph.attributes.argmax(axis=1).tolist() == edited.kept.tolist() == [0, 2, 3]
    assert edited.silenced == (5,)
    assert path.labels == tuple("abab")


@given(some.integers(0, 999), some.lists(some.integers(0, 7), min_size=2, max_size=2, unique=True))
def test_an_edge_added_and_removed_changes_nothing(seed, pair):
    graph = random_graph(np.random.default_rng(seed), 8)
    edits = [Join(*pair), Part(*pair)][:: 1 if edge_between(graph, *pair) is None else -1]
    assert abs(apply(graph, edits[:1]).graph.num_edges - graph.num_edges) == 1
    assert np.array_equal(apply(graph, edits).graph.edges, graph.edges)


@pytest.mark.parametrize("directed", [False, True])
def test_edits_keep_weights_directions_and_attributes(directed):
    def graph(*edges):
        pairs, weights, attributes = zip(*((edge[:2], edge[2], edge[3:]) for edge in edges), strict=True)
        return Graph.from_pairs(4, pairs, weights=weights, edge_attributes=attributes, directed=directed)

    before = graph((1, 0, -2, 10), (1, 2, 3, 20), (2, 3, 5, 60))
    cases = [
        ([Join(3, 0)], graph((1, 0, -2, 10), (1, 2, 3, 20), (2, 3, 5, 60), (3, 0, 2, 30))),
        ([Part(1, 2), Join(2, 3, 0.5)], graph((1, 0, -2, 10), (2, 3, 0.5, 60))),
    ]
    if directed:
        cases.append(([Join(0, 1, 7), Part(1, 0)], graph((0, 1, 7, 10), (1, 2, 3, 20), (2, 3, 5, 60))))
    for edits, expected in cases:
        for field in ("edges", "arcs", "weights", "edge_attributes"):
            np.testing.assert_array_equal(getattr(apply(before, edits).graph, field), getattr(expected, field))


def test_only_a_touched_atom_loses_its_stereochemistry():
    molecule = from_smiles("C[C@H](N)CC[C@H](C)O")
    assert apply(molecule, [RemoveNode(7)]).graph.stereo.tolist() == [0, molecule.stereo[1], 0, 0, 0, 0, 0]


def test_edits_survive_as_text_and_other_text_is_refused():
    edits = [RemoveNode(3), Relabel(1, "left  lobe"), Join(0, 1), Join(2, 1, -0.25), Part(4, 5), SwitchOff(2)]
    assert [from_text(to_text(edit)) for edit in edits] == edits
    for text in ("", "remove", "remove x", "join 1 2 nan", "drop 1"):
        with pytest.raises(InputError, match="not an edit"):
            from_text(text)
