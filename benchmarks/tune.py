"""Compare settings of CapsGNN on validation graphs. Nothing about test graphs is computed or printed.

python -m benchmarks.tune PROTEINS,IMDB-BINARY "" "hidden=32 epochs=20" --folds 4
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch

from benchmarks.protocol import folds_of
from capsmodel.arrays import Array, Arrays
from capsmodel.models.capsgnn import implementation
from capsmodel.models.capsgnn.inputs import inputs_for
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.models.capsgnn.specs import CAPSGNN
from capsmodel.store import catalogue
from capsmodel.training.method import Job
from capsmodel.training.task import Task

HELD_OUT = ("NCI109", "PTC_FM", "PTC_FR", "PTC_MM", "PTC_MR")
PARTS = 5


@cache
def prepared(name: str) -> Arrays:
    return CAPSGNN.prepare(catalogue.load(name), CapsGNNSettings(structure=True), Task())


def curves(name: str, preset: str, changes: str, fold: int) -> tuple[Array, float]:
    """Validation accuracy, validation loss and training accuracy in each fifth of training, and the time taken."""
    torch.set_num_threads(1)
    dataset, started = catalogue.load(name), time.thread_time()
    settings = CAPSGNN.configure(dataset.statistics, preset, dict(change.split("=") for change in changes.split()))
    job: Job[Any] = Job(dataset, prepared(name), folds_of(dataset)[fold], settings, seed=fold)
    history = implementation.STANDARD.trainer(job, inputs_for(job)[1]).train()
    table = np.array([(each.validation_score, each.validation_loss, each.train_score) for each in history])
    return np.array([part.mean(axis=0) for part in np.array_split(table, PARTS)]), time.thread_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", help="comma-separated names")
    parser.add_argument("changes", nargs="*", default=[""], help='each a candidate, such as "hidden=32 epochs=20"')
    parser.add_argument("--preset", default="tuned")
    parser.add_argument("--folds", type=int, default=3)
    options = parser.parse_args()
    names = options.datasets.split(",")
    if set(names) & set(HELD_OUT):
        parser.error(f"{', '.join(HELD_OUT)} are kept out of development.")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        pending = {
            (name, changes): [pool.submit(curves, name, options.preset, changes, fold) for fold in range(options.folds)]
            for name in names
            for changes in options.changes
        }
        for (name, changes), futures in pending.items():
            tables, seconds = zip(*(future.result() for future in futures), strict=True)
            accuracy, loss, training = np.mean(tables, axis=0).T
            print(
                f"{name} [{changes}]: validation {(100 * accuracy).round(1)}, its loss {loss.round(3)}, "
                f"training {100 * training[-1]:.0f}, {np.mean(seconds):.0f} s a fold",
                flush=True,
            )


if __name__ == "__main__":
    main()
