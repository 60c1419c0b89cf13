"""Ten folds through the queue on one core and on two, by the clock, from submitting to the last fold.

python -m benchmarks.cores
"""

import os
import tempfile
import time

from capsmodel.data import catalogue
from capsmodel.runs import control, queue


def seconds(processes: int) -> float:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(CAPSMODEL_HOME=home, CAPSMODEL_PROCESSES=str(processes))
        dataset, started = catalogue.load(catalogue.DEFAULT), time.monotonic()
        state = control.wait(control.submit(dataset, "capsgnn"))
        taken = time.monotonic() - started
        while queue.worker_is_alive():
            time.sleep(0.5)
    if state.status != "finished":
        raise SystemExit(f"The run is {state.status}: {state.error}")
    return taken


if __name__ == "__main__":
    one, two = seconds(1), seconds(2)
    print("| Work | One core | Two cores | Ratio |\n|---|---|---|---|")
    print(f"| Ten folds of `tuned` on {catalogue.DEFAULT} | {one:.0f} s | {two:.0f} s | {one / two:.2f} |")
