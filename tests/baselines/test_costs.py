import pytest

from capsmodel import registry
from capsmodel.baselines.specs import QUICK
from capsmodel.data.dataset import Statistics
from capsmodel.errors import InputError


def cost(name, graphs=4000, mean_nodes=30, max_nodes=100, degree=2, labels=30):
    nodes = graphs * mean_nodes
    data = Statistics(graphs, (graphs // 2,) * 2, nodes, nodes * degree // 2, max_nodes, labels, 0, False)
    method = registry.method(name)
    return method.cost(data, method.configure(data))


def test_the_quick_baselines_start_without_a_warning_on_an_ordinary_dataset():
    assert [cost(name).warning for name in QUICK] == [None] * 3


def test_long_or_large_work_is_announced():
    assert "GB of memory" in cost("wl", graphs=15_000).warning
    assert "hours of one core" in cost("ecc", graphs=5000, mean_nodes=75, degree=66).warning


@pytest.mark.parametrize(
    ("name", "size"), [("wl", {"graphs": 30_000}), ("sp", {"max_nodes": 50_000}), ("mlg", {"max_nodes": 7000})]
)
def test_methods_that_are_not_linear_have_limits(name, size):
    with pytest.raises(InputError, match="the limit is"):
        cost(name, **size)


def test_the_histogram_floor_takes_the_largest_dataset():
    assert cost("histogram", graphs=200_000).warning is None


def test_fingerprints_refuse_graphs_without_labels():
    with pytest.raises(InputError, match="need molecules"):
        cost("fingerprint", labels=0)


def test_minmax_and_the_fingerprint_forest_take_a_large_screen():
    for name in ("minmax", "fingerprint"):
        assert cost(name, graphs=41_000, mean_nodes=25).memory_bytes < 8 * 2**30
