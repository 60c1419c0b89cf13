"""Subtree vectors, and attention that is trained to select."""

from dataclasses import replace

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.explain.selectivity import spread
from capsmodel.models.capsgnn import subtrees
from capsmodel.models.capsgnn.subtrees import Known, subtrees_of
from capsmodel.training.inputs import Vocabulary
from tests.baselines.fitting import job_for, split
from tests.support import toy_dataset

MOLECULES = [from_smiles(f"{'C' * length}{end}") for length in range(2, 32) for end in ("N", "O")]
CHAINS = Dataset("Chains", tuple(MOLECULES), np.arange(60) % 2, ("amine", "alcohol"), "heavy atoms")


def trained(dataset, name="capsgnn", **overrides):
    job, method = job_for(name, dataset, split(60), **overrides), registry.method(name)
    return method.load(method.fit(job).weights, job.settings)


def test_nodes_share_a_subtree_just_as_far_as_their_surroundings_agree():
    amine, alcohol = np.split(subtrees_of(MOLECULES[8:10], Vocabulary.fit(MOLECULES), 3), 2)
    hops = np.arange(7)[::-1]  # from the end that differs
    np.testing.assert_array_equal(amine == alcohol, hops[:, None] > [1, 2, 3])


def test_a_molecule_that_is_given_as_a_plain_graph_has_the_same_subtrees():
    molecule, vocabulary = from_smiles("c1ccccc1C(=O)N"), Vocabulary.fit(MOLECULES)
    plain = replace(molecule, atoms=None, smiles=None)
    np.testing.assert_array_equal(subtrees_of([plain], vocabulary, 2), subtrees_of([molecule], vocabulary, 2))


def test_the_commonest_subtrees_are_kept_and_rare_ones_are_held_back(monkeypatch):
    monkeypatch.setattr(subtrees, "MOST_KNOWN", 2)
    known = Known.fit([np.array([[9, 9, 9, 5]]), *[np.array([[7]])] * 200, np.array([[5]])])
    assert known.keys.tolist() == [5, 7]
    assert known.scales.tolist() == pytest.approx([2 * (2 / subtrees.COMMON) ** 0.5, 2])


@pytest.mark.parametrize("name", ["capsgnn", "capsgnn-scalar"])
def test_only_the_subtrees_of_training_graphs_add_anything(name):
    model = trained(CHAINS, name, epochs=2)
    stranger = Graph.from_pairs(2, [(0, 1)], labels=("S", "S"))
    inputs = subtrees_of([MOLECULES[0], stranger], model.vocabulary, 3)
    known = np.isin(inputs, model.network.subtrees.keys.numpy())
    assert known[:3].all() and not known[3:].any()
    assert model.network.subtrees.table.abs().sum(dim=1).count_nonzero() > 0.5 * len(model.network.subtrees.keys)


def test_training_narrows_attention_when_it_is_asked_to():
    dataset = toy_dataset()
    found = [trained(dataset, epochs=30, batch_size=8, spread=limit).attend(dataset.graphs)[1] for limit in (1, 0.5)]
    free, narrowed = (np.mean(list(map(spread, attention))) for attention in found)
    assert narrowed < free - 0.2


def test_tuned_goes_by_whether_subtrees_can_recur_and_by_the_target():
    method, facts = registry.method("capsgnn"), CHAINS.statistics
    chosen = [
        method.configure(replace(facts, **changes))
        for changes in ({}, {"target_kind": "numbers"}, {"labels": 0}, {"edges": 2 * facts.nodes})
    ]
    assert [(each.subtrees, each.spread) for each in chosen] == [(3, 0.5), (3, 1), (0, 1), (0, 1)]
