"""Chemprop with its defaults, on the same fixed splits as `benchmarks.molecules`: test score and CPU time.

python -m benchmarks.rival --chemprop PROGRAM ../shared/molecules/moleculenet/BACE.csv

PROGRAM is the `chemprop` command of an environment of its own (`pip install chemprop`). It runs on one thread.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from benchmarks.molecules import NUMBERS


def row(program: str, file: Path) -> str:
    table = pd.read_csv(file)
    with rdBase.BlockLogs():
        table = table[[Chem.MolFromSmiles(smiles) is not None for smiles in table.smiles]]
    table["split"] = table.split.replace({"valid": "val", "validation": "val"})
    number = NUMBERS.get(file.stem)
    columns = [number] if number else list(table.select_dtypes("number"))
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(data := Path(folder, "data.csv"), index=False)
        command = [program, "train", "-i", str(data), "-o", folder, "-s", "smiles", "--splits-column", "split"]
        command += ["-t", "regression" if number else "classification", "--pytorch-seed", "0"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [*command, "--target-columns", *columns],
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            capture_output=True,
            check=True,
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        predicted = pd.read_csv(Path(folder, "model_0", "test_predictions.csv"))
    tested, measure = table[table.split == "test"], root_mean_squared_error if number else roc_auc_score
    if tested.smiles.tolist() != predicted.smiles.tolist():
        raise SystemExit(f"Chemprop's predictions for {file.name} are not in the order of its test rows.")
    known = {name: tested[name].notna().to_numpy() for name in columns}
    scores = [
        measure(tested[name][rows], predicted[name][rows]) for name, rows in known.items() if tested[name].nunique() > 1
    ]
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"| {file.stem} | {'RMSE' if number else 'ROC AUC'} | {np.mean(scores):.3f} | {seconds:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--chemprop", required=True)
    options = parser.parse_args()
    print("| Set | Metric | Test | CPU seconds |\n|---|---|---|---|")
    for file in options.files:
        print(row(options.chemprop, file), flush=True)


if __name__ == "__main__":
    main()
