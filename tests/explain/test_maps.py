import time

import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from capsmodel.explain import tsne
from capsmodel.explain.maps import Atlas, Map, channels_of, sample
from capsmodel.training.trace import CapsuleLayer

RANDOM = np.random.default_rng(0)
CLUSTERS = np.repeat(np.arange(6), 30)
VECTORS = (4 * RANDOM.standard_normal((6, 8))[CLUSTERS] + RANDOM.standard_normal((180, 8))).astype(np.float32)


def settled(atlas, channels, perplexity=30):
    atlas.maps(channels, perplexity)
    while atlas.busy:
        time.sleep(0.02)
    return atlas.maps(channels, perplexity)


def test_affinities_equal_scikit_learns():
    from sklearn.manifold._t_sne import _joint_probabilities_nn
    from sklearn.neighbors import NearestNeighbors

    distances = NearestNeighbors(n_neighbors=31).fit(VECTORS).kneighbors_graph(mode="distance").power(2)
    expected = _joint_probabilities_nn(distances, 10, 0).toarray()
    np.testing.assert_allclose(tsne.affinities(VECTORS, 10).toarray(), expected, atol=2e-3 * expected.max())


def test_the_kernel_gives_the_gradient_of_the_divergence():
    joint, points = tsne.affinities(VECTORS, 10), RANDOM.standard_normal((180, 2)).astype(np.float32)
    gaps = points[:, None] - points
    closeness = (1 - np.eye(180)) / (1 + (gaps**2).sum(axis=-1))
    expected = 4 * (((3 * joint.toarray() - closeness / closeness.sum()) * closeness)[..., None] * gaps).sum(axis=1)
    found = tsne.gradient(
        points.T.copy(), joint.indptr.astype(np.int64), joint.indices.astype(np.int32), joint.data, 3.0
    )
    np.testing.assert_allclose(found.T, expected, atol=1e-6)


def test_tsne_keeps_neighbours_better_than_pca_and_places_a_new_point_in_its_cluster():
    points = tsne.tsne(VECTORS)
    assert trustworthiness(VECTORS, points) > max(0.97, trustworthiness(VECTORS, tsne.principal_plane(VECTORS)))
    placed = Map(VECTORS, points, True).place(VECTORS[CLUSTERS == 2].mean(axis=0))
    assert CLUSTERS[np.linalg.norm(points - placed, axis=1).argmin()] == 2


@pytest.mark.parametrize(
    "vectors", [VECTORS[:1], VECTORS[:6], VECTORS[:, :1], np.zeros((40, 8)), np.repeat(VECTORS[:2], 100, axis=0)]
)
def test_few_points_one_dimension_and_repeats_give_a_finite_map(vectors):
    points = tsne.tsne(vectors)
    assert points.shape == (len(vectors), 2)
    assert np.isfinite(points).all()


def test_the_atlas_answers_with_pca_then_keeps_tsne_and_mends_a_damaged_cache(tmp_path):
    assert not Atlas(tmp_path).maps([VECTORS[:50]], 30)[0].is_tsne
    (ready,) = settled(Atlas(tmp_path), [VECTORS])
    assert ready.is_tsne
    np.testing.assert_array_equal(Atlas(tmp_path).maps([VECTORS], 30)[0].points, tsne.tsne(VECTORS))
    assert not np.array_equal(settled(Atlas(tmp_path), [VECTORS], 5)[0].points, ready.points)
    for path in tmp_path.glob("*.safetensors"):
        path.write_bytes(b"cut")
    np.testing.assert_array_equal(settled(Atlas(tmp_path), [VECTORS])[0].points, ready.points)


def test_channels_are_the_joined_class_capsules_then_each_capsule():
    voting = CapsuleLayer("Graph capsules", "voting", ("one", "two"), VECTORS.reshape(180, 2, 4))
    channels = channels_of([voting, CapsuleLayer("Class capsules", "class", ("a", "b"), -voting.values)])
    assert list(channels) == ["All class capsules", "Class capsule: a", "Class capsule: b", "one", "two"]
    np.testing.assert_array_equal(channels["All class capsules"].vectors, -VECTORS)
    np.testing.assert_array_equal(channels["two"].vectors, VECTORS[:, 4:])


def test_large_datasets_are_sampled_the_same_way_each_time():
    chosen = sample(np.arange(9000))
    assert len(set(chosen)) == 5000
    np.testing.assert_array_equal(chosen, sample(np.arange(9000)))
