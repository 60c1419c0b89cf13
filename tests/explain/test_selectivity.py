from types import SimpleNamespace

import numpy as np
import pytest
import torch

from capsmodel.data.graph import Graph
from capsmodel.explain.faithfulness import Claim
from capsmodel.explain.selectivity import alignments, median_alignment, selectivity, spread
from capsmodel.nn.attention import strongest
from capsmodel.training.inputs import Inputs, Vocabulary
from tests.support import toy_dataset


def test_spread_is_the_share_of_nodes_that_attention_lies_on():
    assert spread(np.full((8, 3), 1 / 8)) == pytest.approx(1)
    assert spread(np.eye(8)[:, :2]) == pytest.approx(2 / 8)


def test_the_top_third_is_taken_in_each_graph_and_rounded_up():
    graphs = [Graph.from_pairs(nodes, []) for nodes in (3, 1, 4)]
    batch = Inputs(graphs, Vocabulary.fit(graphs)).batch(np.arange(3))
    kept = strongest(torch.tensor([7.0, 9, 8, 0, 2, 1, 4, 3]), batch, 1 / 3)
    assert kept.tolist() == [False, True, False, True, False, False, True, True]


def test_a_verdict_stands_when_the_same_class_is_ahead():
    def attend(graphs, kept=1.0):
        return np.array([[0.9, 0.1], [0.2, 0.8] if kept == 1 else [0.4, 0.3]]), [np.eye(4)[:, :1], np.ones((2, 1))]

    target = toy_dataset().target
    spreads, stands = selectivity(SimpleNamespace(attend=attend), [], lambda scores: Claim(target, scores.argmax()))
    assert spreads == pytest.approx([0.25, 1])
    assert stands.tolist() == [True, False]


def test_alignment_ignores_rotation_and_scale():
    random = np.random.default_rng(0)
    first, other = random.normal(size=(2, 2000, 4))
    turned = 5 + 3 * first @ np.linalg.qr(random.normal(size=(4, 4)))[0]
    capsules = np.stack([first, turned, other, np.ones_like(first)], axis=1)
    assert alignments(capsules)[0] == pytest.approx([1, 1, 0, 0], abs=0.01)
    assert median_alignment(capsules[:, :2]) == pytest.approx(1)
