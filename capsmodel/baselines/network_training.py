"""One fold of each network: what it takes from the training graphs, and its batches."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from capsmodel.arrays import Array
from capsmodel.baselines import networks
from capsmodel.baselines.networks import Extended
from capsmodel.training import patching
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.loop import Classifier, Collate, Trainer
from capsmodel.training.method import Fit, Job
from capsmodel.training.patches import Patches

FEWEST_ROWS = 10  # what the 1-D convolutions of DGCNN and PSCN need
EDGE_LABELS = 8  # rarer ones share one filter


def _inputs(job: Job[Any]) -> Inputs:
    return Inputs(job.dataset.graphs, Vocabulary.fit([job.dataset.graphs[index] for index in job.fold.train]))


def _train(job: Job[Any], kind: type[Classifier], inputs: Inputs, collate: Collate, *sizes: int) -> Fit:
    classes = len(job.dataset.class_names)
    return Trainer(job, lambda: kind(inputs.columns.total, classes, job.settings, *sizes), collate).run()


@dataclass(frozen=True)
class Plain:
    """A network that needs nothing but its batches."""

    kind: type[Classifier]

    def fit(self, job: Job[Any]) -> Fit:
        inputs = _inputs(job)
        return _train(job, self.kind, inputs, inputs.batch)


GCN, GIN, DCNN, GCAPS_CNN = map(Plain, (networks.Gcn, networks.Gin, networks.Dcnn, networks.GcapsCnn))


class Dgcnn:
    @staticmethod
    def fit(job: Job[Any]) -> Fit:
        sizes = [job.dataset.graphs[index].num_nodes for index in job.fold.train]
        inputs = _inputs(job)
        return _train(job, networks.Dgcnn, inputs, inputs.batch, max(int(np.quantile(sizes, 0.6)), FEWEST_ROWS))


class Ecc:
    @staticmethod
    def fit(job: Job[Any]) -> Fit:
        graphs, inputs = job.dataset.graphs, _inputs(job)
        counts = Counter(label for index in job.fold.train for label in graphs[index].edge_labels or ())
        codes = {label: code for code, (label, _) in enumerate(counts.most_common(EDGE_LABELS), 1)}
        labels = [
            np.array([codes.get(label, 0) for label in graph.edge_labels or [""] * graph.num_edges], dtype=np.int8)
            for graph in graphs
        ]

        def collate(indices: Array) -> Extended:
            batch = inputs.batch(indices)
            parts = [
                np.vstack([graphs[i].edges.T + n, labels[i]]) for i, n in zip(indices, batch.ptr.numpy(), strict=False)
            ]
            forward = np.hstack(parts)
            return Extended(batch, torch.from_numpy(np.hstack([forward, forward[[1, 0, 2]]])))

        return _train(job, networks.Ecc, inputs, collate, len(codes) + 1)


class Pscn:
    prepare = staticmethod(patching.prepare)

    @staticmethod
    def fit(job: Job[Any]) -> Fit:
        inputs, patches = _inputs(job), Patches(**job.prepared)
        width = max(patches.mean_size(job.fold.train), FEWEST_ROWS)

        def collate(indices: Array) -> Extended:
            batch, nodes = inputs.batch(indices), patches.cut(indices, width)
            shifts = (batch.ptr.numpy()[:-1] - patches.starts[indices])[:, None, None]
            return Extended(batch, torch.from_numpy(np.where(nodes < 0, -1, nodes + shifts)))

        return _train(job, networks.Pscn, inputs, collate, width)
