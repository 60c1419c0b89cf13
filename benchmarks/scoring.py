"""How fast a run judges a library, and in how much memory.

python -m benchmarks.scoring ../shared/molecules/moleculenet/HIV.csv --rows 1000000

The library is the file's SMILES, over and over. The run is one fold of CapsGNN on the default dataset.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import psutil
from rdkit import Chem, rdBase
from threadpoolctl import threadpool_limits

from benchmarks import molecules
from capsmodel.analysis import predict
from capsmodel.data.readers import read
from capsmodel.execution import control
from capsmodel.store import catalogue
from capsmodel.store.runs import Run

SAMPLE, FEW = 4000, 410


def against_parsing(run: Run, smiles: list[str]) -> str:
    """CPU time on one thread, from the text to the predictions, once the libraries are loaded."""
    options = predict.options_for(run)

    def judge(some: list[str]) -> None:
        predict.predict(run, read("\n".join(some).encode(), "library.smi", options).graphs)

    judge(smiles[-10:])
    with threadpool_limits(1), rdBase.BlockLogs():
        started = time.thread_time()
        for text in (sample := smiles[:: len(smiles) // SAMPLE]):
            Chem.MolFromSmiles(text)
        parsing = time.thread_time() - started
        judge(sample)
        ours = time.thread_time() - started - parsing
    return f"One model, one core: {len(sample) / ours:,.0f} a second, {ours / parsing:.1f} times RDKit's parsing"


def command(run: Run, smiles: list[str], rows: int) -> tuple[float, float, float]:
    """`capsmodel predict --csv`: seconds by the clock, and the CPU seconds and peak MB of all its processes."""
    with tempfile.TemporaryDirectory() as folder:
        library, ranked = Path(folder, "library.csv"), Path(folder, "ranked.csv")
        with library.open("w") as file:
            file.write("name,smiles\n")
            file.writelines(f"compound {k},{text}\n" for k, text in enumerate(islice(cycle(smiles), rows)))
        program = [sys.executable, "-c", "from capsmodel.cli.main import main; main()"]
        started, peak, silent = time.monotonic(), 0, subprocess.DEVNULL
        before = os.times()
        process = psutil.Popen([*program, "predict", run.id, library, "--csv", ranked], stdout=silent, stderr=silent)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.1)
        seconds, spent = time.monotonic() - started, sum(os.times()[2:4]) - sum(before[2:4])
        if process.returncode or len(pd.read_csv(ranked, usecols=["rank"], skip_blank_lines=False)) != rows:
            raise SystemExit("The ranking is not whole.")
    return seconds, spent, peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    smiles = pd.read_csv(options.file).smiles.tolist()
    small = control.train(catalogue.DEFAULT, "capsgnn", max_folds=1, reuse=True)
    print(against_parsing(small, smiles), flush=True)
    if catalogue.find(options.file.stem) is None:
        molecules.add(options.file)
    large = control.train(options.file.stem, "capsgnn", overrides={"epochs": 1}, reuse=True)
    first, again, usual = (command(run, smiles, FEW)[1] for run in (large, large, small))
    print(
        f"{FEW} compounds, CPU time: {usual:.1f} s; trained on the file, {first:.1f} s and then {again:.1f} s",
        flush=True,
    )
    for rows in (options.rows // 10, options.rows):
        seconds, spent, peak = command(small, smiles, rows)
        print(f"{rows:,} compounds: {seconds:.0f} s, {spent:.0f} s of CPU time, {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
