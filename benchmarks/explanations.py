"""How well each explanation ranks the nodes that are known to matter, and how long it takes.

python -m benchmarks.explanations                    # on test graphs
python -m benchmarks.explanations --split validation --set layers=3   # for development
"""

import argparse
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from benchmarks.protocol import folds_of
from capsmodel import registry
from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.explain.faithfulness import evidence
from capsmodel.explain.maps import sample
from capsmodel.models.capsgnn.trained import TrainedCapsGNN
from capsmodel.store import catalogue
from capsmodel.training.method import Job
from capsmodel.training.task import Task


class _ForExplainer(nn.Module):
    """The plain path on one graph, with gradients through the couplings too."""

    def __init__(self, model: TrainedCapsGNN, graph: Graph) -> None:
        from torch_geometric.nn import SimpleConv

        super().__init__()
        self.network: Any = deepcopy(model.network)
        self.batch, self.masked = model.inputs([graph]).batch(np.arange(1)), SimpleConv()
        self.network.to_graph.full_gradients = self.network.to_class.full_gradients = True
        for layer in self.network.encoder.layers:  # for an edge mask m, (1 + e G) m = 1 + [m e, m − 1] [G; 1]
            ones = torch.ones(1, self.network.settings.hidden)
            layer.gates = torch.nn.Parameter(ones if layer.gates is None else torch.cat([layer.gates, ones]))

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        """GNNExplainer masks torch-geometric's layers only, so a layer of loops, one an edge, reads its mask out."""
        edges, features = edge_index.shape[1], self.batch.edge_attr
        mask = self.masked(torch.ones(edges, 1), torch.arange(edges).expand(2, -1))
        edge_attr = mask - 1 if features is None else torch.cat([mask * features, mask - 1], dim=1)
        lengths = self.network.scores(replace(self.batch, x=x, edge_attr=edge_attr))
        return (lengths / lengths.sum()).log()


def gnn_explainer(model: TrainedCapsGNN, on_edges: bool, graph: Graph, target: int) -> Array:
    """With its default 100 steps. An edge mask gives a node the largest weight among its edges."""
    from torch_geometric.explain import Explainer, GNNExplainer

    wrapped = _ForExplainer(model, graph)
    masks = {"edge_mask_type": "object"} if on_edges else {"node_mask_type": "object"}
    config = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "log_probs"}
    explainer = Explainer(wrapped, GNNExplainer(), "phenomenon", config, **masks)
    found = explainer(wrapped.batch.x, wrapped.batch.edge_index, target=torch.tensor([target]))
    if not on_edges:
        return found.node_mask[:, 0].numpy()
    ends, weights = wrapped.batch.edge_index.flatten(), found.edge_mask.repeat(2)
    return torch.zeros(graph.num_nodes).scatter_reduce(0, ends, weights, "amax").numpy()


def rank(explain: Callable[[Graph, int], Array], dataset: Dataset, indices: Array) -> list[tuple[float, float]]:
    """Each graph's AUC and processor seconds."""
    rows = []
    for index in indices:
        graph, started = dataset.graphs[index], time.process_time()
        scores = explain(graph, int(dataset.targets[index]))
        seconds = time.process_time() - started
        rows.append((roc_auc_score(graph.marked, scores), seconds))
    return rows


def explainers(model: Any, dataset: Dataset) -> dict[str, Callable[[Graph, int], Array]]:
    quick: dict[str, Callable[[Graph, int], Array]] = {
        "Contributions": lambda graph, target: evidence(model.trace(graph), target),
        "Attention or routing weight": lambda graph, _: model.trace(graph).measure.values.mean(axis=1),
    }
    if dataset.node_kind == "none":
        return quick | {"Floor: degree": lambda graph, _: graph.degrees}
    return quick | {"Floor: every N and O": lambda graph, _: np.isin(graph.labels or (), ["N", "O"])}


def measure(name: str, options: argparse.Namespace) -> None:
    dataset, method = catalogue.load(name), registry.method(options.model)
    settings = method.configure(dataset.statistics, None, dict(change.split("=") for change in options.set))
    prepared = method.prepare(dataset, settings, Task())
    wanted = np.array([graph.marked is not None and np.ptp(graph.marked.astype(int)) > 0 for graph in dataset.graphs])
    if "mutagen" in dataset.class_names:
        wanted &= dataset.targets == dataset.class_names.index("mutagen")
    everywhere: dict[str, list[tuple[float, float]]] = {}
    sampled: dict[str, list[tuple[float, float]]] = {}
    accuracies, worst = [], 0.0
    for number, fold in enumerate(folds_of(dataset)[: options.folds]):
        fit, judged = method.fit(Job(dataset, prepared, fold, settings, number)), getattr(fold, options.split)
        assert fit.weights is not None
        model, right = method.load(fit.weights, settings), fit.scores.argmax(axis=1) == dataset.targets
        accuracies.append(right[judged].mean())
        for trace in (model.trace(dataset.graphs[index]) for index in judged):
            worst = max(worst, np.abs(trace.contributions.sum(axis=0) + trace.remainder - trace.lengths).max())
        chosen, contestants = judged[(wanted & right)[judged]], explainers(model, dataset)
        for title, explain in contestants.items():
            everywhere.setdefault(title, []).extend(rank(explain, dataset, chosen))
        if options.explainer_graphs and isinstance(model, TrainedCapsGNN):
            contestants["GNNExplainer, node mask"] = partial(gnn_explainer, model, False)
            contestants["GNNExplainer, edge mask"] = partial(gnn_explainer, model, True)
        for title, explain in contestants.items():
            sampled.setdefault(title, []).extend(rank(explain, dataset, sample(chosen, options.explainer_graphs or 1)))
    counts = [len(table["Contributions"]) for table in (everywhere, sampled)]
    print(
        f"\n{method.title} on {name} {options.set or ''}: {options.split} accuracy {np.mean(accuracies):.1%}; ", end=""
    )
    print(f"contributions miss the capsule lengths by at most {worst:.0e}\n")
    print(f"| Explanation | AUC, {counts[0]} graphs | AUC, {counts[1]} of them | ms a graph |\n|---|---|---|---|")
    for title, rows in sampled.items():
        whole = f"{np.mean(everywhere[title], axis=0)[0]:.3f}" if title in everywhere else ""
        area, seconds = np.mean(rows, axis=0)
        print(f"| {title} | {whole} | {area:.3f} | {1000 * seconds:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=["Motifs", "Mutagenicity"])
    parser.add_argument("--model", default="capsgnn")
    parser.add_argument("--split", default="test", choices=["test", "validation"])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--explainer-graphs", type=int, default=10, help="graphs a fold that GNNExplainer gets")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name in options.datasets:
        measure(name, options)


if __name__ == "__main__":
    main()
