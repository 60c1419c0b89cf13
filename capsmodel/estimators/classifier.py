"""The estimator for one class, or for several yes/no labels."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets

from capsmodel.arrays import Array
from capsmodel.data.targets import Kind
from capsmodel.errors import InputError
from capsmodel.estimators.base import GraphEstimator, Graphs, column_names


class GraphClassifier(ClassifierMixin, GraphEstimator):
    """Any method of CapsLens as a scikit-learn classifier of graphs.

    `y` has a class for each graph, or a column of 1 and 0 for each of several labels, with NaN for gaps.

    Args:
        method: A name from `capsmodel train --help`, such as "capsgnn", "fingerprint" or "wl".
        preset: One of the method's presets; by default "tuned".
        random_state: The seed of the training and of the validation graphs.
        validation_share: The graphs held out to choose the epoch or settings and to calibrate. With 0, all train.
        metric: What is chosen by. By default accuracy, PR-AUC for a rare class, and ROC AUC for labels.
        label: The networkx node attribute that holds a node's category; by default the likeliest one.
        attributes: The numeric networkx node attributes to read.
        directed: Keep the direction of edges.
        settings: Any of the method's settings, such as `epochs=20`.
    """

    classes_: Array

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _encode(self, y: ArrayLike) -> tuple[Array, tuple[str, ...], Kind]:
        given = np.asarray(y)
        if given.ndim == 2 and given.shape[1] > 1:
            gaps = pd.isna(given)
            if len(odd := np.argwhere(~gaps & ~np.isin(np.where(gaps, 0, given), (0, 1)))):
                raise InputError(f"Several labels must be 1, 0 or NaN. y{odd[0].tolist()} is {given[*odd[0]]!r}.")
            self.classes_ = np.arange(given.shape[1])
            return np.where(gaps, np.nan, given).astype(np.float64), column_names(y, given.shape[1]), "labels"
        if given.size != len(given):
            raise InputError(f"y must have one class for each graph, or a column for each label. Got {given.shape}.")
        if len(gaps := np.flatnonzero(pd.isna(given))):
            raise InputError(f"Every graph needs a class, and y[{gaps[0]}] is missing.")
        check_classification_targets(given)
        self.classes_, codes = np.unique(given.ravel(), return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("Training needs two classes or more, and y has only one class.")
        return codes.astype(np.int64), tuple(map(str, self.classes_)), "classes"

    def predict(self, graphs: Graphs) -> Array:
        """The class with the highest score, or for several labels (graphs, labels) of 1 and 0."""
        scores = self._scores(graphs)
        if self.predictor_.calibration.target.exclusive:
            return self.classes_[scores.argmax(axis=1)]
        return (self._probabilities(scores) > 0.5).astype(np.int64)

    def predict_proba(self, graphs: Graphs) -> Array:
        """(graphs, classes or labels), calibrated on the validation graphs.

        A rare class is predicted when it is likelier than usual, which can be well under a half.
        """
        return self._probabilities(self._scores(graphs))

    def _probabilities(self, scores: Array) -> Array:
        calibration = self.predictor_.calibration
        if calibration.target.exclusive:
            return calibration.shares(scores)
        return np.column_stack([calibration.probabilities(scores, column) for column in range(scores.shape[1])])

    def score(self, graphs: Graphs, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy. For several labels, that of the cells that are not gaps."""
        predicted = self.predict(graphs)
        given = np.asarray(y).reshape(predicted.shape)
        known = ~pd.isna(given)
        weights = np.broadcast_to(np.ones(len(given)) if sample_weight is None else sample_weight, given.T.shape).T
        return float(np.average(given[known] == predicted[known], weights=weights[known]))

    def _outputs(self) -> dict[str, Any]:
        return {"classes": self.classes_.tolist()}

    def _restore(self, outputs: dict[str, Any]) -> None:
        target = self.predictor_.calibration.target
        self.classes_ = np.array(outputs.get("classes", target.names if target.exclusive else range(len(target.names))))
