from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Numbers
from capsmodel.errors import InputError
from tests.baselines.fitting import fit, score, split
from tests.support import toy_dataset

REGIONS = tuple(f"region {index}" for index in range(20))
PAIRS = np.array(list(combinations(range(20), 2)))
TARGETS = np.arange(100) % 2
TEST = split(100).test


def shuffled(graphs):
    """Each graph lists its nodes in an order of its own, so only the names line up."""
    random = np.random.default_rng(1)
    return Dataset("Brains", tuple(g.subgraph(random.permutation(20)) for g in graphs), TARGETS, ("a", "b"), "none")


def brains(shifts):
    """Complete graphs of noise, in which three connections are moved."""
    weights = np.random.default_rng(0).normal(size=(100, len(PAIRS)))
    weights[:, [3, 77, 150]] += shifts[:, None]
    return shuffled(Graph.from_pairs(20, PAIRS, weights=own, ids=REGIONS) for own in weights)


def test_the_sign_of_three_connections_is_found_among_the_noise():
    dataset = brains(3 * TARGETS - 1.5)
    found = fit("linear", dataset)
    assert score(found.scores, dataset, TEST) >= 0.95
    assert found.chosen["connections"] < len(PAIRS)


def test_direction_alone_is_learned():
    graphs = (Graph.from_pairs(20, PAIRS[:, :: 2 * k - 1], directed=True, ids=REGIONS) for k in TARGETS)
    dataset = shuffled(graphs)
    assert score(fit("linear", dataset).scores, dataset, TEST) == 1


def test_a_number_is_read_from_the_weights_in_its_own_units():
    shifts = np.random.default_rng(2).normal(5, 3, 100)
    dataset = replace(
        brains(shifts), targets=Numbers.between(1000 + 10 * shifts), class_names=("age",), target_kind="numbers"
    )
    assert score(fit("linear", dataset).scores, dataset, TEST) < 10


def test_only_graphs_that_share_named_nodes_are_taken():
    method = registry.method("linear")
    assert method.cost(brains(TARGETS).statistics, method.settings()).warning is None
    with pytest.raises(InputError, match="share named nodes"):
        method.cost(toy_dataset().statistics, method.settings())
