"""The rival explainers of the benchmark are given the model itself, and the generated set gives nothing away."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.explain.algorithm.utils import set_masks

from benchmarks import explainers, marked
from capsmodel.data.graph import Graph
from capsmodel.data.targets.metrics import area_under_roc
from capsmodel.training.structure import structure_of
from tests.baselines.fitting import model_for
from tests.support import toy_dataset

TOY = toy_dataset(classes=3)


@pytest.fixture(scope="module")
def model():
    return model_for("capsgnn", TOY, epochs=3, smoothing=1)


def test_without_a_mask_gnn_explainer_sees_the_models_own_scores(model):
    masked, (lengths,) = explainers.Masked(model, TOY.graphs[1]), model.answer(TOY.graphs[1:2]).scores
    found = masked(masked.batch.x, masked.batch.edge_index).exp()[0]
    np.testing.assert_allclose(found, lengths / lengths.sum(), atol=1e-5)


def test_nothing_passes_along_a_masked_edge(model):
    masked = explainers.Masked(model, Graph.from_pairs(3, [(0, 1), (1, 2)], labels=tuple("CNO")))
    x, edge_index, seen = masked.batch.x.clone().requires_grad_(), masked.batch.edge_index, []
    masked.network.encoder.register_forward_hook(lambda _, __, capsules: seen.append(capsules))
    for mask, heard in ((torch.ones(4), [True] * 3), ((edge_index != 2).all(dim=0).float(), [True, True, False])):
        set_masks(masked, mask, edge_index, apply_sigmoid=False)
        masked(x, edge_index)
        reach = torch.autograd.grad(seen[-1][0].sum(), x)[0].abs().amax(dim=1)
        assert (reach > 1e-6).tolist() == heard


def test_integrated_gradients_add_up_to_the_change_in_the_lead(model):
    batch = model.inputs(TOY.graphs[1:2]).batch(np.arange(1))
    with torch.no_grad():
        change = (model.network.scores(batch) - model.network.scores(replace(batch, x=0 * batch.x)))[0]
    found = explainers.integrated_gradients(model, TOY.graphs[1], 1, steps=400)
    assert found.sum() == pytest.approx(float(change[1] - change[[0, 2]].mean()), rel=0.03)


def test_no_input_gives_the_planted_word_away():
    dataset = marked.words(240)
    marks, letters = (np.concatenate([getattr(g, part) for g in dataset.graphs]) for part in ("marked", "labels"))
    for column in [*structure_of(dataset.graphs).T, *(letters == letter for letter in "ABCD")]:
        assert area_under_roc(column.astype(float), marks) == pytest.approx(0.5, abs=0.04)
    for graph, target in zip(dataset.graphs[:30], dataset.targets, strict=False):
        assert marked.spellings(graph.subgraph(np.flatnonzero(graph.marked)), marked.WORDS[target]) == 1
