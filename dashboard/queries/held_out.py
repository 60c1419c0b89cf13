"""What methods predicted for their test graphs."""

from collections.abc import Sequence

import pandas as pd

from capsmodel.analysis.contender import Contender, Trial
from capsmodel.arrays import Array
from capsmodel.evaluation import calibration
from dashboard.queries import runs


def _graphs(trial: Trial) -> pd.DataFrame:
    graphs, test = trial.run.dataset().graphs, trial.split.test
    names = [graphs[index].name or f"Graph {index}" for index in test]
    return pd.DataFrame({"run": trial.run.id, "fold": trial.fold, "graph": test, "name": names})


def _in_column(trial: Trial, column: int) -> pd.DataFrame:
    (graphs, scores), target = trial.scores(), trial.run.target
    targets = trial.run.dataset().targets[graphs]
    table = _graphs(trial).assign(
        true=target.truths(targets, column),
        predicted=target.verdicts(scores, column),
        score=scores.max(axis=1) if target.exclusive else scores[:, column],
        error=target.errors(scores, targets)[:, column],
    )
    return table.assign(measured=target.measured(targets)[:, column]) if target.continuous else table


def predictions(contender: Contender, column: int, folds_of: Contender | None = None) -> pd.DataFrame:
    """The measured test graphs of each fold under its lowest seed; only on the folds of `folds_of`, if given."""
    shared = sorted(contender.shared_folds(folds_of or contender))
    table = pd.concat([_in_column(contender.trials[key][0], column) for key in shared])
    return table[table["error"].notna()].reset_index(drop=True)


def for_export(table: pd.DataFrame) -> pd.DataFrame:
    """With folds counted as on the screen."""
    return table.assign(fold=table["fold"] + 1)


def coverage(contender: Contender, column: int) -> tuple[Array, Array]:
    """For the test values of `predictions`: whether each lies in its interval, and the half-width."""
    trials, run = [seeds[0] for seeds in contender.trials.values()], contender.run
    scores = [runs.result(trial.run, trial.fold).scores for trial in trials]
    return calibration.covered(run.target, scores, [trial.split for trial in trials], run.dataset().targets, column)


def _in_full(trial: Trial) -> pd.DataFrame:
    (graphs, scores), target = trial.scores(), trial.run.target
    targets = trial.run.dataset().targets[graphs]
    columns: dict[str, Array | list[str]] = {}
    if target.exclusive:
        columns = {"true": target.truths(targets, 0), "predicted": target.verdicts(scores, 0)}
    for column, name in enumerate(target.names):
        if not target.exclusive:
            columns[f"true: {name}"] = target.measured(targets)[:, column]
        if target.continuous:
            columns[f"bound: {name}"] = [_BOUNDS.get(truth[:1], "") for truth in target.truths(targets, column)]
        columns[f"score: {name}"] = scores[:, column]
    return pd.concat([_graphs(trial), pd.DataFrame(columns)], axis=1)


_BOUNDS = {">": "at least", "<": "at most"}


def every_prediction(contenders: Sequence[Contender]) -> pd.DataFrame:
    parts = [_in_full(trial).assign(method=each.label) for each in contenders for trial in each.every_trial]
    table = pd.concat(parts, ignore_index=True)
    return table[["method", *table.columns[:-1]]]
