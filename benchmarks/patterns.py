"""The leading patterns where the answer is known, what shuffled targets support, and what the search costs.

python -m benchmarks.patterns Mutagenicity ../shared/molecules/logic/*.csv

It uses the runs of `benchmarks.explanations`.
"""

import argparse
import time

import numpy as np

from benchmarks.explanations import load, trained
from capsmodel.explain.patterns.evidence import patterns_in
from capsmodel.explain.patterns.survey import Survey
from capsmodel.store.runs import Run

SHUFFLES = 100


def row(run: Run) -> str:
    dataset, target, random = run.dataset(), run.target, np.random.default_rng(0)
    column = target.names.index("mutagen") if "mutagen" in target.names else target.wanted
    graphs, models = np.concatenate([fold.test for fold in run.folds]), list(map(run.model, range(run.fold_count)))
    folds = np.repeat(np.arange(run.fold_count), [len(fold.test) for fold in run.folds])
    started = time.process_time()
    survey = Survey.of(dataset, graphs, folds, [models[fold] for fold in folds])
    found, seconds = patterns_in(survey, target, dataset.targets, column), time.process_time() - started
    shuffled = (patterns_in(survey, target, random.permutation(dataset.targets), column) for _ in range(SHUFFLES))
    false = sum(any(each.supported for each in patterns) for patterns in shuffled)
    names = ", ".join(f"{each.name} ({each.effect:+.2f})" for each in found[:5])
    return f"| {dataset.name} | {names} | {false} of {SHUFFLES} | {len(graphs):,} | {seconds:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", nargs="+", help="names or CSV files")
    parser.add_argument("--model", default="capsgnn")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--folds", type=int, default=3)
    options = parser.parse_args()
    print("| Dataset | The first five, with their effects | Shuffles with any support | Graphs | Seconds |")
    print("|---" * 5 + "|")
    for name in options.datasets:
        print(row(trained(load(name), options)), flush=True)


if __name__ == "__main__":
    main()
