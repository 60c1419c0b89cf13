"""The time to compute the WL and shortest-path Gram matrices, here and in GraKeL, and how far they differ.

GraKeL is not a dependency, since it has no wheels for Python 3.13 and later. On 3.11 or 3.12:

    pip install --no-deps --target grakel-site grakel future six
    PYTHONPATH=grakel-site python -m benchmarks.grakel_speed
"""

import time
from collections.abc import Callable
from typing import Any

import grakel
import numpy as np
from threadpoolctl import threadpool_limits

from capsmodel import registry
from capsmodel.arrays import Array
from capsmodel.baselines.counts import Counts
from capsmodel.baselines.gram import Gram
from capsmodel.data.dataset import Dataset
from capsmodel.store import catalogue
from capsmodel.training.task import Task

THEIRS = {"wl": lambda: grakel.WeisfeilerLehman(n_iter=5), "sp": grakel.ShortestPath}


def ours(name: str, dataset: Dataset) -> Array:
    method = registry.method(name)
    counts = Counts.from_arrays(method.prepare(dataset, method.configure(dataset.statistics), Task()))
    return Gram.of(counts, counts).values


def timed(work: Callable[..., Array], *arguments: Any) -> tuple[Array, float]:
    started = time.thread_time()
    return work(*arguments), time.thread_time() - started


def main() -> None:
    ours("sp", catalogue.load("MUTAG"))  # loads the compiled code
    print("| Dataset | Kernel | GraKeL (s) | CapsLens (s) | Times faster | Largest difference |\n" + "|---" * 6 + "|")
    for dataset in map(catalogue.load, ("MUTAG", "PROTEINS", "NCI1")):
        for name, kernel in THEIRS.items():
            graphs = [
                grakel.Graph(graph.adjacency().toarray(), node_labels=dict(enumerate(graph.labels or ())))
                for graph in dataset.graphs
            ]
            (expected, slow), (gram, quick) = timed(kernel().fit_transform, graphs), timed(ours, name, dataset)
            cells = f"{slow:.2f} | {quick:.2f} | {slow / quick:.0f} | {np.abs(gram - expected).max():g}"
            print(f"| {dataset.name} | {name.upper()} | {cells} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
