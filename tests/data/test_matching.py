import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from capsmodel.data import readers, storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.duplicates import duplicates
from capsmodel.data.elements import node_kind
from capsmodel.data.graph import Graph
from capsmodel.data.importing import build
from capsmodel.data.matching import Matcher, options_for
from capsmodel.data.molecules import from_smiles
from capsmodel.data.recipe import Recipe
from tests.data.files import read


def path(labels, **fields):
    nodes = labels if isinstance(labels, int) else len(labels)
    names = None if isinstance(labels, int) else tuple(labels)
    return Graph.from_pairs(nodes, [(k, k + 1) for k in range(nodes - 1)], labels=names, **fields)


def match(graph, *known, **details):
    labels = set(known[0].labels or ())
    return Matcher(Dataset("Set", known, np.zeros(len(known), int), ("a",), node_kind(labels), **details)).match(graph)


def test_a_graph_in_the_vocabulary_draws_no_warning():
    found = match(path("OCCN"), path("CCNO"))
    assert (found.graph.labels, found.warnings, found.objection) == (tuple("OCCN"), (), None)


def test_codes_are_read_by_the_datasets_own_table():
    found = match(path("5525"), path("CCNO"), label_codes={"5": "C", "2": "O"})
    assert (found.graph.labels, found.warnings) == (
        tuple("CCOC"),
        ("Labels were read as the codes of Set: 2 as O, 5 as C.",),
    )


def test_hydrogens_follow_the_dataset():
    assert match(path("HCOH"), path("CO")).graph.labels == ("C", "O")
    ethanol = match(from_smiles("CCO"), path("CCOHHHHHH")).graph
    assert (Counter(ethanol.labels), ethanol.degrees[:3].tolist()) == ({"C": 2, "O": 1, "H": 6}, [4, 4, 2])


def test_missing_attributes_become_the_mean():
    found = match(path(2), path(2, attributes=np.array([[1.0], [3.0]])), recipe=Recipe(attributes=("length",)))
    assert (found.graph.attributes.tolist(), "(length) are missing" in found.warnings[0]) == ([[2], [2]], True)


@pytest.mark.parametrize("smiles", ["c1ccccc1[N+](=O)[O-]", "COC(=O)c1ccccc1C#N", "CCS"])
@pytest.mark.parametrize("seed", range(3))
def test_missing_bonds_are_those_that_the_dataset_has_in_such_places(smiles, seed):
    known = map(from_smiles, ["Cc1ccccc1[N+](=O)[O-]", "CCOC(=O)c1ccccc1", "N#Cc1ccccc1C", "CSC"])
    whole = from_smiles(smiles)
    whole = replace(whole.subgraph(np.random.default_rng(seed).permutation(whole.num_nodes)), atoms=None, smiles=None)
    found = match(replace(whole, edge_labels=None), *known)
    assert duplicates([found.graph, whole]) == [[0, 1]]
    assert any("the likeliest stand in" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("graph", "known", "warning"),
    [
        (path("CCNS"), path("CCNO"), "never seen in training: S"),
        (path(["C", "C", "N", ""]), path("CCNO"), "1 of the 4 nodes have no label"),
        (path(["c", "CL"]), path(["C", "Cl"]), "CL as Cl, c as C"),
        (path("1212"), path("1122"), "undocumented codes"),
        (path("CO" * 3), path("CCNO"), "in size: 6 nodes"),
        (replace(path("CCCO"), edges=np.transpose(np.triu_indices(4, 1))), path("CCNO"), "denser"),
        (path("CCNO"), path(4), "only its structure"),
        (path("CCOC"), path("CCOH"), "Hydrogens are nodes"),
        (path("CCO"), from_smiles("CCO"), "aromaticity"),
        (path(3), path(3, weights=[1, 2]), "average weight stands in"),
        (path(3), path(3, edge_labels="ab"), "have labels (a, b), and these have none"),
        (path(3, edge_labels="xx"), path(3, edge_labels="ab"), "these have others (x), so the likeliest"),
        (
            path(3, edge_labels=["2", "SINGLE"]),
            path(3, edge_labels=["single", "double"]),
            "2 as double, SINGLE as single",
        ),
        (path(3, edge_labels="ac"), path(3, edge_labels="ab"), "Edge labels never seen in training: c"),
        (path(2, ids=("V1", "M1")), path(2, ids=("V1", "V2")), "cannot place 1 of the 2 here: M1"),
        (path(3), path(3, directed=True), "runs both ways"),
        (path(3), path(3, edge_attributes=[[1], [2]]), "averages stand in"),
        (path(3, weights=[1, 1e30]), path(3, weights=[1, 2]), "weight is 1e+30"),
    ],
)
def test_a_doubtful_graph_gets_a_verdict_with_a_warning(graph, known, warning):
    found = match(graph, known)
    assert found.objection is None
    assert [warning in text for text in found.warnings] == [True]


@pytest.mark.parametrize(
    ("graph", "known", "reason"),
    [
        (path(4), path("CCNO"), "molecules of Set.*have no labels"),
        (path(["Mr Hi", "Officer", "C"]), path("CCNO"), "they have Mr Hi, Officer"),
        (from_smiles("CCO"), path("123"), "undocumented codes"),
    ],
)
def test_a_foreign_graph_gets_no_verdict(graph, known, reason):
    assert re.search(reason, match(graph, known).objection)


def test_a_graph_carries_on_its_edges_what_the_dataset_does():
    arrow = path(2, weights=[3], edge_attributes=[[1]], directed=True)
    plain, weighted = match(arrow, path(2)).graph, match(arrow, path(2, weights=[2])).graph
    assert (plain.weights, plain.arcs, plain.edge_attributes, weighted.weights.tolist()) == (None, None, None, [[3, 3]])


def switches(k):
    """A ring of named nodes with two on/off attributes, and weights."""
    states = ("on", "off")
    nodes = [{"id": name, "lamp": states[n % 2], "valve": states[(n + k) % 3 > 0]} for n, name in enumerate("abcdef")]
    edges = [
        {"source": a, "target": b, "weight": k + n} for n, (a, b) in enumerate(zip("abcdef", "bcdefa", strict=True))
    ]
    return {"directed": True, "nodes": nodes, "edges": edges, "class": k % 2}


@pytest.mark.parametrize(
    "options", [{"label": "lamp"}, {"label": "valve"}, {"label": "name"}, {"directed": True, "strongest": 0.5}]
)
def test_a_training_file_is_judged_as_it_was_trained_on(options):
    added = build(read(json.dumps(list(map(switches, range(20)))), **options), "Mine").dataset
    dataset = storage.from_bytes(storage.to_bytes(added))
    (graph,) = readers.read(json.dumps(switches(4)).encode(), "one.json", options_for(dataset)).graphs
    found = Matcher(dataset).match(graph)
    assert (found.warnings, dataset.node_names) == ((), tuple("abcdef"))
    np.testing.assert_equal(vars(found.graph) | {"name": ""}, vars(dataset.graphs[4]) | {"name": ""})
