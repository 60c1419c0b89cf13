import pytest

from dashboard.components.datasets.target_card import _round_edges


@pytest.mark.parametrize(
    ("low", "high", "edges"),
    [
        (-1, 3.66, [-1, 0, 1, 2, 3, 4]),
        (4.27, 9.22, [4, 5, 6, 7, 8, 9, 10]),
        (0.3, 0.9, [0.2, 0.4, 0.6, 0.8, 1.0]),
        (12, 48_000, [0, 1e4, 2e4, 3e4, 4e4, 5e4]),
        (7, 7, [7, 8]),
    ],
)
def test_numbers_are_counted_in_round_spans_that_hold_them_all(low, high, edges):
    found = _round_edges(low, high)
    assert found == pytest.approx(edges)
    assert found[0] <= low <= high <= found[-1]
