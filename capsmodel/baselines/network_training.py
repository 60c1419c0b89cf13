"""A network as a method: what it takes from the training graphs, its batches, and its stored model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines import networks, views
from capsmodel.baselines.networks import Network, Patched
from capsmodel.baselines.settings import PscnSettings
from capsmodel.baselines.stored import Stored, nest, part, require
from capsmodel.data.graph import Graph
from capsmodel.training import patching, structure
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.loop import Collate, Trainer, chunks, restore
from capsmodel.training.method import Job, Trained, Weights
from capsmodel.training.patches import Patches
from capsmodel.training.task import Task
from capsmodel.training.trace import Answer, CapsuleLayer

FEWEST_ROWS = 10  # what the 1-D convolutions of DGCNN and PSCN need
VIEW = "Last hidden layer"


@dataclass(frozen=True)
class NetworkMethod:
    kind: type[Network]
    edges: bool = False  # it reads what edges carry

    def prepare(self, graphs: Sequence[Graph], settings: Any, task: Task) -> Arrays:
        return structure.prepare(graphs, task) if settings.structure else {}

    def inputs(self, graphs: Sequence[Graph], vocabulary: Vocabulary, prepared: Arrays, settings: Any) -> Inputs:
        if not settings.structure:
            return Inputs(graphs, vocabulary)
        sizes = np.array([graph.num_nodes for graph in graphs])
        return Inputs(graphs, vocabulary, np.column_stack([prepared["structure"], np.log(sizes / 32).repeat(sizes)]))

    def rows(self, job: Job[Any]) -> list[int]:
        """For a network that ends in a CNN, how many nodes or patches that runs along."""
        return []

    def collate(self, prepared: Arrays, inputs: Inputs, *rows: int) -> Collate:
        return inputs.batch

    def train(self, job: Job[Any]) -> Trained:
        graphs, settings, outputs, rows = job.dataset.graphs, job.settings, len(job.target.names), self.rows(job)
        vocabulary = Vocabulary.fit(job.training_graphs, edges=self.edges)
        inputs = self.inputs(graphs, vocabulary, job.prepared, settings)
        collate = self.collate(job.prepared, inputs, *rows)
        trainer = Trainer(job, lambda: self.kind(inputs.columns, outputs, settings, *rows), collate)
        trained = trainer.finish({"inputs": vocabulary.to_json(), "outputs": outputs, "rows": rows})
        landmarks = job.fold.train[views.spread(len(job.fold.train))]
        _, hidden = _forward(trainer.network.cpu().eval(), collate, landmarks, settings.batch_size)
        trained.weights.tensors["axes"] = views.feature_axes(csr_array(hidden.astype(np.float64)))
        return trained

    def load(self, weights: Weights, settings: Any) -> "NetworkModel":
        notes, tensors = weights.vocabulary, {name: array for name, array in weights.tensors.items() if name != "axes"}
        vocabulary, rows, outputs = Vocabulary.from_json(notes["inputs"]), notes["rows"], notes["outputs"]
        # Every output and row has weights of its own, so a damaged size is refused before memory is taken for it.
        numbers = sum(array.size for array in tensors.values())
        require(0 < outputs <= numbers and all(0 <= row - FEWEST_ROWS <= numbers / 1000 for row in rows), "sizes")
        network = self.kind(vocabulary.columns(settings.structure * (structure.COLUMNS + 1)), outputs, settings, *rows)
        shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
        require(shapes == {name: array.shape for name, array in tensors.items()}, "weights")
        require(all(np.isfinite(array).all() for array in tensors.values()), "weights")
        restore(network, Weights(tensors, notes))
        axes = Stored(weights.tensors).numbers("axes", network.output.in_features, views.WIDTH)
        return NetworkModel(self, settings, vocabulary, rows, network, axes)


@dataclass(frozen=True, eq=False)
class NetworkModel:
    method: NetworkMethod
    settings: Any
    vocabulary: Vocabulary
    rows: list[int]
    network: Network
    axes: Array

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        method, settings = self.method, self.settings
        prepared = method.prepare(graphs, settings, Task()) if prepared is None else prepared
        collate = method.collate(prepared, method.inputs(graphs, self.vocabulary, prepared, settings), *self.rows)
        scores, hidden = _forward(self.network, collate, np.arange(len(graphs)), self.settings.batch_size)
        require(np.isfinite(scores).all() and np.isfinite(hidden).all(), "weights")
        return Answer(scores, (CapsuleLayer(VIEW, "view", (VIEW,), (hidden @ self.axes).astype(np.float32)[:, None]),))


@torch.no_grad()
def _forward(network: Any, collate: Collate, graphs: Array, batch_size: int) -> tuple[Array, Array]:
    """The scores, and the layer before them."""
    hidden = torch.cat([network.represent(collate(indices)) for indices in chunks(graphs, batch_size)])
    return network.target_head.scores(network.output(hidden)).numpy(), hidden.numpy()


class Sorted(NetworkMethod):
    def rows(self, job: Job[Any]) -> list[int]:
        return [max(int(np.quantile([graph.num_nodes for graph in job.training_graphs], 0.6)), FEWEST_ROWS)]


class OnPatches(NetworkMethod):
    def prepare(self, graphs: Sequence[Graph], settings: PscnSettings, task: Task) -> Arrays:
        return super().prepare(graphs, settings, task) | nest("patches", patching.prepare(graphs, settings, task))

    def rows(self, job: Job[Any]) -> list[int]:
        return [max(Patches(**part("patches", job.prepared)).mean_size(job.fold.train), FEWEST_ROWS)]

    def collate(self, prepared: Arrays, inputs: Inputs, *rows: int) -> Collate:
        patches = Patches(**part("patches", prepared))

        def collate(indices: Array) -> Patched:
            batch, nodes = inputs.batch(indices), patches.cut(indices, *rows)
            shifts = (batch.ptr.numpy()[:-1] - patches.starts[indices])[:, None, None]
            return Patched(batch, torch.from_numpy(np.where(nodes < 0, -1, nodes + shifts)))

        return collate


GCN, DCNN, GCAPS_CNN = map(NetworkMethod, (networks.Gcn, networks.Dcnn, networks.GcapsCnn))
GIN, ECC = NetworkMethod(networks.Gin, edges=True), NetworkMethod(networks.Ecc, edges=True)
DGCNN, PSCN = Sorted(networks.Dgcnn), OnPatches(networks.Pscn)
