"""The time and memory of a training epoch, side by side with what it is compared against.

One thread, batches of 32, batching and the optimiser's step included. The models take turns on the same graphs.

    python -m benchmarks.epochs
"""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Event, Thread
from typing import Any, TypeAlias

import numpy as np
import psutil
import torch
from torch import Tensor, nn

from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import stratified_folds
from capsmodel.models.capsgnn import implementation
from capsmodel.models.capsgnn.inputs import inputs_for
from capsmodel.models.capsgnn.network import Parts
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.models.capsgnn.specs import CAPSGNN
from capsmodel.nn import ops
from capsmodel.nn.batch import GraphBatch
from capsmodel.nn.encoders import EncoderShape, GCNEncoder
from capsmodel.store import catalogue
from capsmodel.training.inputs import Inputs
from capsmodel.training.method import Job
from capsmodel.training.task import Task

Setup: TypeAlias = Callable[[Dataset], Callable[[], Any]]  # sets up, and returns one epoch to call


def set_up(dataset: Dataset, preset: str, **changes: Any) -> tuple[Job[CapsGNNSettings], Inputs]:
    torch.set_num_threads(1)
    settings: Any = CAPSGNN.configure(dataset.statistics, preset, {"batch_size": 32, **changes})
    job = Job(dataset, CAPSGNN.prepare(dataset, settings, Task()), stratified_folds(dataset.targets, 0)[0], settings, 0)
    return job, inputs_for(job)[1]


def ours(preset: str, dataset: Dataset, **changes: Any) -> Callable[[], Any]:
    return partial(implementation.STANDARD.trainer(*set_up(dataset, preset, **changes)).train_epoch, 0)


def usual_epoch(job: Job[Any], inputs: Inputs, network: nn.Module, loss: Callable[[Any], Tensor]) -> Callable[[], None]:
    """The loop that a torch-geometric user writes."""
    from torch_geometric.loader import DataLoader

    graphs = [inputs.batch(index).to_pyg() for index in job.fold.train[:, None]]
    for graph, index in zip(graphs, job.fold.train, strict=True):
        graph.y = torch.tensor([job.dataset.targets[index]])
    loader, optimiser = DataLoader(graphs, batch_size=32, shuffle=True), torch.optim.Adam(network.parameters())

    def epoch() -> None:
        for batch in loader:
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()

    return epoch


class StockEncoder(GCNEncoder):
    """The paper's encoder on torch-geometric's layers."""

    def __init__(self, shape: EncoderShape) -> None:
        from torch_geometric.nn import GCNConv

        super().__init__(shape)
        self.layers = nn.ModuleList(GCNConv(layer.lin.in_features, layer.lin.out_features) for layer in self.layers)

    def forward(self, batch: GraphBatch) -> Tensor:
        x = self.embed(batch.x)
        joined = torch.cat([x := layer(x, batch.edge_index).tanh() for layer in self.layers], dim=1)
        return joined.unflatten(1, (-1, self.shape.width))


def plain(dataset: Dataset) -> Callable[[], None]:
    job, inputs = set_up(dataset, "paper")
    network = implementation.Implementation(Parts(encoder=StockEncoder)).trainer(job, inputs).network

    def loss(batch: Any) -> Tensor:
        with ops.engine("votes"):
            return network.losses(GraphBatch.from_pyg(batch), batch.y)[0].mean()

    return usual_epoch(job, inputs, network, loss)


def gin(dataset: Dataset) -> Callable[[], None]:
    from torch_geometric.nn import GIN, global_add_pool

    job, inputs = set_up(dataset, "tuned")
    encoder = GIN(inputs.columns.total, job.settings.hidden, job.settings.layers, norm="batch_norm")
    head = nn.Linear(job.settings.hidden, len(dataset.class_names))

    def loss(batch: Any) -> Tensor:
        pooled = global_add_pool(encoder(batch.x, batch.edge_index), batch.batch)
        return nn.functional.cross_entropy(head(pooled), batch.y)

    return usual_epoch(job, inputs, nn.ModuleList([encoder, head]), loss)


def seconds(*epochs: Callable[[], Any], turns: int = 7) -> list[float]:
    """Each epoch's best CPU time over the turns."""

    def timed(epoch: Callable[[], Any]) -> float:
        started = time.process_time()
        epoch()
        return time.process_time() - started

    return np.min([[timed(epoch) for epoch in epochs] for _ in range(turns)], axis=0).tolist()


def grown(name: str, graphs: int = 1, nodes: int = 1) -> Dataset:
    """The dataset with each graph repeated, or replaced by several unconnected copies of itself."""

    def copies(graph: Graph) -> Graph:
        pairs = np.concatenate([graph.edges + copy * graph.num_nodes for copy in range(nodes)])
        return Graph.from_pairs(nodes * graph.num_nodes, pairs, labels=graph.labels and graph.labels * nodes)

    dataset = catalogue.load(name)
    return replace(
        dataset, graphs=tuple(map(copies, dataset.graphs)) * graphs, targets=np.tile(dataset.targets, graphs)
    )


def _memory_growth(setup: Setup, make: Callable[[], Dataset]) -> int:
    setup(catalogue.load("MUTAG"))()  # imports and kernels are not working memory
    dataset, process, finished = make(), psutil.Process(), Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not finished.wait(0.002):
            sizes.append(process.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    setup(dataset)()
    finished.set()
    return max(sizes) - sizes[0]


def megabytes(setup: Setup, make: Callable[[], Dataset]) -> float:
    """How far a fresh process grows while it encodes the graphs and trains for an epoch."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_memory_growth, setup, make).result() / 1e6


def row(work: str, against: str, own: float, other: float, unit: str) -> None:
    print(f"| {work} | {against} | {own:.3g} {unit} | {other:.3g} {unit} | {other / own:.1f} |", flush=True)


def main() -> None:
    nci1, dd, paper = catalogue.load("NCI1"), catalogue.load("DD"), partial(ours, "paper")
    print("| Work | Against | Ours | The other | Other ÷ ours |\n|---|---|---|---|---|")
    own, other, tuned, theirs = seconds(paper(nci1), plain(nci1), ours("tuned", nci1), gin(nci1))
    row("`paper` epoch, NCI1", "plain version", own, other, "s")
    row("`tuned` epoch, NCI1", "GIN", tuned, theirs, "s")
    own, other = seconds(paper(dd), plain(dd), turns=3)
    row("`paper` epoch, DD", "plain version", own, other, "s")
    own, other = (megabytes(setup, partial(catalogue.load, "DD")) for setup in (paper, plain))
    row("Its working memory", "plain version", own, other, "MB")
    makers = partial(grown, "NCI1"), partial(grown, "NCI1", graphs=10), partial(grown, "NCI1", nodes=10)
    times, sizes = seconds(*(paper(make()) for make in makers), turns=3), [megabytes(paper, make) for make in makers]
    for place, more in ((1, "graphs"), (2, "nodes a graph")):
        row("`paper` epoch, NCI1", f"ten times the {more}", times[0], times[place], "s")
        row("Its working memory", f"ten times the {more}", sizes[0], sizes[place], "MB")


if __name__ == "__main__":
    main()
