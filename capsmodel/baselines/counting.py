"""What forests, kernels and embeddings share: `prepare` counts, a fold fits on the counts, and a model answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from rdkit import Chem

from capsmodel import limits
from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.counts import Counts
from capsmodel.baselines.selection import Selection
from capsmodel.baselines.stored import require
from capsmodel.data import molecules, targets
from capsmodel.data.elements import ELEMENTS
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.errors import InputError
from capsmodel.training.method import Job, Trained, Weights
from capsmodel.training.task import Task
from capsmodel.training.trace import Answer, CapsuleLayer

GRAPHS_AT_ONCE = 2048

Respond: TypeAlias = Callable[[Sequence[Graph], Counts], tuple[Array, Array]]  # scores (B, K) and a view (B, d)


@dataclass(frozen=True)
class Detail:
    """What the training graphs told of their nodes. With more or less than that, a graph would share no feature."""

    labels: bool
    molecules: bool

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "Detail":
        labels = any(any(graph.labels or ()) for graph in graphs)
        return cls(labels, all(graph.atoms is not None and graph.smiles is not None for graph in graphs))

    def conform(self, graph: Graph) -> Graph:
        """The graph itself, where it needs no change."""
        if not self.labels and any(graph.labels or ()):
            graph = replace(graph, labels=None)
        if self.molecules:
            return graph if graph.atoms is not None and graph.smiles is not None else _as_molecule(graph)
        return graph if graph.atoms is None and graph.smiles is None else replace(graph, atoms=None, smiles=None)


def _as_molecule(graph: Graph) -> Graph:
    """Elements and bonds imply the hydrogens. A graph that is no molecule of heavy atoms stays as it is."""
    if not graph.labels or not {*graph.labels} <= {*ELEMENTS} - {"H"} or graph.num_nodes > molecules.ATOMS:
        return graph
    molecule = molecules.to_molecule(graph)
    for atom in molecule.GetAtoms():
        atom.SetNoImplicit(False)
    try:
        return molecules.from_molecule(Chem.Mol(molecule))
    except InputError:
        return graph


@dataclass(frozen=True, eq=False)
class Fitted:
    """What `Counting.fit` gives."""

    arrays: Arrays
    selection: Selection[Any]
    notes: Mapping[str, Any] = field(default_factory=dict)  # JSON


class Counting(ABC):
    """The implementation of a method that is not a network."""

    view: str  # the name of its representation
    most_nodes = limits.NODES

    @abstractmethod
    def count(self, graphs: Sequence[Graph], settings: Any, task: Task) -> Counts:
        """Each graph's features, which describe that graph alone."""

    @abstractmethod
    def fit(self, job: Job[Any], graphs: Sequence[Graph], counts: Counts) -> Fitted:
        """`graphs` and `counts` are the training graphs, and then the validation graphs."""

    @abstractmethod
    def restore(self, arrays: Arrays, notes: Mapping[str, Any], target: Target, settings: Any) -> Respond:
        """Check what `fit` gave, and make it answer."""

    def prepare(self, graphs: Sequence[Graph], settings: Any, task: Task) -> Arrays:
        limits.check(max(graph.num_nodes for graph in graphs), self.most_nodes, "nodes in one graph for this method")
        return self.count(graphs, settings, task).to_arrays()

    def read(
        self, graphs: Sequence[Graph], prepared: Arrays | None, detail: Detail, settings: Any, task: Task
    ) -> tuple[list[Graph], Counts]:
        """The graphs in this detail, with their counts."""
        conformed = [detail.conform(graph) for graph in graphs]
        if prepared is None or any(new is not old for new, old in zip(conformed, graphs, strict=True)):
            prepared = self.prepare(conformed, settings, task)
        return conformed, Counts.from_arrays(prepared)

    def train(self, job: Job[Any]) -> Trained:
        detail, seen = Detail.of(job.training_graphs), np.concatenate([job.fold.train, job.fold.validation])
        graphs, counts = self.read(job.dataset.graphs, job.prepared, detail, job.settings, job.task)
        fitted = self.fit(job, [graphs[index] for index in seen], counts.rows(seen))
        notes = {**fitted.notes, "detail": asdict(detail), "target": job.target.to_json()}
        return Trained(Weights(fitted.arrays, notes), chosen=fitted.selection.chosen, tried=fitted.selection.tried)

    def load(self, weights: Weights, settings: Any) -> "CountingModel":
        notes = weights.vocabulary
        respond = self.restore(weights.tensors, notes, targets.from_json(notes["target"]), settings)
        return CountingModel(self, settings, Detail(**notes["detail"]), respond)


@dataclass(frozen=True, eq=False)
class CountingModel:
    method: Counting
    settings: Any
    detail: Detail
    respond: Respond

    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        graphs, counts = self.method.read(graphs, prepared, self.detail, self.settings, Task())
        blocks = [slice(start, start + GRAPHS_AT_ONCE) for start in range(0, len(graphs), GRAPHS_AT_ONCE)]
        with np.errstate(all="ignore"):  # reported below
            parts = zip(*(self.respond(graphs[rows], counts.rows(rows)) for rows in blocks), strict=True)
            scores, view = (np.concatenate(part).astype(np.float32) for part in parts)
        require(np.isfinite(scores).all() and np.isfinite(view).all(), "numbers")
        return Answer(scores, (CapsuleLayer(self.method.view, "view", (self.method.view,), view[:, None]),))
