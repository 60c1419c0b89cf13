from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import stratified_folds
from capsmodel.data.targets import Classes, Numbers
from capsmodel.explain import channels, faithfulness
from capsmodel.explain.faithfulness import Claim
from capsmodel.explain.maps import Channel

RANDOM = np.random.default_rng(0)
TARGETS = np.arange(600) % 3
FOLD = stratified_folds(TARGETS, 0)[0]
CLASSES = Classes(("oxygen", "other"))
NOISE = RANDOM.standard_normal((600, 4))


class CountsOxygen:
    """Its first class's score is the number of O nodes; it attends to the others."""

    def capsules(self, graphs, silenced=()):
        return SimpleNamespace(lengths=np.array([[graph.labels.count("O"), 0.5] for graph in graphs]))

    def trace(self, graph):
        oxygen = np.array(graph.labels) == "O"
        return SimpleNamespace(
            lengths=self.capsules([graph]).lengths[0],
            contributions=np.column_stack([oxygen, 0 * oxygen]),
            measure=SimpleNamespace(name="Attention", values=1.0 * ~oxygen[:, None]),
            feeds=1.0 * oxygen[:, None],
        )


def claim(target, mean=0):
    return lambda scores: Claim.of(target, scores, 0, np.array([mean, 0]))


def chain(labels):
    return Graph.from_pairs(len(labels), [(n, n + 1) for n in range(len(labels) - 1)], labels=tuple(labels))


def sides(first, second):
    return np.select([first == TARGETS, second == TARGETS], [0.0, 1.0], np.nan)


def test_separation_is_for_the_chosen_pair_and_judged_on_held_out_graphs():
    vectors = NOISE + 10 * (TARGETS == 2)[:, None]
    assert channels.separation(vectors, sides(0, 2), FOLD) == 1
    assert channels.separation(vectors, sides(0, 1), FOLD) == pytest.approx(0.5, abs=0.15)
    assert np.isnan(channels.separation(vectors, sides(0, 7), FOLD))
    vectors[channels.held_out(FOLD)] *= -1
    assert channels.separation(vectors, sides(0, 2), FOLD) == 0


def test_explained_variance_leaves_out_gaps_and_is_nothing_for_noise():
    values = np.where(TARGETS == 0, np.nan, 100 + 3 * NOISE[:, 1])
    assert channels.explained_variance(NOISE, values, FOLD) == pytest.approx(1, abs=1e-3)
    assert channels.explained_variance(NOISE[::-1], values, FOLD) == pytest.approx(0, abs=0.1)


def test_constant_channels_are_dead_and_rotated_ones_are_duplicates():
    rotation, _ = np.linalg.qr(RANDOM.standard_normal((4, 4)))
    vectors = {"a": NOISE, "b": 0.7 + 1e-4 * NOISE, "c": 0.3 * NOISE @ rotation, "d": NOISE[::-1]}
    found = channels.flags([Channel(name, "voting", 0, each) for name, each in vectors.items()])
    assert found == {"b": "Dead: nearly the same for every graph", "c": "Duplicate of a"}


def test_statistics_count_rings_and_label_shares():
    triangle_and_loner = Graph.from_pairs(4, [(0, 1), (1, 2), (2, 0)], labels=("C", "C", "C", "O"))
    table = channels.graph_statistics(
        Dataset("", (triangle_and_loner, chain("CO")), np.arange(2), ("a", "b"), "heavy atoms")
    )
    assert table["Rings"].tolist() == [1, 0]
    assert table["Density"].tolist() == [0.5, 1]
    assert table["Share of O"].tolist() == [0.25, 0.5]


def test_a_channel_tracks_the_statistic_that_it_encodes():
    explained = channels.tracked(NOISE, pd.DataFrame({"other": RANDOM.random(600), "size": np.exp(NOISE[:, 1])}), FOLD)
    assert explained.index[0] == "size"
    assert explained["size"] > 0.9
    assert explained["other"] < 0.1


def test_class_distances():
    found = channels.class_distances(np.array([[0.0], [2], [10], [12]]), np.array([0, 0, 2, 2]))
    assert (found.within, found.between) == (1, 100)


def test_deleting_by_a_true_explanation_falls_fastest():
    curves = faithfulness.deletion_curves(CountsOxygen(), [chain("OOCCCCCCCC")] * 20 + [chain("O")], claim(CLASSES))
    lead = curves[curves["graph"] < 20].groupby(["order", "deleted"])["lead"].mean()
    assert lead["Contributions", 0.0] == lead["Attention", 0.5] == 1.5
    assert lead["Contributions", 0.2] == -0.5 < lead["Random", 0.2] < 1.5


@pytest.mark.parametrize(("mean", "leads"), [(0.5, [1.5, -0.5]), (3, [1, 1])])
def test_a_number_is_undone_by_moving_it_to_the_training_mean_from_either_side(mean, leads):
    curves = faithfulness.deletion_curves(CountsOxygen(), [chain("OOCCCCCCCC")], claim(Numbers(("O", "x")), mean))
    assert curves.set_index(["order", "deleted"])["lead"]["Contributions"][[0.0, 0.2]].tolist() == leads


def test_fold_agreement_is_the_overlap_of_the_top_nodes():
    traces = [CountsOxygen().trace(chain(labels)) for labels in ("OOCCCCCCCC", "OOCCCCCCCC", "OCCCCCCCCO")]
    found = faithfulness.fold_agreement(traces, Claim(CLASSES, 0))
    assert found.overlap == pytest.approx(2 / 3)
    assert found.chance == 0.2
    np.testing.assert_allclose(found.picked_by[[0, 1, 2, 9]], [1, 2 / 3, 0, 1 / 3])
