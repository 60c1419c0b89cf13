"""Ten folds through the queue on one core and on two, by the clock, from submitting to the last fold.

python -m benchmarks.cores
"""

import os
import tempfile
import time

import numpy as np

from capsmodel.execution import control, queue
from capsmodel.store import catalogue


def seconds(name: str, processes: int) -> tuple[float, float]:
    """The whole run by the clock, and a fold's mean CPU time."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(CAPSMODEL_HOME=home, CAPSMODEL_PROCESSES=str(processes))
        dataset, started = catalogue.load(name), time.monotonic()
        run = control.train(dataset)
        taken = time.monotonic() - started
        while queue.worker_is_alive():
            time.sleep(0.5)
        return taken, float(np.mean([summary.train_seconds for summary in run.summaries().values()]))


def main() -> None:
    print("| Dataset | One core | Two cores | Ratio | A fold, alone | A fold, beside another |")
    print("|---|---|---|---|---|---|")
    for name in (catalogue.DEFAULT, "ENZYMES"):
        (one, alone), (two, shared) = seconds(name, 1), seconds(name, 2)
        print(f"| {name} | {one:.0f} s | {two:.0f} s | {one / two:.2f} | {alone:.1f} s | {shared:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
