"""An estimator around models that are already trained."""

import os
from pathlib import Path
from typing import Any

from capsmodel.errors import InputError
from capsmodel.estimators import saving
from capsmodel.estimators.classifier import GraphClassifier
from capsmodel.estimators.predictor import Predictor
from capsmodel.estimators.regressor import GraphRegressor


def around(predictor: Predictor, stored: dict[str, Any]) -> GraphClassifier | GraphRegressor:
    """`stored` has the estimator's `params`, and whatever else its `save` wrote."""
    kind = GraphRegressor if predictor.calibration.target.continuous else GraphClassifier
    estimator = kind(**stored["params"])
    estimator.attributes = tuple(estimator.attributes)
    estimator.predictor_, estimator.chosen_ = predictor, stored.get("chosen", {})
    estimator._restore(stored)
    return estimator


def load_model(path: str | os.PathLike[str]) -> GraphClassifier | GraphRegressor:
    """The estimator that `save` wrote to this file."""
    predictor, stored = saving.load(Path(path))
    try:
        return around(predictor, stored)
    except (KeyError, TypeError) as error:
        raise InputError(f"The model in {path} cannot be loaded. It is damaged.") from error
