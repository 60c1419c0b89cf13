"""Trained models with the data that they learned from: what runs and estimators alike judge new graphs with."""

import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import numpy as np

from capsmodel import registry
from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.matching import Matcher, options_for
from capsmodel.data.readers import Options
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError, InputError
from capsmodel.estimators.prediction import Prediction
from capsmodel.evaluation.calibration import Calibration
from capsmodel.training.method import Method, Weights
from capsmodel.training.settings import Settings
from capsmodel.training.trace import Answer, CapsuleLayer, CapsuleModel, Model

GRAPHS_AT_ONCE = 4096
REFERENCE_GRAPHS = 2_000  # what a new graph is compared with, to tell whether it is an outlier
_OUTLIER = "The graph is unlike the training data in capsule space: it lies further from it than any held-out graph."
FAR = 0.3  # Tanimoto similarity; compounds below it seldom share an activity
_FAR = f"No training compound has a similarity above {FAR}, so the answer is an extrapolation."
_CENSUS_WIDTH = 256


@dataclass(frozen=True, eq=False)
class Member:
    """One trained model."""

    weights: Weights
    fold: Fold


@dataclass(frozen=True, eq=False)
class Predictor:
    """The members' scores are averaged. Each has a space of its own, so only the first represents and explains."""

    method_name: str
    setting_values: dict[str, Any]
    dataset: Dataset
    members: tuple[Member, ...]
    calibration: Calibration
    layers: tuple[CapsuleLayer, ...] = field(repr=False)  # the first member's, for every graph of the dataset

    def __getstate__(self) -> dict[str, Any]:
        """For scikit-learn's parallel searches. What is cached is built again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def method(self) -> Method:
        return registry.method(self.method_name)

    @cached_property
    def settings(self) -> Settings:
        return self.method.settings.model_validate(self.setting_values)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        try:
            with own_random_numbers():
                return tuple(self.method.load(member.weights, self.settings) for member in self.members)
        except (RuntimeError, LookupError, TypeError, ValueError) as error:
            raise CapsError(f"The stored weights and settings do not fit {self.method.title}.") from error

    @property
    def explainers(self) -> tuple[CapsuleModel, ...]:
        if not self.method.has_capsules:
            raise InputError(f"{self.method.title} cannot explain its answers. Only capsule models do.")
        return cast(tuple[CapsuleModel, ...], self.models)

    @cached_property
    def training_graphs(self) -> Array:
        """Those that any member was trained on."""
        return np.unique(np.concatenate([member.fold.train for member in self.members]))

    @cached_property
    def options(self) -> Options:
        """How a new graph is read: by the dataset's recipe."""
        return options_for(self.dataset)

    @cached_property
    def matcher(self) -> Matcher:
        if self.method.has_capsules:
            return Matcher(self.dataset, set().union(*(model.known_labels for model in self.explainers)))
        graphs = (self.dataset.graphs[index] for index in self.training_graphs)
        return Matcher(self.dataset, {label for graph in graphs for label in graph.labels or ()})

    def predict(self, graphs: Sequence[Graph]) -> list[Prediction]:
        """For graphs that were read with `options`. One over a model's limit gets an objection."""
        starts = range(0, len(graphs), GRAPHS_AT_ONCE)
        return [found for start in starts for found in self._predict(graphs[start : start + GRAPHS_AT_ONCE])]

    def _predict(self, graphs: Sequence[Graph]) -> Iterator[Prediction]:
        matches = [self.matcher.match(graph) for graph in graphs]
        matched, models = [match.graph for match in matches], self.models
        try:
            prepared = self.method.prepare_graphs(matched, self.settings)
            answers = [model.answer(matched, prepared) for model in models]
        except InputError as error:
            if half := len(graphs) // 2:
                yield from self._predict(graphs[:half])
                yield from self._predict(graphs[half:])
            else:
                unknown = np.full((len(models), len(self.dataset.class_names)), np.nan)
                yield Prediction(matched[0], self.calibration, unknown, (f"No verdict. {error}",), str(error))
            return
        scores = np.stack([answer.scores for answer in answers], axis=1)
        nearest = self._nearest_compounds(graphs)
        for place, (match, is_outlier) in enumerate(zip(matches, self._outliers(answers[0]), strict=True)):
            doubts = (_OUTLIER,) * is_outlier + (_FAR,) * (place in nearest and nearest[place][1] <= FAR)
            warnings = match.warnings + doubts * (not match.objection)
            yield Prediction(
                match.graph, self.calibration, scores[place], warnings, match.objection, nearest.get(place)
            )

    def _nearest_compounds(self, graphs: Sequence[Graph]) -> dict[int, tuple[int, float]]:
        """By the position of each molecule: a position in the dataset, and the similarity."""
        molecules = [place for place, graph in enumerate(graphs) if graph.smiles]
        if not (molecules and self.dataset.statistics.molecules):
            return {}
        from capsmodel.data import similarity  # imports RDKit

        found, alike = similarity.nearest(similarity.fingerprints([graphs[k] for k in molecules]), self._fingerprints)
        return dict(zip(molecules, zip(self.training_graphs[found].tolist(), alike.tolist(), strict=True), strict=True))

    @cached_property
    def _fingerprints(self) -> Any:
        from capsmodel.data import similarity

        return similarity.stored_fingerprints(self.dataset.graphs, self.dataset.columns.smiles)[self.training_graphs]

    def represent(self, graphs: Sequence[Graph]) -> Array:
        """(B, features) for matched graphs."""
        return _positions(graphs, self.models[0].answer(graphs).layers)

    @cached_property
    def positions(self) -> Array:
        """The same for the dataset's graphs."""
        return _positions(self.dataset.graphs, self.layers)

    def neighbours(self, graph: Graph, among: Array) -> tuple[Array, Array]:
        """The dataset's graphs `among`, from the nearest to a matched graph, and how far each is."""
        distances = np.linalg.norm(self.positions[among] - self.represent([graph]), axis=1)
        order = np.argsort(distances, kind="stable")
        return among[order], distances[order]

    def _gaps(self, points: Array) -> Array:
        """Each point's distance to the nearest training graph."""
        from sklearn.metrics import pairwise_distances_argmin_min

        known = self.positions[_sample(self.members[0].fold.train)]
        return pairwise_distances_argmin_min(points.astype(np.float64), known.astype(np.float64))[1]

    @cached_property
    def _widest_gap(self) -> float:
        fold = self.members[0].fold
        held_out = _sample(np.concatenate([fold.validation, fold.test]))
        return self._gaps(self.positions[held_out]).max() if len(held_out) else np.inf

    def _outliers(self, answer: Answer) -> list[bool]:
        if not self.method.has_capsules:
            return [False] * len(answer.scores)
        return (self._gaps(_positions((), answer.layers)) > self._widest_gap + 1e-3).tolist()  # with room for rounding


def own_random_numbers() -> AbstractContextManager[None]:
    """Building a network draws from torch's global generator, which is the caller's too."""
    torch = sys.modules.get("torch")
    return torch.random.fork_rng(devices=[]) if torch else nullcontext()


def _sample(indices: Array) -> Array:
    return np.sort(np.random.default_rng(0).permutation(indices)[:REFERENCE_GRAPHS])


def _positions(graphs: Sequence[Graph], layers: Sequence[CapsuleLayer]) -> Array:
    """The model's own representation. Where it has none, each graph's count of nodes by label and degree."""
    if layers:
        return layers[0].values.reshape(len(layers[0].values), -1)
    counts = np.zeros((len(graphs), _CENSUS_WIDTH), np.float32)
    for row, graph in zip(counts, graphs, strict=True):
        for label, degree in zip(graph.labels or [""] * graph.num_nodes, graph.degrees, strict=True):
            row[(zlib.crc32(label.encode()) + degree) % _CENSUS_WIDTH] += 1
    return counts
