"""What reading the edges is worth: `tuned` with and without the setting `edges`, on ten folds.

python -m benchmarks.edges                                       # on test graphs
python -m benchmarks.edges --split validation --set hidden=64    # for development, on other generated graphs
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks.protocol import folds_of
from capsmodel import registry
from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.store import catalogue
from capsmodel.training.job import Job
from capsmodel.training.task import Task

GRAPHS, REGIONS = 200, 20


def _random_tree(random: np.random.Generator) -> Array:
    """Rows of parent and child."""
    return np.array([(random.integers(node), node) for node in range(1, random.integers(12, 25))])


def _dataset(graphs: list[Graph]) -> Dataset:
    kind: Any = "categories" if graphs[0].labels else "none"
    return Dataset("Generated", tuple(graphs), np.arange(len(graphs)) % 2, ("a", "b"), kind)


def trees(seed: int, size: int = GRAPHS) -> Dataset:
    """Random trees whose edges all point away from the root, or all towards it."""
    random = np.random.default_rng(seed)
    pairs = [_random_tree(random)[:, :: -1 if index % 2 else 1] for index in range(size)]
    return _dataset([Graph.from_pairs(len(each) + 1, each, directed=True) for each in pairs])


def triangles(seed: int, size: int = GRAPHS) -> Dataset:
    """Randomly directed trees with two triangles hung on, which are both cycles or both feed-forward loops."""
    random, graphs = np.random.default_rng(seed), []
    for index in range(size):
        pairs = random.permuted(_random_tree(random), axis=1).tolist()
        nodes = len(pairs) + 1
        for b, c in (nodes, nodes + 1), (nodes + 2, nodes + 3):
            first, second, third = random.permutation([int(random.integers(nodes)), b, c])
            pairs += [(first, second), (second, third), (first, third) if index % 2 else (third, first)]
        graphs.append(Graph.from_pairs(nodes + 4, pairs, directed=True))
    return _dataset(graphs)


def connections(seed: int, size: int = GRAPHS, *, shift: float) -> Dataset:
    """Complete graphs on named nodes. A weight is its connection's own mean, from -0.2 to 0.8, plus noise of 0.1.

    In one class, three connections are stronger by `shift` times the noise.
    """
    random, pairs = np.random.default_rng(seed), np.column_stack(np.triu_indices(REGIONS, 1))
    weights = random.uniform(-0.2, 0.8, len(pairs)) + random.normal(0, 0.1, (size, len(pairs)))
    weights[1::2, random.choice(len(pairs), 3, replace=False)] += 0.1 * shift
    names = tuple(f"region {node + 1}" for node in range(REGIONS))
    return _dataset([Graph.from_pairs(REGIONS, pairs, weights=each, ids=names, labels=names) for each in weights])


SETS: dict[str, Callable[[int], Dataset]] = {
    "trees": trees,
    "triangles": triangles,
    **{f"connections-{shift}": partial(connections, shift=shift) for shift in (4, 3, 2)},
    "BZR_MD": lambda _: catalogue.load("BZR_MD"),
    "COX2_MD": lambda _: catalogue.load("COX2_MD"),
}


def without_distances(dataset: Dataset) -> Dataset:
    return replace(
        dataset, graphs=tuple(replace(graph, edge_attributes=None, weights=None) for graph in dataset.graphs)
    )


def accuracy(dataset: Dataset, options: argparse.Namespace, **changes: Any) -> str:
    method, figures = registry.method("capsgnn"), []
    settings = method.configure(dataset.statistics, "tuned", dict(each.split("=") for each in options.set) | changes)
    prepared = method.prepare(dataset, settings, Task())
    for seed, fold in enumerate(folds_of(dataset)[: options.folds]):
        fit = method.fit(Job(dataset, prepared, fold, settings, seed))
        if options.split == "test":
            figures.append((fit.scores.argmax(axis=1) == dataset.targets)[fold.test].mean())
        else:  # of the last epoch, since the chosen one is the luckiest
            figures.append(fit.history[-1].validation_score)
    return f"{100 * np.mean(figures):.1f} ± {100 * np.std(figures):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=list(SETS))
    parser.add_argument("--split", default="test", choices=["test", "validation"])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--folds", type=int, default=10)
    options = parser.parse_args()
    torch.set_num_threads(1)
    print("| Dataset | Edges read | Without distances | `edges=false` |\n|---|---|---|---|")
    for name in options.datasets:
        dataset = SETS[name](0 if options.split == "test" else 1)
        bonds = accuracy(without_distances(dataset), options) if dataset.statistics.edge_labels else ""
        print(
            f"| {name} | {accuracy(dataset, options)} | {bonds} | {accuracy(dataset, options, edges=False)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
