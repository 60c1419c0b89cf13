"""The estimators as scikit-learn sees them."""

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks as checks

from capsmodel import GraphClassifier, GraphRegressor

SHAPES = [shape(size) for size in range(5, 25) for shape in (nx.cycle_graph, nx.star_graph)]
KINDS = ["ring", "star"] * 20

WITHOUT_DATA = [
    checks.check_estimator_cloneable,
    checks.check_estimator_tags_renamed,
    checks.check_valid_tag_types,
    checks.check_estimator_repr,
    checks.check_no_attributes_set_in_init,
    checks.check_do_not_raise_errors_in_init_or_set_params,
    checks.check_mixin_order,
    checks.check_parameters_default_constructible,
    checks.check_get_params_invariance,
    checks.check_set_params,
]
WITH_DATA = [
    checks.check_fit_score_takes_y,
    checks.check_estimators_overwrite_params,
    checks.check_dont_overwrite_parameters,
    checks.check_estimators_fit_returns_self,
    checks.check_estimators_unfitted,
    checks.check_estimators_pickle,
    checks.check_pipeline_consistency,
    checks.check_methods_sample_order_invariance,
    checks.check_methods_subset_invariance,
    checks.check_dict_unchanged,
    checks.check_fit_idempotent,
    checks.check_fit_check_is_fitted,
    checks.check_requires_y_none,
    checks.check_transformers_unfitted,
]


def graphs_of(table):
    """The checks come with tables of numbers. A row becomes a star whose size follows its first number."""
    return [nx.star_graph(2 + int(np.clip(3 * row[0] + 6, 0, 30))) for row in np.asarray(table)]


class OfRows:
    def fit(self, rows, y):
        return super().fit(graphs_of(rows), y)

    def _read(self, rows):
        return super()._read(graphs_of(rows))


class RowClassifier(OfRows, GraphClassifier):
    pass


class RowRegressor(OfRows, GraphRegressor):
    pass


@pytest.mark.parametrize("check", WITHOUT_DATA, ids=lambda check: check.__name__)
@pytest.mark.parametrize("kind", [GraphClassifier, GraphRegressor])
def test_the_checks_of_the_interface_pass(kind, check):
    check(kind.__name__, kind(epochs=3))


@pytest.mark.parametrize("check", WITH_DATA, ids=lambda check: check.__name__)
@pytest.mark.parametrize("kind", [RowClassifier, RowRegressor])
def test_the_checks_that_fit_pass(kind, check):
    check(kind.__name__, kind("histogram", trees=10))


def test_settings_survive_clone_and_show_in_the_repr():
    copy = clone(GraphClassifier(epochs=3).set_params(layers=2, random_state=4))
    assert {"epochs": 3, "layers": 2, "random_state": 4}.items() <= copy.get_params().items()
    assert repr(copy) == "GraphClassifier(epochs=3, layers=2, random_state=4)"


def test_a_grid_search_covers_settings_that_were_never_named_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_HOME", str(tmp_path / "home"))
    grid = {"learning_rate": np.array([1e-9, 0.01]), "epochs": np.array([8])}
    search = GridSearchCV(GraphClassifier(batch_size=4), grid, cv=2, scoring="neg_log_loss", error_score="raise")
    assert search.fit(SHAPES, KINDS).best_params_["learning_rate"] == 0.01
    assert search.predict([nx.star_graph(9), nx.cycle_graph(9)]).tolist() == ["star", "ring"]
    assert not (tmp_path / "home").exists()


def test_it_can_end_a_pipeline_or_feed_one():
    ending = make_pipeline(FunctionTransformer(lambda sizes: [nx.star_graph(n) for n in sizes]), GraphRegressor("wl"))
    sizes = np.random.default_rng(0).permutation(np.repeat(np.arange(3, 13), 6))
    assert cross_val_score(ending, sizes.tolist(), 2.0 * sizes, cv=2).min() > 0.8
    feeding = make_pipeline(GraphClassifier("histogram", trees=10), LogisticRegression())
    assert cross_val_score(feeding, SHAPES, KINDS, cv=2).min() > 0.9
