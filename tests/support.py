"""What tests of every part share."""

import os
from pathlib import Path

import numpy as np
import pytest

from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph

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
