"""Many new graphs, the most wanted first, as a table that keeps all of the input."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Reading
from capsmodel.data.splits import Fold
from capsmodel.data.targets import Target
from capsmodel.estimators.prediction import Prediction
from capsmodel.estimators.predictor import Predictor
from capsmodel.models.blend.specs import BLEND
from capsmodel.store.predictors import predictor_of
from capsmodel.store.runs import Run

SIMILARITY, SPREAD = "nearest similarity", "spread over folds"


@dataclass(frozen=True, eq=False)
class Ranking:
    """Both tables have a row for each record of the file, in its order."""

    given: pd.DataFrame  # the file's own columns
    results: pd.DataFrame
    order: list[int]  # the positions of the predictions that have a verdict, best first
    keys: Array  # (records, 2): what `ranks` takes
    by: str  # the column of `results` that the order follows
    ranked_by: str  # the same in words, to complete "Ranked by"

    def table(self) -> pd.DataFrame:
        """The file's columns, then the results."""
        results = self.results.assign(**{"ranked by": self.ranked_by})
        return self.given.join(results.rename(columns=lambda name: heading(name, self.given.columns)))


def heading(result: str, given: Container[str]) -> str:
    return f"{result} (CapsLens)" if result in given else result


def ranks(keys: Array) -> Any:
    """From 1 for the highest second key, with ties going by the first. A row of NaN has no rank."""
    return pd.arrays.IntegerArray(np.argsort(np.lexsort(-keys.T)) + 1, np.isnan(keys[:, 0]))


def evidence(run: Run, folds: Sequence[int]) -> tuple[Target, list[Array], list[Fold], Array]:
    """The first arguments of `calibration.tested` and `calibration.covered`."""
    scores = [run.result(fold).scores for fold in folds]
    return run.target, scores, [run.folds[fold] for fold in folds], run.dataset().targets


def rank(run: Run, reading: Reading, predictions: Sequence[Prediction], column: int) -> Ranking:
    """`predictions` are those of `reading.graphs`. `column` is the class, label or number to rank by."""
    predictor, target = predictor_of(run), run.target
    judged = [k for k, prediction in enumerate(predictions) if not prediction.objection]
    shape = len(judged), len(predictions[0].fold_lengths) if predictions else 1, len(target.names)
    by_fold = np.array([predictions[k].fold_lengths for k in judged], dtype=np.float64).reshape(shape)
    by, figures = _figures(predictor, by_fold, column)
    # A flat calibration gives every graph one probability, and leaves the order to the scores.
    merits = target.desirability(by_fold.mean(axis=1), column), figures[by] * (-1 if target.lowest_first else 1)
    keys = pd.DataFrame(np.column_stack(merits), index=judged)
    answers = pd.DataFrame({"rank": ranks(keys.to_numpy()), **figures}, index=judged)
    answers = answers.join(
        _nearest_compounds(predictor, {k: near for k in judged if (near := predictions[k].nearest)}, column)
    )

    def account(k: int) -> tuple[str, str, str]:
        found = predictions[k]
        if found.objection:
            return found.graph.name, "no verdict", found.objection
        return found.graph.name, "ok", " ".join(found.warnings)

    valid = np.array([record.graph is not None for record in reading.records])
    positions = np.where(valid, valid.cumsum() - 1, -1)
    names, statuses, remarks = zip(
        *(
            account(k) if k >= 0 else (r.place, "invalid", r.error)
            for r, k in zip(reading.records, positions, strict=True)
        ),
        strict=True,
    )
    results = answers.reindex(positions).reset_index(drop=True).assign(status=statuses, remarks=remarks)
    results.insert(1, "graph", names)
    given = pd.DataFrame([record.fields for record in reading.records], index=results.index).fillna("")
    order = answers.sort_values("rank").index.tolist()
    shown = results if order else results[["graph", "status", "remarks"]]
    shown = shown if target.continuous else shown.round(4)
    return Ranking(given, shown, order, keys.reindex(positions).to_numpy(), by, target.ranked_by(column))


def _figures(predictor: Predictor, by_fold: Array, column: int) -> tuple[str, dict[str, Any]]:
    """Columns from scores (B, folds, K), and the name of the one to rank by."""
    calibration, (_, folds, outputs) = predictor.calibration, by_fold.shape
    target, scores = calibration.target, by_fold.mean(axis=1)
    figures: dict[str, Any] = {"predicted class": target.verdicts(scores, column)} if target.exclusive else {}
    titles = [f"{'predicted' if target.continuous else 'probability of'} {name}" for name in target.names]
    for k in [column] if target.exclusive else sorted(range(outputs), key=lambda k: k != column):
        if target.continuous:
            own, half, name = by_fold[..., k], calibration.half_widths[k], target.names[k]
            more = {f"{name}, 90% low": scores[:, k] - half, f"{name}, 90% high": scores[:, k] + half}
        else:
            own, more = calibration.probabilities(by_fold.reshape(-1, outputs), k).reshape(-1, folds), {}
        figures |= {titles[k]: own.mean(axis=1), **more}
        if k == column:
            figures[SPREAD] = own.std(axis=1, ddof=1) if folds > 1 else np.nan
    if target.exclusive:
        agreeing = (by_fold.argmax(axis=2) == scores.argmax(axis=1)[:, None]).sum(axis=1)
        figures["folds agreeing"] = [f"{count} of {folds}" for count in agreeing]
        word = "length" if predictor.method.has_capsules and predictor.method is not BLEND else "score"
        figures |= {f"{word} of {name}": own for name, own in zip(target.names, scores.T, strict=True)}
    return titles[column], figures


def _nearest_compounds(predictor: Predictor, nearest: dict[int, tuple[int, float]], column: int) -> pd.DataFrame:
    if not nearest:
        return pd.DataFrame()
    dataset, target = predictor.dataset, predictor.calibration.target
    found, similarities = map(list, zip(*nearest.values(), strict=True))
    columns = {
        "nearest training compound": [dataset.graphs[index].name for index in found],
        SIMILARITY: np.round(similarities, 4),
        f"nearest {'class' if target.exclusive else 'value'}": target.truths(dataset.targets[found], column),
        "nearest SMILES": [dataset.graphs[index].smiles for index in found],
    }
    return pd.DataFrame(columns, index=list(nearest))


def mean_contributions(run: Run, graph: Graph, column: int) -> Array:
    """Each node's contribution to a column, averaged over the folds. For a class, less that to its best rival."""
    traces = [model.trace(graph) for model in predictor_of(run).explainers]
    contributions = np.mean([trace.contributions for trace in traces], axis=0)
    if not run.target.exclusive:
        return contributions[:, column]
    lengths = np.mean([trace.lengths for trace in traces], axis=0)
    lengths[column] = -np.inf
    return contributions[:, column] - contributions[:, lengths.argmax()]
