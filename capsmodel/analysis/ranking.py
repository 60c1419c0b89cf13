"""Many new graphs in order of their probability of one class, as a table that keeps all of the input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from capsmodel.analysis import predict
from capsmodel.analysis.predict import Prediction
from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Reading
from capsmodel.data.splits import Fold
from capsmodel.errors import InputError
from capsmodel.evaluation import calibration
from capsmodel.store.runs import Run, cached_model
from capsmodel.training.balance import margins

SIMILARITY = "nearest similarity"


@dataclass(frozen=True, eq=False)
class Ranking:
    """Both tables have a row for each record of the file, in its order."""

    given: pd.DataFrame  # the file's own columns
    results: pd.DataFrame
    order: list[int]  # the positions of the predictions that have a verdict, best first

    def table(self) -> pd.DataFrame:
        """The file's columns, then the results."""
        taken = {name: f"{name} (CapsLens)" for name in self.given.columns}
        return self.given.join(self.results.rename(columns=taken))


def target_of(run: Run, class_name: str | None = None) -> int:
    """The class to rank by. Unless one is named: the rare one, or else the last."""
    if class_name is None:
        return len(run.class_names) - 1 if run.rare is None else run.rare
    if class_name not in run.class_names:
        raise InputError(f"The class must be one of {', '.join(run.class_names)}. Got {class_name!r}.")
    return run.class_names.index(class_name)


def evidence(run: Run, folds: Sequence[int]) -> tuple[list[Array], list[Fold], Array]:
    """The scores, the folds and the true classes, as `calibration` takes them."""
    return [run.result(fold).scores for fold in folds], [run.folds[fold] for fold in folds], run.dataset().targets


def rank(run: Run, reading: Reading, predictions: Sequence[Prediction], target: int) -> Ranking:
    """`predictions` are those of `reading.graphs`."""
    folds = predict.usable_folds(run)
    curve = calibration.calibrate(*evidence(run, folds), target)
    by_fold = np.array([curve(prediction.fold_lengths) for prediction in predictions])
    margin = margins(np.array([prediction.lengths for prediction in predictions]), target)  # for a flat curve
    order = [int(k) for k in np.lexsort([-margin, -by_fold.mean(axis=1)]) if not predictions[k].objection]
    ranks, nearest = {k: place for place, k in enumerate(order, 1)}, _nearest_compounds(run, folds, reading.graphs)

    def judged(k: int) -> dict[str, Any]:
        prediction = predictions[k]
        if prediction.objection:
            return {"graph": prediction.graph.name, "status": "no verdict", "remarks": prediction.objection}
        return {
            "rank": ranks[k],
            "graph": prediction.graph.name,
            "predicted class": prediction.class_name,
            f"probability of {run.class_names[target]}": by_fold[k].mean(),
            "spread over folds": by_fold[k].std(ddof=1) if by_fold.shape[1] > 1 else np.nan,
            "folds agreeing": f"{prediction.agreeing} of {by_fold.shape[1]}",
            **nearest.get(k, {}),
            **{f"length of {name}": length for name, length in prediction.scores.items()},
            "status": "ok",
            "remarks": " ".join(prediction.warnings),
        }

    valid = iter([judged(k) for k in range(len(predictions))])
    rows = [
        next(valid) if record.graph else {"graph": record.place, "status": "invalid", "remarks": record.error}
        for record in reading.records
    ]
    results = pd.DataFrame(rows, columns=list(max(rows, key=len)))
    given = pd.DataFrame([record.fields for record in reading.records], index=results.index).fillna("")
    return Ranking(given, results.astype({"rank": "Int64"} if order else {}).round(4), order)


def _nearest_compounds(run: Run, folds: Sequence[int], graphs: Sequence[Graph]) -> dict[int, dict[str, Any]]:
    dataset, molecules = run.dataset(), [k for k, graph in enumerate(graphs) if graph.smiles]
    if not (dataset.statistics.molecules and molecules):
        return {}
    from capsmodel.data.similarity import nearest  # imports RDKit

    train = np.unique(np.concatenate([run.folds[fold].train for fold in folds]))
    found, similarities = nearest([graphs[k] for k in molecules], [dataset.graphs[index] for index in train])
    return {
        k: {
            "nearest training compound": dataset.graphs[index].name,
            SIMILARITY: similarity,
            "nearest class": dataset.class_names[dataset.targets[index]],
            "nearest SMILES": dataset.graphs[index].smiles,
        }
        for k, index, similarity in zip(molecules, train[found], similarities, strict=True)
    }


def mean_contributions(run: Run, graph: Graph, target: int) -> Array:
    """Each node's contribution to class `target` less that to the best other class, averaged over the folds."""
    traces = [cached_model(run, fold).trace(graph) for fold in predict.usable_folds(run)]
    lengths = np.mean([trace.lengths for trace in traces], axis=0)
    lengths[target] = -np.inf
    contributions = np.mean([trace.contributions for trace in traces], axis=0)
    return contributions[:, target] - contributions[:, lengths.argmax()]
