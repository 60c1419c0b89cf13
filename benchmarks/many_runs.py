"""How much slower the pages and `capsmodel runs` get when a workspace grows from 5 runs to 500."""

import os
import shutil
import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import psutil

from benchmarks.browsing import Visitor, chromium, serving
from capsmodel import store
from capsmodel.atomic import write_atomically
from capsmodel.cli import main as command
from capsmodel.execution import control
from capsmodel.store.runs import Run

PAGES = {"Home": "", "Train": "train", "Inspect": "inspect", "Compare": "compare"}
METHODS = {"capsgnn": {"epochs": 2}, "majority": {}, "histogram": {}, "wl": {}, "sp": {}}


def copy(run: Run, seed: int) -> None:
    """The run again, as if it had been trained with another seed."""
    twin = run.model_copy(update={"id": f"{run.id}{seed}", "seed": seed})
    folder = shutil.copytree(run.folder, store.root() / twin.id, copy_function=os.link)
    write_atomically(folder / store.MANIFEST, twin.model_dump_json().encode())


def measure(visitor: Visitor, run: Run) -> dict[str, tuple[float, float]]:
    """The server's processor seconds for the first visit of each page, and for the next one."""
    server = next(child for child in psutil.Process().children() if "streamlit" in child.cmdline())

    def visit(route: str) -> float:
        busy = sum(server.cpu_times()[:2])
        visitor.open(route, run=run.id)
        return sum(server.cpu_times()[:2]) - busy

    def listing() -> float:
        start = time.process_time()
        with redirect_stdout(StringIO()):
            command.run(["runs"])
        return time.process_time() - start

    seconds = {title: (visit(route), visit(route)) for title, route in PAGES.items()}
    return seconds | {"`capsmodel runs`, without imports": (listing(), listing())}


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["CAPSMODEL_HOME"] = home
        runs = [control.train("MUTAG", method, overrides=overrides) for method, overrides in METHODS.items()]
        with serving(Path(home)) as address, chromium() as browser:
            visitor = Visitor(browser, address)
            few = measure(visitor, runs[0])
            for seed in range(1, 100):
                for run in runs:
                    copy(run, seed)
            many = measure(visitor, runs[0])
    print("| | 5 runs | 500 runs | Ratio | 500 runs, first look |\n|---|---|---|---|---|")
    for name, (first, again) in many.items():
        print(f"| {name} | {few[name][1]:.2f} s | {again:.2f} s | {again / few[name][1]:.1f}× | {first:.2f} s |")


if __name__ == "__main__":
    main()
