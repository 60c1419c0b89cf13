"""A run's stored folds as a predictor, and as an estimator."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from capsmodel.errors import InputError
from capsmodel.estimators.predictor import Member, Predictor
from capsmodel.evaluation.calibration import Calibration
from capsmodel.store.runs import FINAL, Run

if TYPE_CHECKING:
    from capsmodel.estimators.classifier import GraphClassifier
    from capsmodel.estimators.regressor import GraphRegressor


def finished_folds(run: Run) -> tuple[int, ...]:
    if not (folds := run.finished_folds()):
        raise InputError(f"Run {run.id} has no finished fold yet.")
    return folds


def judging_folds(run: Run) -> tuple[int, ...]:
    """The models that judge new graphs: the final one where there is one, or else all finished folds."""
    return (FINAL,) if run.has_final else finished_folds(run)


def predictor_of(run: Run, folds: Sequence[int] | None = None) -> Predictor:
    """Whichever models judge, the validation graphs of all finished folds calibrate them."""
    run.implementation()  # its plugin may have been edited since the last call
    return _predictor(run, judging_folds(run) if folds is None else tuple(folds), finished_folds(run))


@lru_cache(maxsize=8)
def _predictor(run: Run, folds: tuple[int, ...], finished: tuple[int, ...]) -> Predictor:
    dataset, members = run.dataset(), tuple(Member(run.weights(fold), run.parts(fold)) for fold in folds)
    scores, parts = [run.result(fold).scores for fold in finished], [run.folds[fold] for fold in finished]
    calibration = Calibration.of(run.target, scores, parts, dataset.targets)
    return Predictor(run.method, dict(run.settings), dataset, members, calibration, run.layers(folds[0]))


def estimator_of(run: Run, fold: int | None) -> "GraphClassifier | GraphRegressor":
    """Its parameters are the run's, so that a clone of it trains the same kind of model."""
    from capsmodel.estimators.fitted import around  # imports scikit-learn

    predictor = predictor_of(run, None if fold is None else [fold])
    recipe = predictor.dataset.recipe
    params = {"method": run.method, "preset": run.preset, "random_state": run.seed, "metric": run.target.metric_name}
    reading = {"label": recipe.label, "attributes": recipe.attributes, "directed": recipe.directed}
    return around(predictor, {"params": params | reading | run.overrides})
