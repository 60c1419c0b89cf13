"""Kill CapsLens at random moments of its work, and check after each kill that nothing is lost.

python -m benchmarks.kills --kills 200

A killed command is a fork of this process, so that the moments fall in its work and not in its imports. It needs POSIX.
"""

import argparse
import os
import random
import shutil
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import psutil

from capsmodel import store
from capsmodel.cli.main import run as command
from capsmodel.execution import control
from capsmodel.store import catalogue, results
from capsmodel.store.runs import Run

RELEASED = sorted((Path(__file__).parents[1] / "tests" / "fixtures" / "format-1").glob("capsgnn*.zip"))[0]
moments = random.Random(0)


def quietly(*arguments: object) -> None:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        code = command(list(map(str, arguments)))
    if code:
        raise SystemExit(f"{arguments} failed.")


def killed(
    work: Callable[[], object], check: Callable[[], bool], kills: int, reset: Callable[[], object]
) -> tuple[int, int]:
    """The kills that came before the work was done, and those after which `check` failed."""
    work()  # for its imports
    reset()
    started, cut, faults = time.monotonic(), 0, 0
    work()
    seconds = time.monotonic() - started
    while cut < kills:
        reset()
        if not (child := os.fork()):
            try:
                work()
            finally:
                os._exit(0)
        time.sleep(moments.uniform(0, 1.3 * seconds))
        os.kill(child, signal.SIGKILL)
        cut += os.WIFSIGNALED(os.waitpid(child, 0)[1])
        faults += not check()
    return cut, faults


def importing(table: Path, kills: int) -> tuple[int, int]:
    """The dataset is whole or absent, and can then be added."""

    def add() -> None:
        quietly("datasets", "add", table, "--name", "Added", "--class", "class")

    def check() -> bool:
        if catalogue.find("Added") is None:
            add()
        return (dataset := catalogue.load("Added")).columns.smiles == whole and len(list(dataset.graphs)) == len(whole)

    add()
    whole = catalogue.load("Added").columns.smiles
    quietly("datasets", "remove", "Added")
    return killed(add, check, kills, lambda: quietly("datasets", "remove", "Added"))


def upgrading(kills: int) -> tuple[int, int]:
    """A run of the first format is whole or absent, and can then be imported."""

    def bring() -> None:
        quietly("import", RELEASED)

    def scores() -> list[bytes]:
        return [run.result(0).scores.tobytes() for run in store.list_runs() if run.dataset() and run.weights(0)]

    def check() -> bool:
        if not store.list_runs():
            bring()
        return scores() == whole and not store.survey()[1]

    def reset() -> None:
        shutil.rmtree(os.environ["CAPSMODEL_HOME"], ignore_errors=True)

    bring()
    whole = scores()
    reset()
    return killed(bring, check, kills, reset)


def predicting(run: Run, table: Path, kills: int) -> tuple[int, int]:
    """The table is the old one or the whole new one."""
    out = table.with_name("ranked.csv")

    def predict() -> None:
        quietly("predict", run.id, table, "--csv", out)

    predict()
    whole = out.read_bytes()
    return killed(predict, lambda: out.read_bytes() in (b"old", whole), kills, lambda: out.write_bytes(b"old"))


def training(kills: int) -> tuple[int, int]:
    """Finished folds stay as they are, and in the end the weights are those of a run that nobody disturbed."""

    def weights(run: Run) -> dict[int, bytes]:
        return {fold: run.path(fold, results.WEIGHTS).read_bytes() for fold in run.finished_folds()}

    def submit() -> Run:
        return control.submit(catalogue.load("Added"), "capsgnn", overrides={"epochs": 8}, repeats=1 + kills // 10)

    run, cut, faults = submit(), 0, 0
    while cut < kills and (state := control.state(run)).status != "finished":
        if not any(fold.history for fold in state.live):
            time.sleep(0.05)
            continue
        time.sleep(moments.uniform(0, 2))
        before = weights(run)
        with suppress(psutil.NoSuchProcess):
            (worker := psutil.Process(state.worker_pid)).kill()
            worker.wait()
            cut += 1
        faults += not weights(run).items() >= before.items()
        control.resume(run)
    control.wait(run)
    control.wait(undisturbed := submit())
    return cut, faults + (weights(run) != weights(undisturbed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    tenth = parser.parse_args().kills // 10
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ |= {"CAPSMODEL_HOME": str(Path(folder, "home")), "CAPSMODEL_PROCESSES": "1"}
        source, table = catalogue.load(catalogue.DEFAULT), Path(folder, "assay.csv")
        rows = (f"{smiles},{target}\n" for smiles, target in zip(source.columns.smiles, source.targets, strict=True))
        table.write_text("smiles,class\n" + "".join(list(rows)[::4]))
        found = {"Importing a run of format 1": upgrading(3 * tenth), "`datasets add`": importing(table, 3 * tenth)}
        found["Training CapsGNN"] = training(tenth)
        found["`predict --csv`"] = predicting(control.train("Added", "capsgnn", max_folds=1), table, 3 * tenth)
    print("| Killed during | Kills | Losses |\n|---|--:|--:|")
    for name, (kills, faults) in found.items():
        print(f"| {name} | {kills} | {faults} |")


if __name__ == "__main__":
    main()
