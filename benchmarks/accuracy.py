"""CapsGNN's ten-fold test accuracy and training time, through the ordinary queue. Finished runs are reused.

python -m benchmarks.accuracy
python -m benchmarks.accuracy --preset paper
"""

import argparse

import numpy as np

from benchmarks.protocol import folds_of
from capsmodel.evaluation import published
from capsmodel.execution import control
from capsmodel.store import catalogue
from capsmodel.store.results import FoldSummary

_SMALL = ["ChEMBL", "MUTAG", "PROTEINS", "ENZYMES", "IMDB-BINARY", "IMDB-MULTI", "NCI1"]
DATASETS = {
    "tuned": [*_SMALL, "DD", "COLLAB", "REDDIT-BINARY", "NCI109", "PTC_FM", "PTC_FR", "PTC_MM", "PTC_MR"],
    "paper": _SMALL[1:],
}
SPLIT_SEEDS = {"MUTAG": 3}  # its test folds have 19 graphs, so one split says little


def row(name: str, preset: str) -> str:
    dataset = catalogue.load(name)
    summaries: list[FoldSummary] = []
    for seed in range(SPLIT_SEEDS.get(name, 1)):
        run = control.submit(dataset, "capsgnn", preset=preset, folds=folds_of(dataset, seed), reuse=True)
        if (state := control.wait(run)).status != "finished":
            raise SystemExit(f"{run.id} is {state.status}: {state.error}")
        summaries += run.summaries().values()
    tested = 100 * np.array([summary.test_accuracy for summary in summaries])
    quoted = [
        ", ".join(f"{100 * each.accuracy:.1f} ± {100 * (each.std or 0):.1f}" for each in published.quoted(name, method))
        for method in ("capsgnn", "gin")
    ]
    seconds = np.mean([summary.train_seconds for summary in summaries])
    return (
        f"| {name} | {tested.mean():.1f} ± {tested.std():.1f} | {len(tested)} | {seconds:.0f} | {' | '.join(quoted)} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*")
    parser.add_argument("--preset", default="tuned", choices=list(DATASETS))
    options = parser.parse_args()
    print("| Dataset | Measured | Folds | Seconds a fold | CapsGNN paper (quoted) | GIN (quoted) |")
    print("|---|---|---|---|---|---|")
    for name in options.datasets or DATASETS[options.preset]:
        print(row(name, options.preset), flush=True)


if __name__ == "__main__":
    main()
