"""How well each explanation ranks the nodes that are known to matter, and how far attention selects.

python -m benchmarks.explanations Motifs Words Mutagenicity ../shared/molecules/logic/*.csv
python -m benchmarks.explanations ChEMBL ../shared/molecules/moleculenet/BACE.csv Mutagenicity --rival-graphs 0
python -m benchmarks.explanations Words --split validation --set layers=4   # for development

Finished runs are reused.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier

from benchmarks import explainers, marked, molecules
from benchmarks.protocol import folds_of
from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.targets.metrics import accuracy, area_under_roc
from capsmodel.execution import control
from capsmodel.explain import selectivity
from capsmodel.explain.faithfulness import Claim, evidence
from capsmodel.explain.maps import sample
from capsmodel.models.capsgnn.trained import TrainedCapsGNN
from capsmodel.store import catalogue
from capsmodel.store.runs import Run
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.structure import structure_of
from capsmodel.training.trace import AttendingModel, CapsuleModel

Explain: TypeAlias = Callable[[Graph, int], Array]  # a graph and its class to a figure for each node
FLOOR_GRAPHS = 500


def load(name: str) -> Dataset:
    if not (file := Path(name)).is_file():
        return marked.words() if name == "Words" else catalogue.load(name)
    if "marked" in file.read_text().partition("\n")[0].split(","):
        return marked.logic(file)
    if catalogue.find(file.stem) is None:
        molecules.add(file)
    return catalogue.load(file.stem)


def trained(dataset: Dataset, options: argparse.Namespace) -> Run:
    """On the folds and by the metric of the accuracy benchmarks, so that their runs serve here too."""
    design = {"folds": folds_of(dataset), "max_folds": options.folds}
    choices = design if dataset.split is None else {"metric": "roc-auc"}
    overrides = dict(change.split("=") for change in options.set)
    return control.train(dataset, options.model, overrides=overrides, reuse=True, **choices)


def with_known_answers(dataset: Dataset, indices: Array) -> Array:
    """Mutagenicity marks its groups in every graph, but they explain the mutagens only."""
    if "mutagen" in dataset.class_names:
        indices = indices[dataset.targets[indices] == dataset.class_names.index("mutagen")]
    marks = (dataset.graphs[index].marked for index in indices)
    return indices[[each is not None and each.any() and not each.all() for each in marks]]


def floors(dataset: Dataset, training: Array) -> dict[str, Explain]:
    """What a node's own inputs give away, to one who is shown the marks of the training graphs, as no model is."""
    graphs = [dataset.graphs[index] for index in sample(with_known_answers(dataset, training), FLOOR_GRAPHS)]
    vocabulary = Vocabulary.fit(graphs, exact_degrees=64, details=True)

    def inputs(of: list[Graph]) -> Array:
        return Inputs(of, vocabulary, structure_of(of)).batch(np.arange(len(of))).x.numpy()

    x, marks = inputs(graphs), np.concatenate([graph.marked for graph in graphs if graph.marked is not None])
    leads = np.array([area_under_roc(column, marks) - 0.5 for column in x.T])
    best, forest = np.abs(leads).argmax(), RandomForestClassifier(30, min_samples_leaf=5, random_state=0).fit(x, marks)
    return {
        "Floor: the best single input": lambda graph, _: inputs([graph])[:, best] * np.sign(leads[best]),
        "Floor: a forest on a node's inputs": lambda graph, _: forest.predict_proba(inputs([graph]))[:, 1],
    }


def own(model: CapsuleModel, measure: str) -> dict[str, Explain]:
    return {
        "Contributions": lambda graph, target: evidence(model.trace(graph), target),
        measure: lambda graph, _: model.trace(graph).measure.values.mean(axis=1),
    }


def rivals(model: TrainedCapsGNN, tuned: bool) -> dict[str, Explain]:
    masking = partial(explainers.gnn_explainer, model, **(explainers.TUNED if tuned else {}))
    return {
        "Integrated gradients": partial(explainers.integrated_gradients, model),
        "GNNExplainer, node mask": partial(masking, on_edges=False),
        "GNNExplainer, edge mask": partial(masking, on_edges=True),
    }


