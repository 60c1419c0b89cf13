"""What tests of every part share."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Numbers

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def require(available, what):
    """Skip a test that lacks `what`, except in `.ci/run`, where every test must run."""
    if not available:
        (pytest.fail if os.environ.get("CAPSLENS_NO_SKIPS") else pytest.skip)(f"needs {what}")


def shared(*parts):
    path = SHARED.joinpath(*parts)
    require(path.exists(), f"../shared/{'/'.join(parts)}")
    return path


def random_graph(random, nodes, labels="CNO", **fields):
    pairs = random.integers(nodes, size=(int(nodes * 1.3), 2))
    chosen = tuple(random.choice(list(labels), nodes).tolist()) if labels else None
    return Graph.from_pairs(nodes, pairs, labels=chosen, **fields)


def toy_dataset(size=60, classes=2, seed=0):
    """Small graphs that any method can learn: each class has its own favourite label and its own density."""
    random = np.random.default_rng(seed)
    targets = np.arange(size) % classes
    graphs = []
    for index, target in enumerate(targets):
        nodes = int(random.integers(6, 13))
        path = [(node, node + 1) for node in range(nodes - 1)]
        chords = [(node, node + step) for step in range(2, 2 + target) for node in range(nodes - step)]
        labels = tuple(random.choice(["C", *["NOSPFI"[target]] * 2], nodes).tolist())
        graphs.append(Graph.from_pairs(nodes, path + chords, name=f"toy {index}", labels=labels))
    return Dataset("Toy", tuple(graphs), targets, tuple(f"class {k}" for k in range(classes)), "categories")


def toy_numbers(size=60, seed=0):
    """Two numbers that any method can learn, in units far apart. The first has bounds, and the second gaps."""
    dataset = toy_dataset(size, classes=3, seed=seed)
    values = np.array([(graph.num_edges / 4, 100 + 10 * graph.labels.count("C")) for graph in dataset.graphs], float)
    relations = np.zeros_like(values)
    relations[values[:, 0] > 6, 0] = 1
    values[:, 0], values[3::7, 1] = np.minimum(values[:, 0], 6), np.nan
    targets = Numbers.between(values, relations)
    return replace(dataset, name="Toy numbers", targets=targets, class_names=("bulk", "carbon"), target_kind="numbers")


def toy_labels(size=60, seed=0):
    """Two yes/no labels that any method can learn. The second has gaps."""
    dataset = toy_dataset(size, classes=3, seed=seed)
    targets = np.column_stack([dataset.targets == 0, dataset.targets > 1]).astype(float)
    targets[3::7, 1] = np.nan
    return replace(dataset, name="Toy labels", targets=targets, class_names=("sparse", "dense"), target_kind="labels")
