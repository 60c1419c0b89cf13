"""Patterns, from models whose contributions are known."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.errors import InputError
from capsmodel.explain.patterns import chemistry
from capsmodel.explain.patterns.compounds import compound
from capsmodel.explain.patterns.evidence import patterns_in
from capsmodel.explain.patterns.shapes import shapes_in
from capsmodel.explain.patterns.survey import Survey
from tests.support import random_graph

NITRO = next(smarts for smarts, name in chemistry.named_groups().items() if name == "Nitro group")


def believing(values):
    """A model whose contributions to the second class are `values(graph)`."""
    return SimpleNamespace(trace=lambda graph: SimpleNamespace(contributions=np.outer(values(graph), [0, 1.0])))


def surveyed(dataset, model):
    everything = np.arange(len(dataset))
    return Survey.of(dataset, everything, everything % 3, [model] * len(dataset))


def lettered(seed, size=120):
    """Random graphs. Those of the second class have one node X."""
    random = np.random.default_rng(seed)
    graphs = [random_graph(random, int(random.integers(8, 16)), name=str(place)) for place in range(size)]
    graphs[1::2] = [replace(graph, labels=("X", *graph.labels[1:])) for graph in graphs[1::2]]
    return Dataset("Letters", tuple(graphs), np.arange(size) % 2, ("no", "yes"), "categories")


def believes_in_x(sign=1):
    return believing(lambda graph: sign * (np.array(graph.labels) == "X"))


def test_the_pattern_that_the_model_rests_on_leads_with_its_evidence():
    dataset = lettered(0)
    first = patterns_in(surveyed(dataset, believes_in_x()), dataset.target, dataset.targets, 1)[0]
    assert (first.name, first.graphs, first.folds_agreeing, first.folds) == ("Node “X”", 60, 3, 3)
    assert (first.measured_with, first.measured_without, first.supported) == (1, 0, True)
    assert first.effect == pytest.approx(1 - 60 / sum(graph.num_nodes for graph in dataset.graphs), abs=0.01)
    assert first.interval[0] <= first.effect <= first.interval[1]
    assert sorted(first.found_in) == list(range(1, 120, 2))
    assert first.matched(7).tolist() == [0]


def test_a_belief_that_the_measurements_contradict_is_not_supported():
    dataset = lettered(0)
    first = patterns_in(surveyed(dataset, believes_in_x(-1)), dataset.target, dataset.targets, 1)[0]
    assert (first.name, first.effect < 0, first.supported) == ("Node “X”", True, False)


def test_shuffled_targets_seldom_support_anything():
    dataset, random = lettered(1), np.random.default_rng(0)
    survey = surveyed(dataset, believes_in_x())
    tries = [patterns_in(survey, dataset.target, random.permutation(dataset.targets), 1) for _ in range(40)]
    assert sum(any(each.supported for each in found) for found in tries) <= 4


def test_copies_of_a_few_graphs_are_not_independent_evidence():
    few = lettered(2, size=4)
    dataset = replace(few, graphs=few.graphs * 30, targets=np.tile(few.targets, 30))
    found = patterns_in(surveyed(dataset, believes_in_x()), dataset.target, dataset.targets, 1)
    assert found[0].measured_with == 1
    assert not any(each.supported for each in found)


def test_a_survey_is_the_same_from_its_bytes():
    dataset = lettered(0)
    survey = surveyed(dataset, believes_in_x())
    before, after = (
        [each.to_json() for each in patterns_in(each, dataset.target, dataset.targets, 1)]
        for each in (survey, Survey.from_bytes(survey.to_bytes()))
    )
    assert before == after != []


def test_a_group_is_named_and_its_variants_are_merged():
    cores = [f"{'C' * length}{ring}" for length in range(1, 6) for ring in ("c1ccccc1", "C1CCCCC1", "c1ccsc1")]
    graphs = tuple(from_smiles(core + end, "") for core in cores for end in ("Cl", "[N+](=O)[O-]"))
    dataset = Dataset("Nitro", graphs, np.arange(30) % 2, ("no", "yes"), "heavy atoms")
    model = believing(lambda graph: np.isin(graph.labels, ["N", "O"]))
    first, *others = patterns_in(surveyed(dataset, model), dataset.target, dataset.targets, 1)
    assert (first.smarts, first.graphs, len(first.matched(1))) == (NITRO, 15, 3)
    assert all(each.effect < 0 for each in others)


def test_a_salt_has_the_substituents_of_its_parent():
    parent, salt = (
        chemistry.groups_in([compound(from_smiles(f"c1ccc2ccccc2c1CCc1ccsc1{more}", ""))] * 5)
        for more in ("", ".[Na+]")
    )
    assert "Substituent R–Cc1ccsc1" in {each.name for each in salt.candidates}
    assert [each.name for each in parent.candidates] == [each.name for each in salt.candidates]


def test_nothing_more_hangs_on_a_substituent():
    molecules = [compound(from_smiles(f"c1ccccc1C{end}", "")) for end in ["SC", "S(=O)(=O)C"] * 5]
    places = chemistry.groups_in(molecules)
    assert len(places.parts([each.name for each in places.candidates].index("Substituent R–SC"))) == 5 * 2


def test_a_group_is_found_in_a_labelled_graph_with_hydrogens():
    labels, bonds = ("H", "C", "H", "H", "N", "O", "O"), ("single",) * 4 + ("double", "single")
    graph = Graph.from_pairs(7, [(0, 1), (1, 2), (1, 3), (1, 4), (4, 5), (4, 6)], labels=labels, edge_labels=bonds)
    places = chemistry.matches([compound(graph)], {NITRO: "Nitro", "[CH3]": "Methyl", "[OH]": "Hydroxyl"})
    assert [each.name for each in places.candidates] == ["Nitro", "Methyl"]
    assert [places.parts(row).tolist() for row in range(2)] == [[4, 5, 6], [0, 1, 2, 3]]


def test_a_shape_is_the_same_in_any_node_order():
    random, ring = np.random.default_rng(0), np.array([(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (4, 5)])
    places = shapes_in([Graph.from_pairs(6, random.permutation(6)[ring]) for _ in range(6)])
    assert len(places.parts([each.name for each in places.candidates].index("Ring of 5 nodes"))) == 30


@pytest.mark.parametrize("text", ["", "C(", "CC O", "C.C", "Cé", "C" * 401])
def test_smarts_that_would_be_misread_is_refused(text):
    with pytest.raises(InputError):
        chemistry.check_smarts(text)
