"""A stored baseline on unseen graphs, and from a damaged file."""

from dataclasses import replace

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.baselines.counts import Counts
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError, InputError
from capsmodel.store import catalogue
from capsmodel.training.method import Weights
from tests.baselines.fitting import COUNTING, fit, job_for, model_for, score
from tests.support import toy_dataset

MOLECULES = tuple(from_smiles(f"{'C' * length}{group}") for length in range(1, 11) for group in ("O", "c1ccccc1"))


def molecules(graphs=MOLECULES):
    return Dataset("Chains", tuple(graphs), np.arange(20) % 2, ("alcohol", "arene"), "heavy atoms")


def bare(graph):
    return replace(graph, atoms=None, smiles=None)


@pytest.mark.parametrize("name", COUNTING)
def test_test_graphs_leave_no_trace_in_the_model(name):
    dataset = toy_dataset(30)
    other = replace(dataset, graphs=dataset.graphs[:24] + toy_dataset(6, classes=6, seed=1).graphs)
    settings = job_for(name, dataset).settings.model_dump()
    first, second = (fit(name, data, **settings).weights for data in (dataset, other))
    assert first.vocabulary == second.vocabulary
    for key, array in first.tensors.items():
        np.testing.assert_allclose(array.astype(float), second.tensors[key].astype(float), atol=1e-6, err_msg=key)


@pytest.mark.parametrize("name", ["histogram", "fingerprint", "wl", "gk", "mlg", "graph2vec", "gcn"])
def test_the_view_puts_graphs_of_a_class_together(name):
    dataset = toy_dataset(60)
    (layer,) = fit(name, dataset, **{"epochs": 10} if name == "gcn" else {}).layers
    assert (layer.role, layer.values.shape) == ("view", (60, 1, 32))
    nearest = np.linalg.norm(layer.values[36:] - layer.values[:36, 0], axis=2).argmin(axis=1)
    assert (dataset.targets[nearest] == dataset.targets[36:]).mean() > 0.85


@pytest.mark.parametrize("name", ["fingerprint", "wl"])
@pytest.mark.parametrize("trained_on", [MOLECULES, [*map(bare, MOLECULES)]], ids=["smiles", "elements"])
def test_a_molecule_scores_the_same_with_and_without_its_atom_details(name, trained_on):
    model = model_for(name, molecules(trained_on))
    scores = model.answer(MOLECULES).scores
    np.testing.assert_allclose(model.answer([*map(bare, MOLECULES)]).scores, scores)
    assert score(scores, molecules(), np.arange(20)) == 1


def test_labels_are_ignored_by_a_model_that_saw_none():
    dataset = toy_dataset()
    plain = tuple(replace(graph, labels=None) for graph in dataset.graphs)
    model = model_for("wl", replace(dataset, graphs=plain))
    np.testing.assert_array_equal(model.answer(dataset.graphs).scores, model.answer(plain).scores)


def test_an_unseen_graph_past_a_methods_limit_is_refused():
    with pytest.raises(InputError, match="the limit is 6,000"):
        model_for("mlg", toy_dataset(20)).answer([Graph.from_pairs(7000, [])])


def damages(array):
    if array.ndim and len(array):
        yield array[:-1]
    yield array[..., None]
    if array.size and array.dtype != np.uint64:  # any hash is as good as another
        yield np.full(array.shape, np.inf) if array.dtype.kind == "f" else np.full(array.shape, np.nan)


@pytest.mark.parametrize("name", ["majority", "histogram", "linear", "wl", "mlg", "dgk", "dgcnn"])
def test_every_array_is_checked(name):
    method, job = registry.method(name), job_for(name, toy_dataset(20), **{"epochs": 1} if name == "dgcnn" else {})
    weights = method.fit(job).weights
    for key, array in weights.tensors.items():
        others = {other: kept for other, kept in weights.tensors.items() if other != key}
        for tensors in (others, *({**others, key: damaged} for damaged in damages(array))):
            with pytest.raises(CapsError, match="damaged"):
                method.load(Weights(tensors, weights.vocabulary), job.settings).answer(job.dataset.graphs[:2])


@pytest.mark.parametrize(
    ("name", "key"),
    [
        *(("histogram", f"forest/{part}") for part in ("starts", "jumps", "slots")),
        *(("wl", key) for key in ("support/columns", "support/starts", "landmarks")),
    ],
)
@pytest.mark.parametrize("shift", [-1, 60_000])
def test_an_index_that_points_outside_is_refused_on_loading(name, key, shift):
    method, job = registry.method(name), job_for(name, toy_dataset(20))
    weights = method.fit(job).weights
    with pytest.raises(CapsError, match="damaged"):
        method.load(
            Weights({**weights.tensors, key: weights.tensors[key].astype(int) + shift}, weights.vocabulary),
            job.settings,
        )


def test_a_tree_that_leads_into_the_next_is_refused():
    method, job = registry.method("histogram"), job_for("histogram", toy_dataset(20))
    weights = method.fit(job).weights
    weights.tensors["forest/jumps"][0] = weights.tensors["forest/starts"][1]
    with pytest.raises(CapsError, match="damaged"):
        method.load(weights, job.settings)


def test_fingerprints_learn_molecules():
    assay = catalogue.load(catalogue.DEFAULT)
    order = np.random.default_rng(0).permutation(len(assay))[:600]
    fold = Fold(order[:400], order[400:450], order[450:])
    assert score(fit("fingerprint", assay, fold).scores, assay, fold.test) > 0.7


def test_fingerprints_of_plain_graphs_see_labels_and_bonds_but_not_node_order():
    chain = Graph.from_pairs(4, [(0, 1), (1, 2), (2, 3)], ["single", "single", "double"], labels=tuple("CCCO"))
    others = replace(chain, labels=tuple("CCCN")), replace(chain, edge_labels=("single",) * 3)
    method = registry.method("fingerprint")
    prepared = method.prepare_graphs((chain, chain.subgraph([2, 0, 3, 1]), *others), method.settings())
    rows = Counts.from_arrays(prepared).matrix.toarray()
    assert (rows == rows[0]).all(axis=1).tolist() == [True, True, False, False]
