"""Compile the kernels of the main job now, so that the first run does not wait for them."""

import numpy as np

from capsmodel import registry
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import stratified_folds
from capsmodel.explain.tsne import tsne
from capsmodel.training.method import Job
from capsmodel.training.task import Task


def main() -> None:
    print("Compiling kernels, once.", flush=True)
    paths = tuple(Graph.from_pairs(size, [(node - 1, node) for node in range(1, size)]) for size in range(3, 23))
    dataset = Dataset("Paths", paths, np.arange(len(paths)) % 2, ("odd", "even"), "none")
    fold, capsgnn = stratified_folds(dataset.targets, 0)[0], registry.method("capsgnn")
    for preset in capsgnn.presets:
        settings = capsgnn.configure(dataset.statistics, preset, {"epochs": 1})
        fit = capsgnn.fit(Job(dataset, capsgnn.prepare(dataset, settings, Task()), fold, settings, seed=0))
    tsne(fit.layers[0].values[:, 0])


if __name__ == "__main__":
    main()
