"""`python -m benchmarks.importing HIV.csv`: the cost of adding a large table of molecules, against a tenth of it."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import typer


def add(lines: list[str]) -> tuple[float, float]:
    """The CPU seconds of `capsmodel datasets add`, with cluster folds, and the peak megabytes of any so far."""
    with tempfile.TemporaryDirectory() as home:
        (file := Path(home, "table.csv")).write_text("\n".join(lines))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-c", "from capsmodel.cli.main import main; main()", "datasets", "add", str(file)]
        environment = os.environ | {"CAPSMODEL_HOME": home}
        subprocess.run([*command, "--name", "Timed"], env=environment, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, after.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)


def main(table: Path, times: int = 1) -> None:
    """With `--times`, a table of HIV's layout is made so much longer: each copy has its own chain on every molecule."""
    header, *rows = table.read_text().splitlines()
    rows = [f"{'C' * copy}{row}" for copy in range(times) for row in rows]
    costs = {len(part): add([header, *part]) for part in (rows[::10], rows)}
    print("| Rows | CPU time, s | Against the tenth | Peak MB |\n|---|---|---|---|")
    for count, (seconds, peak) in costs.items():
        print(f"| {count:,} | {seconds:.1f} | {seconds / costs[min(costs)][0]:.1f} | {peak:,.0f} |")


if __name__ == "__main__":
    typer.run(main)
