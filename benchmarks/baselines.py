"""Test accuracy and processor time of the baselines on one dataset, beside the published figures.

python -m benchmarks.baselines NCI1 --network-folds 2
"""

import pkgutil
import time

import numpy as np
import typer
from threadpoolctl import threadpool_limits

from benchmarks.protocol import folds_of
from capsmodel.baselines.specs import METHODS
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import FOLDS, Fold
from capsmodel.evaluation import metrics, published
from capsmodel.execution.child import fold_seed
from capsmodel.store import catalogue
from capsmodel.training.method import Job, Method
from capsmodel.training.task import Task


def measure(method: Method, dataset: Dataset, folds: tuple[Fold, ...]) -> str:
    """One row of the table: what a run with seed 0 gives."""
    settings = method.configure(dataset.statistics)
    pkgutil.resolve_name(method.implementation)  # imports are not part of the time
    with threadpool_limits(1):
        started = time.thread_time()
        prepared = method.prepare(dataset, settings, Task())
        ready = time.thread_time()
        fits = [method.fit(Job(dataset, prepared, fold, settings, fold_seed(0, n))) for n, fold in enumerate(folds)]
        seconds = (time.thread_time() - ready) / len(folds)
    tested = [
        100 * metrics.accuracy(fit.scores[fold.test], dataset.targets[fold.test])
        for fit, fold in zip(fits, folds, strict=True)
    ]
    quoted = ", ".join(
        dict.fromkeys(f"{row.accuracy * 100:.1f}" for row in published.quoted(dataset.name, method.name))
    )
    result = f"{np.mean(tested):.1f} ± {np.std(tested):.1f}"
    return f"| {method.title} | {result} | {quoted} | {len(folds)} | {ready - started:.1f} | {seconds:.2f} |"


def main(dataset: str, network_folds: int = FOLDS, only: str = "") -> None:
    """`--only` takes names of methods or families, joined by commas."""
    data = catalogue.load(dataset)
    folds = folds_of(data)
    print("| Method | Measured here | Published | Folds | Preparation (s) | A fold (s) |\n|---|---|---|---|---|---|")
    for method in METHODS:
        if not only or {method.name, method.family} & set(only.split(",")):
            print(measure(method, data, folds[: network_folds if method.family == "network" else None]), flush=True)


if __name__ == "__main__":
    typer.run(main)