def rank(explain: Explain, dataset: Dataset, indices: Array) -> list[tuple[float, float]]:
    """Each graph's AUC and CPU seconds."""
    rows = []
    for index in indices:
        graph, started = dataset.graphs[index], time.process_time()
        scores = explain(graph, int(dataset.targets[index]))
        rows.append((area_under_roc(scores, np.asarray(graph.marked)), time.process_time() - started))
    return rows


def print_rankings(run: Run, dataset: Dataset, options: argparse.Namespace) -> None:
    everywhere: dict[str, list[tuple[float, float]]] = defaultdict(list)
    sampled: dict[str, list[tuple[float, float]]] = defaultdict(list)
    worst = 0.0
    for number, fold in enumerate(run.folds):
        model, chosen = run.model(number), with_known_answers(dataset, getattr(fold, options.split))
        for trace in (model.trace(dataset.graphs[index]) for index in chosen):
            worst = max(worst, np.abs(trace.contributions.sum(axis=0) + trace.remainder - trace.lengths).max())
        quick = own(model, trace.measure.name) | floors(dataset, fold.train)
        for title, explain in quick.items():
            everywhere[title] += rank(explain, dataset, chosen)
        slow = rivals(model, not options.explainer_defaults) if isinstance(model, TrainedCapsGNN) else {}
        for title, explain in (quick | slow).items():
            torch.manual_seed(0)  # masks start at random
            sampled[title] += rank(explain, dataset, sample(chosen, -(-options.rival_graphs // run.fold_count)))
    counts = [len(table["Contributions"]) for table in (everywhere, sampled)]
    print(f"\n{run.title} on {dataset.name}: contributions miss the scores by at most {worst:.0e}\n")
    print(f"| Explanation | AUC, {counts[0]} graphs | AUC, {counts[1]} of them | ms a graph |\n|---|---|---|---|")
    for title, rows in sampled.items():
        whole = f"{np.mean(everywhere[title], axis=0)[0]:.3f}" if title in everywhere else ""
        area, seconds = np.mean(rows, axis=0)
        print(f"| {title} | {whole} | {area:.3f} | {1000 * seconds:.1f} |", flush=True)


def selectivity_row(run: Run, dataset: Dataset, split: str) -> str:
    """Each figure is the mean over folds."""
    rows, target = [], run.target
    for number, fold in enumerate(run.folds):
        model, judged = run.model(number), getattr(fold, split)
        scores, truth = run.result(number).scores[judged], dataset.targets[judged]
        spreads = stands = np.array([np.nan])
        if isinstance(model, AttendingModel):
            claim = partial(Claim.of, target, column=target.wanted, floor=target.floor(dataset.targets[fold.train]))
            spreads, stands = selectivity.selectivity(model, [dataset.graphs[index] for index in judged], claim)
        alignment = selectivity.median_alignment(run.layers(number)[0].values[judged])
        figures = accuracy(scores, truth), target.scored_by("roc-auc").metric.measure(scores, truth)
        rows.append((spreads.mean(), stands.mean(), alignment, *figures))
    return "| {} | {} | {:.2f} | {:.1%} | {:.2f} | {:.1%} | {:.3f} |".format(dataset.name, len(rows), *np.mean(rows, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", nargs="*", default=["Motifs", "Words", "Mutagenicity"], help="names or CSV files")
    parser.add_argument("--model", default="capsgnn")
    parser.add_argument("--split", default="test", choices=["test", "validation"])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--rival-graphs", type=int, default=30, help="graphs for the slow rivals; 0 skips the rankings")
    parser.add_argument("--explainer-defaults", action="store_true", help="leave GNNExplainer's settings as they come")
    options = parser.parse_args()
    torch.set_num_threads(1)
    rows = []
    for dataset in map(load, options.datasets):
        run = trained(dataset, options)
        if options.rival_graphs and len(with_known_answers(dataset, np.arange(len(dataset)))):
            print_rankings(run, dataset, options)
        rows.append(selectivity_row(run, dataset, options.split))
    print("\n| Dataset | Folds | Spread | Same verdict from the top third | Median CKA | Accuracy | ROC AUC |")
    print("|---" * 7 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
