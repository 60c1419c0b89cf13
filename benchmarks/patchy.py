"""The figures of PatchyCapsules. Runs go through the workspace, so finished ones are reused.

python -m benchmarks.patchy accuracy | ablation [MUTAG PTC PROTEINS] | memory
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Annotated, Any

import numpy as np
import torch
import typer

from benchmarks.protocol import folds_of
from capsmodel import registry
from capsmodel.evaluation import published
from capsmodel.evaluation.paired import corrected_difference
from capsmodel.execution import control
from capsmodel.store import catalogue
from capsmodel.store.runs import Run
from capsmodel.training.method import Job
from capsmodel.training.task import Task

PTC = ("PTC_FM", "PTC_FR", "PTC_MM", "PTC_MR")
ACCURACY = [("paper", "ENZYMES", 10), ("paper", "NCI1", 2)]  # the ablation has MUTAG and PROTEINS
ACCURACY += [("tuned", name, 10) for name in ("MUTAG", "ENZYMES", "NCI1")]

app = typer.Typer()


def submit(name: str, method: str, preset: str, ordering: str = "betweenness", folds: int = 10) -> list[Run]:
    """A run on the dataset, or on each of PTC's four."""
    choices: dict[str, Any] = {"preset": preset, "overrides": {"ordering": ordering}, "max_folds": folds}
    datasets = map(catalogue.load, PTC if name == "PTC" else [name])
    return [control.submit(each, method, reuse=True, folds=folds_of(each), **choices) for each in datasets]


def measured(runs: Sequence[Run]) -> tuple[np.ndarray, float]:
    """Test accuracy in percent by run and fold, and the mean time of a fold."""
    for run in runs:
        if (state := control.wait(run)).status != "finished":
            sys.exit(f"{run.id} is {state.status}: {state.error}")
    table = np.array([[(s.test_accuracy, s.train_seconds) for s in run.summaries().values()] for run in runs])
    return 100 * table[..., 0], float(table[..., 1].mean())


def cells(runs: Sequence[Run], name: str) -> str:
    (tested, seconds), title = measured(runs), f"{runs[0].title} ({runs[0].settings['ordering']})"
    quoted = next(row for row in published.quoted(name) if row.title == title)
    ours, theirs = f"{tested.mean():.1f} ± {tested.std(axis=1).mean():.1f}", f"{100 * quoted.accuracy:.1f}"
    return f"{ours} | {theirs} ± {100 * (quoted.std or 0):.1f} | {runs[0].settings['epochs']} | {seconds:.1f}"


@app.command()
def accuracy() -> None:
    queued = [submit(name, "patchycaps", preset, folds=folds) for preset, name, folds in ACCURACY]
    print("| Preset | Dataset | Folds | Measured here | Paper | Epochs | A fold (s) |\n" + "|---" * 7 + "|")
    for (preset, name, folds), runs in zip(ACCURACY, queued, strict=True):
        print(f"| `{preset}` | {name} | {folds} | {cells(runs, name)} |", flush=True)


@app.command()
def ablation(names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """The interval is that of capsules minus CNN; for PTC, of the four sets' mean, fold by fold."""
    queued = {
        (name, ordering): [submit(name, method, "paper", ordering) for method in ("patchycaps", "patchy-cnn")]
        for name in names or ("MUTAG", "PTC", "PROTEINS")
        for ordering in ("betweenness", "canonical")
    }
    print("| Dataset | Ordering | Model | Measured here | Paper | Epochs | A fold (s) | Capsules − CNN |")
    print("|---" * 8 + "|")
    for (name, ordering), (capsules, cnn) in queued.items():
        gap = corrected_difference(*(measured(runs)[0].mean(axis=0) for runs in (capsules, cnn)))
        interval = f"{gap.mean:+.1f} ({gap.low:+.1f} to {gap.high:+.1f})"
        print(f"| {name} | {ordering} | capsules | {cells(capsules, name)} | {interval} |")
        print(f"| | | CNN | {cells(cnn, name)} | |", flush=True)


def _one_fold(name: str) -> str:
    torch.set_num_threads(1)
    dataset, method = catalogue.load(name), registry.method("patchycaps")
    settings, started = method.configure(dataset.statistics), time.thread_time()
    prepared, ready = method.prepare(dataset, settings, Task()), time.thread_time()
    method.fit(Job(dataset, prepared, folds_of(dataset)[0], settings, seed=0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"| {name} | {ready - started:.0f} | {time.thread_time() - ready:.0f} | {peak / 1e9:.2f} |"


@app.command()
def memory() -> None:
    """One fresh process loads the dataset, builds its patches and fits a whole fold of `tuned`."""
    print("| Dataset | Patches (s) | A fold (s) | Peak memory (GB) |\n" + "|---" * 4 + "|")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        print(*pool.map(_one_fold, ["DD", "COLLAB"]), sep="\n")


if __name__ == "__main__":
    app()
