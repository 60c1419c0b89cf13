"""Test scores on the fixed splits of MoleculeNet and MoleculeACE, from each CSV as it is, through the command line.

python -m benchmarks.molecules ../shared/molecules/moleculenet/*.csv
python -m benchmarks.molecules ../shared/molecules/moleculeace/CHEMBL*.csv --model blend fingerprint

Finished runs are reused.
"""

import argparse
import contextlib
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.protocol import tested
from capsmodel.analysis.ranking import evidence
from capsmodel.cli.main import run as command
from capsmodel.evaluation.calibration import covered
from capsmodel.execution import control
from capsmodel.store import catalogue
from capsmodel.store.runs import Run

NUMBERS = {"ESOL": "measured log solubility in mols per litre", "FreeSolv": "expt", "Lipophilicity": "exp"}


def add(file: Path) -> None:
    column = "potency" if file.stem.startswith("CHEMBL") else NUMBERS.get(file.stem)
    target = ["--value", column] if column else ["--class", "*"]
    with contextlib.redirect_stdout(sys.stderr):
        if command(["datasets", "add", str(file), "--name", file.stem, "--split", "split", *target]):
            raise SystemExit(f"{file} cannot be added.")


def trained(name: str, model: str, repeats: int) -> Run:
    dataset = catalogue.load(name)
    metric = "rmse" if dataset.target.continuous else "roc-auc"
    run = control.submit(dataset, model, metric=metric, repeats=repeats, reuse=True)
    if (state := control.wait(run)).status != "finished":
        raise SystemExit(f"{run.id} is {state.status}: {state.error}")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", nargs="+", default=["capsgnn"])
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    print("| Set | Model | Metric | Test | In the 90% interval | CPU seconds |\n|---|---|---|---|---|---|")
    scores: dict[str, list[float]] = defaultdict(list)
    inside: dict[str, list[bool]] = defaultdict(list)
    for file in options.files:
        if catalogue.find(file.stem) is None:
            add(file)
        for model in options.model:
            run, coverage = trained(file.stem, model, options.repeats), ""
            if run.target.continuous:
                hits, _ = covered(*evidence(run, run.finished_folds()), 0)
                inside[model] += hits.tolist()
                coverage = f"{hits.mean():.1%}"
            seconds = np.mean([each.train_seconds + each.prepare_seconds for each in run.summaries().values()])
            for name, figures in tested(run).items():
                scores[name].append(figures.mean())
                rest = (coverage, f"{seconds:.0f}") if name == model else ("", "")
                cells = file.stem, name, run.target.metric.title, f"{figures.mean():.3f} ± {figures.std():.3f}", *rest
                print(f"| {' | '.join(cells)} |", flush=True)
    for name, own in scores.items():
        coverage = f"; {np.mean(inside[name]):.1%} of {len(inside[name]):,} test values inside" if inside[name] else ""
        print(f"{name}: mean {np.mean(own):.3f}{coverage}")


if __name__ == "__main__":
    main()
