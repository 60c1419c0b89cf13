"""CapsGNN's ten-fold test accuracy and training time, through the ordinary queue. Finished runs are reused.

python -m benchmarks.accuracy
python -m benchmarks.accuracy --preset paper
python -m benchmarks.accuracy NCI1 --model blend
"""

import argparse
from collections.abc import Iterator

import numpy as np

from benchmarks.protocol import folds_of, tested
from capsmodel.evaluation import published
from capsmodel.execution import control
from capsmodel.store import catalogue

_SMALL = ["ChEMBL", "MUTAG", "PROTEINS", "ENZYMES", "IMDB-BINARY", "IMDB-MULTI", "NCI1"]
DATASETS = {
    "tuned": [*_SMALL, "DD", "COLLAB", "REDDIT-BINARY", "NCI109", "PTC_FM", "PTC_FR", "PTC_MM", "PTC_MR"],
    "paper": _SMALL[1:],
}
SPLIT_SEEDS = {"MUTAG": 3}  # its test folds have 19 graphs, so one split says little


def rows(name: str, model: str, preset: str) -> Iterator[str]:
    dataset = catalogue.load(name)
    runs = []
    for seed in range(SPLIT_SEEDS.get(name, 1)):
        run = control.submit(
            dataset, model, preset=preset, metric="accuracy", folds=folds_of(dataset, seed), reuse=True
        )
        if (state := control.wait(run)).status != "finished":
            raise SystemExit(f"{run.id} is {state.status}: {state.error}")
        runs.append(run)
    quoted = [
        ", ".join(f"{100 * each.accuracy:.1f} ± {100 * (each.std or 0):.1f}" for each in published.quoted(name, method))
        for method in ("capsgnn", "gin")
    ]
    seconds = np.mean([summary.train_seconds for run in runs for summary in run.summaries().values()])
    figures = list(map(tested, runs))
    for method in figures[0]:
        own, took = 100 * np.concatenate([each[method] for each in figures]), f"{seconds:.0f}" * (method == model)
        yield f"| {name} | {method} | {own.mean():.1f} ± {own.std():.1f} | {len(own)} | {took} | {' | '.join(quoted)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*")
    parser.add_argument("--preset", default="tuned", choices=list(DATASETS))
    parser.add_argument("--model", default="capsgnn")
    options = parser.parse_args()
    print("| Dataset | Model | Measured | Folds | Seconds a fold | CapsGNN paper (quoted) | GIN (quoted) |")
    print("|---|---|---|---|---|---|---|")
    for name in options.datasets or DATASETS[options.preset]:
        print(*rows(name, options.model, options.preset), sep="\n", flush=True)


if __name__ == "__main__":
    main()
