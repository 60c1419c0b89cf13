"""The test score, CPU time and stored size of the baselines on one dataset, beside the published figures.

python -m benchmarks.baselines NCI1
python -m benchmarks.baselines connections-3 --only linear,gin  # a generated set of benchmarks.edges
"""

import pkgutil
import time

import numpy as np
import typer
from threadpoolctl import threadpool_limits

from benchmarks.edges import SETS
from benchmarks.protocol import folds_of
from capsmodel.baselines.specs import METHODS
from capsmodel.data.dataset import Dataset
from capsmodel.data.schemes import folds_for
from capsmodel.data.splits import FOLDS, Fold
from capsmodel.data.targets import Target
from capsmodel.errors import InputError
from capsmodel.evaluation import published
from capsmodel.store import catalogue
from capsmodel.training.method import Job, Method
from capsmodel.training.task import Task


def seed_of(fold: int) -> int:
    """The seed that a run with seed 0 gives this fold."""
    return int(np.random.SeedSequence([0, fold]).generate_state(1)[0] >> 1)


def measure(method: Method, dataset: Dataset, target: Target, folds: tuple[Fold, ...]) -> str:
    """One row of the table: what a run with seed 0 gives."""
    settings, metric = method.configure(dataset.statistics), target.metric
    method.cost(dataset.statistics, settings)
    pkgutil.resolve_name(method.implementation)  # imports are not part of the time
    with threadpool_limits(1):
        started = time.thread_time()
        prepared = method.prepare(dataset, settings, Task())
        ready = time.thread_time()
        jobs = (Job(dataset, prepared, fold, settings, seed_of(n), target=target) for n, fold in enumerate(folds))
        fits = [method.fit(job) for job in jobs]
        seconds = (time.thread_time() - ready) / len(folds)
    tested = [
        metric.measure(fit.scores[fold.test], dataset.targets[fold.test]) for fit, fold in zip(fits, folds, strict=True)
    ]
    quoted = ", ".join(
        dict.fromkeys(f"{row.accuracy * 100:.1f}" for row in published.quoted(dataset.name, method.name))
    )
    result = metric.text(float(np.mean(tested))) + (f" ± {metric.text(float(np.std(tested)))}" if folds[1:] else "")
    size = np.mean([sum(array.nbytes for array in fit.weights.tensors.values()) for fit in fits if fit.weights]) / 1e6
    times = f"{ready - started:.1f} | {seconds:.2f}"
    return f"| {method.title} | {result} | {quoted} | {len(folds)} | {times} | {size:.2f} |"


def main(dataset: str, network_folds: int = FOLDS, only: str = "", metric: str | None = None) -> None:
    """`--only` takes names of methods or families, joined by commas. A dataset with a split column is run on that."""
    data = SETS[dataset](0) if dataset in SETS else catalogue.load(dataset)
    folds = folds_of(data) if data.split is None else folds_for(data, 0)
    target = data.target.scored_by(metric)
    print(f"| Method | {target.metric.title} | Published | Folds | Preparation (s) | A fold (s) | Model (MB) |")
    print("|---" * 7 + "|")
    for method in METHODS:
        if not only or {method.name, method.family} & set(only.split(",")):
            try:
                row = measure(method, data, target, folds[: network_folds if method.family == "network" else None])
            except InputError as refusal:
                row = f"| {method.title} | {refusal} |"
            print(row, flush=True)


if __name__ == "__main__":
    typer.run(main)
