"""What the classifier and the regressor share: a thin scikit-learn face on `Method.fit` and a `Predictor`."""

import os
import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from capsmodel import registry
from capsmodel.arrays import Array
from capsmodel.data import convert
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Options
from capsmodel.data.readers.text import listed
from capsmodel.data.splits import Fold
from capsmodel.data.targets import Kind
from capsmodel.errors import InputError
from capsmodel.estimators import saving
from capsmodel.estimators.prediction import Prediction
from capsmodel.estimators.predictor import Member, Predictor, own_random_numbers
from capsmodel.evaluation.calibration import Calibration
from capsmodel.training.method import Job
from capsmodel.training.task import Task

if TYPE_CHECKING:
    from capsmodel.plots.notebook import ChannelMaps, Explanations

# One graph or many, as SMILES, RDKit molecules, networkx graphs or torch-geometric data.
Graphs: TypeAlias = Iterable[Any] | Any


class GraphEstimator(TransformerMixin, BaseEstimator):
    predictor_: Predictor
    chosen_: dict[str, float | int | str]

    def __init__(
        self,
        method: str = "capsgnn",
        preset: str | None = None,
        random_state: int | np.random.RandomState | None = 0,
        *,
        validation_share: float = 0.1,
        metric: str | None = None,
        label: str | None = None,
        attributes: Sequence[str] = (),
        directed: bool = False,
        **settings: Any,
    ) -> None:
        self.method, self.preset, self.random_state = method, preset, random_state
        self.validation_share, self.metric = validation_share, metric
        self.label, self.attributes, self.directed = label, attributes, directed
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._settings

    def set_params(self, **params: Any) -> Self:
        """Any name that is not the estimator's own is a setting of the method, and is checked by `fit`."""
        own = self._get_param_names()
        self._settings = self._settings | {name: value for name, value in params.items() if name not in own}
        for name in params.keys() & own:
            setattr(self, name, params[name])
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        tags.target_tags.multi_output = True
        return tags

    def fit(self, graphs: Graphs, y: ArrayLike) -> Self:
        """Train in this process, on one thread. Equal input and `random_state` give an equal model."""
        method = registry.method(self.method)
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        targets, names, kind = self._encode(y)
        options = Options(self.label, attributes=tuple(self.attributes), directed=self.directed)
        dataset = convert.to_graphs(graphs, options).dataset("the training data", targets, names, kind)
        settings = method.configure(dataset.statistics, self.preset, _plain(self._settings))
        if warning := method.cost(dataset.statistics, settings).warning:
            warnings.warn(warning, stacklevel=2)
        seed, target = self._seed(), dataset.target.scored_by(self.metric)
        fold, prepared = self._divide(dataset, seed), method.prepare(dataset, settings, Task())
        with threadpool_limits(1), own_random_numbers():
            fit = method.fit(Job(dataset, prepared, fold, settings, seed, target=target))
        assert fit.weights is not None
        members, calibration = (Member(fit.weights, fold),), Calibration.of(target, [fit.scores], [fold], targets)
        self.predictor_ = Predictor(self.method, settings.model_dump(), dataset, members, calibration, fit.layers)
        self.chosen_ = dict(fit.chosen)
        return self

    def _encode(self, y: ArrayLike) -> tuple[Array, tuple[str, ...], Kind]:
        """`y` as a dataset's targets, their names and their kind."""
        raise NotImplementedError

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral) and 0 <= self.random_state < 2**32:
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _divide(self, dataset: Dataset, seed: int) -> Fold:
        """Every stratum gives its share of the validation graphs, and keeps at least one graph for training."""
        share: Any = self.validation_share
        if not isinstance(share, Real) or not 0 <= self.validation_share <= 0.5:
            raise InputError(f"validation_share must be a number from 0 to 0.5. Got {share!r}.")
        strata = dataset.target.strata(dataset.targets)
        shuffled = np.random.RandomState(seed).permutation(len(dataset))
        order = shuffled[np.argsort(strata[shuffled], kind="stable")]
        due = np.diff(np.floor(np.arange(len(order) + 1) * self.validation_share + 1e-9)) > 0
        held = due & (np.bincount(strata)[strata[order]] > 1)
        return Fold(np.sort(order[~held]), np.sort(order[held]), order[:0])

    def _read(self, graphs: Graphs) -> Sequence[Graph]:
        check_is_fitted(self, "predictor_")
        return convert.to_graphs(graphs, self.predictor_.options).graphs

    def judge(self, graphs: Graphs) -> list[Prediction]:
        """The full answer for each graph, with its warnings, as `capsmodel.classify` gives it."""
        read = self._read(graphs)
        return self.predictor_.predict(read)

    def _scores(self, graphs: Graphs) -> Array:
        """(B, K). A graph that cannot be scored is an error, and one that cannot be trusted a warning."""
        predictions = self.judge(graphs)
        doubted = {number: found.objection for number, found in enumerate(predictions) if found.objection}
        for number in doubted:
            if np.isnan(predictions[number].lengths).any():
                raise InputError(f"The graph at index {number} cannot be scored. {doubted[number]}")
        if doubted:
            places, reason = listed(list(map(str, doubted))), next(iter(doubted.values()))
            warnings.warn(f"The answers at these indices are guesses: {places}. {reason}", stacklevel=3)
        return np.array([found.lengths for found in predictions], dtype=np.float64)

    def _matched(self, graphs: Graphs) -> list[Graph]:
        return [self.predictor_.matcher.match(graph).graph for graph in self._read(graphs)]

    def transform(self, graphs: Graphs) -> Array:
        """(graphs, features): the graph capsules, joined, or the method's own representation."""
        matched = self._matched(graphs)
        return self.predictor_.represent(matched)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self, "predictor_")
        return np.array([f"{self.method}{k}" for k in range(self.predictor_.positions.shape[1])], dtype=object)

    def explain(self, graphs: Graphs) -> "Explanations":
        """One for each graph, with `.attention`, `.contributions` and `.scores`. Capsule models only."""
        from capsmodel.plots.notebook import Explanation, Explanations

        read = self._read(graphs)
        model, target = self.predictor_.explainers[0], self.predictor_.calibration.target
        matches, names = map(self.predictor_.matcher.match, read), self.predictor_.dataset.node_names
        return Explanations(Explanation(m.graph, model.trace(m.graph), target, m.warnings, names) for m in matches)

    def maps(self) -> "ChannelMaps":
        """A map of the training data for each capsule channel, or of the method's own representation."""
        from capsmodel.plots.notebook import ChannelMaps

        check_is_fitted(self, "predictor_")
        if not self.predictor_.layers:
            raise InputError(f"{self.predictor_.method.title} has no representation of its own to map.")
        return ChannelMaps(self.predictor_.layers, self.predictor_.dataset)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file for `capsmodel.load_model`. It holds the training graphs too."""
        check_is_fitted(self, "predictor_")
        params = self.get_params() | {"attributes": list(self.attributes)}
        if isinstance(self.random_state, np.random.RandomState):
            params["random_state"] = None
        saving.save(Path(path), self.predictor_, {"params": _plain(params), "chosen": self.chosen_, **self._outputs()})

    def _outputs(self) -> dict[str, Any]:
        """As JSON, what `_encode` kept of the form of `y`."""
        raise NotImplementedError

    def _restore(self, outputs: dict[str, Any]) -> None:
        """Undo `_outputs`. Without them, answers take the form of the dataset's targets."""
        raise NotImplementedError


def _plain(values: dict[str, Any]) -> dict[str, Any]:
    """A search over a NumPy range gives NumPy's numbers."""
    return {name: value.item() if isinstance(value, np.generic) else value for name, value in values.items()}


def column_names(y: Any, count: int) -> tuple[str, ...]:
    """Those of a data frame or series, or else numbered ones."""
    given = getattr(y, "columns", [getattr(y, "name", None)])
    names = tuple(str(name) for name in given if name is not None)
    if len(set(names)) == count:
        return names
    return ("y",) if count == 1 else tuple(f"y{column}" for column in range(count))
