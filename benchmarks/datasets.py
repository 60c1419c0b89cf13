"""Every TU set in `CAPSMODEL_DATASETS`: its counts, and the cost of loading it from its zip and from the cache."""

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

from capsmodel.data.dataset import Statistics
from capsmodel.store import catalogue


def load(name: str) -> tuple[float, float, Statistics]:
    """CPU seconds, the peak memory of the process in megabytes, and the counts."""
    started = time.process_time()
    dataset = catalogue.load(name)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return time.process_time() - started, peak, dataset.statistics


def main() -> None:
    names = [entry.name for entry in catalogue.entries() if entry.source == "TU collection" and entry.available]
    print("| Set | Graphs | Classes | Mean nodes | Mean edges | Labels | First load, s | Peak MB | From the cache, s |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        os.environ["CAPSMODEL_HOME"] = home
        for name in names:
            (first, peak, facts), (second, *_) = pool.map(load, [name, name])
            counts = f"{facts.graphs:,} | {len(facts.class_counts)} | {facts.mean_nodes:.2f}"
            costs = f"{first:.1f} | {peak:,.0f} | {second:.2f}"
            print(f"| {name} | {counts} | {facts.edges / facts.graphs:.2f} | {facts.labels} | {costs} |", flush=True)


if __name__ == "__main__":
    main()
