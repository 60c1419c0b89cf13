"""Explanations and maps of made-up numbers."""

import numpy as np

from capsmodel.data.molecules import from_smiles
from capsmodel.plots.notebook import ChannelMaps, Explanation
from capsmodel.training.trace import CapsuleLayer, NodeMeasure, Trace

MARKUP = "<img src=x onerror=alert(1)>&</script>"


def explanation(target):
    random, graph, outputs = np.random.default_rng(0), from_smiles("Nc1ccccc1", MARKUP), len(target.names)
    measure = NodeMeasure("Attention", "", ("a", "b"), random.dirichlet(np.ones(7), 2).T, True)
    shares, unused = random.normal(0, 0.01, (7, outputs)) + np.arange(outputs) / 10, np.empty(0)
    trace = Trace(
        shares.sum(0), unused, measure, shares, np.zeros(outputs), "", (), unused, unused, (), np.ones(7, bool)
    )
    return Explanation(graph, trace, target, (f"Unknown label {MARKUP}",))


def maps(dataset):
    values = np.random.default_rng(0).normal(size=(len(dataset), 3, 4)).astype(np.float32)
    return ChannelMaps([CapsuleLayer("Graph capsules", "voting", ("One", "Two", "Three"), values)], dataset)
