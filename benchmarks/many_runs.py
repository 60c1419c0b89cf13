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

PAGES = {"Home": "", "Compare": "compare", "Train": "train", "Inspect": "inspect"}
METHODS = {"capsgnn": {"epochs": 2}, "majority": {}, "histogram": {}, "wl": {}, "sp": {}}


def copy(run: Run, seed: int) -> None:
    """The run again, as if it had been trained with another seed."""
    twin = run.model_copy(update={"id": f"{run.id}{seed}", "seed": seed})
    folder = shutil.copytree(run.folder, store.root() / twin.id, copy_function=os.link)
    write_atomically(folder / store.MANIFEST, twin.model_dump_json().encode())


def measure(visitor: Visitor, run: Run) -> dict[str, tuple[float, float]]:
    """A new server's CPU seconds for the first visit of each page, and for the next one."""
    server = next(child for child in psutil.Process().children() if "streamlit" in child.cmdline())
    while server.cpu_percent(2) > 2:  # it warms up
        pass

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
        with chromium() as browser:
            with serving(Path(home)) as address:
                few = measure(Visitor(browser, address), runs[0])
            for seed in range(1, 100):
                for run in runs:
                    copy(run, seed)
            with serving(Path(home)) as address:
                many = measure(Visitor(browser, address), runs[0])
    print("| | First look: 5 runs | 500 runs | Ratio | Next look: 5 runs | 500 runs | Ratio |\n|---|" + "--:|" * 6)
    for name in many:
        looks = zip(few[name], many[name], strict=True)
        print(f"| {name} | {' | '.join(f'{a:.2f} s | {b:.2f} s | {b / a:.1f}×' for a, b in looks)} |")


if __name__ == "__main__":
    main()
