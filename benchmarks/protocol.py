"""The folds that every accuracy benchmark uses, and what it reads of a run."""

import os
from pathlib import Path

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold, read_splits, stratified_folds
from capsmodel.models.blend.trained import Blend
from capsmodel.store.runs import Run


def folds_of(dataset: Dataset, split_seed: int = 0) -> tuple[Fold, ...]:
    """The published folds in `$CAPSMODEL_DATASETS/splits` where there are some, else our own."""
    published = Path(os.environ.get("CAPSMODEL_DATASETS", ""), "splits", f"{dataset.name}.json")
    if published.exists():
        return read_splits(published.read_bytes(), dataset)
    return stratified_folds(dataset.targets, split_seed)


def tested(run: Run) -> dict[str, Array]:
    """Each fold's test figure, by method. A blend's network is the one that `capsgnn` trains, so it gives that too."""
    dataset = run.dataset()
    figures: dict[str, Array] = {}
    for number, fold in enumerate(run.folds):
        scores = {run.method: run.result(number).scores[fold.test]}
        if run.method == "blend" and isinstance(model := run.model(number), Blend):
            scores["capsgnn"] = model.network.answer([dataset.graphs[index] for index in fold.test]).scores
        for method, own in scores.items():
            figures[method] = np.append(
                figures.get(method, []), run.target.metric.measure(own, dataset.targets[fold.test])
            )
    return figures
