"""What each part of many graphs did to their scores, and which candidate patterns lie on those parts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
from rdkit import Chem, rdBase
from scipy.sparse import csr_array

from capsmodel import progress
from capsmodel.arrays import Array, pack, unpack
from capsmodel.data import similarity
from capsmodel.data.dataset import Dataset
from capsmodel.data.duplicates import duplicates
from capsmodel.data.graph import Graph
from capsmodel.explain.patterns import connections
from capsmodel.explain.patterns.chemistry import groups_in
from capsmodel.explain.patterns.compounds import Compound, are_compounds, compound
from capsmodel.explain.patterns.places import Candidate, Parts, Places
from capsmodel.explain.patterns.shapes import shapes_in
from capsmodel.training.trace import CapsuleModel, contributions_of

AT_ONCE = 128  # graphs explained in one step
FEWEST_GROUPS = 20  # fewer, such as a few sites, are strata and not sets of relatives


@dataclass(frozen=True, eq=False)
class Survey:
    graphs: Array  # (G,): positions in the dataset
    folds: Array  # (G,): the fold whose model explained each
    families: Array  # (G,): equal for graphs that are not independent evidence
    parts: Parts
    places: Places

    @classmethod
    def of(cls, dataset: Dataset, indices: Array, folds: Array, models: Sequence[CapsuleModel]) -> Self:
        """`folds` and `models` have an entry for each of the `indices`."""
        graphs = [dataset.graphs[index] for index in indices]
        compounds = compounds_of(graphs)
        if dataset.node_names:
            parts, places = connections.survey(graphs, models, dataset.node_names)
        else:
            parts, places = _nodes(graphs, folds, models), substructures(graphs, compounds)
        return cls(indices, folds, _families(dataset, indices, graphs, compounds), parts, places)

    def to_bytes(self) -> bytes:
        cover, header = self.places.cover, {"candidates": list(map(asdict, self.places.candidates))}
        arrays = {"graphs": self.graphs, "folds": self.folds, "families": self.families, **vars(self.parts)}
        return pack(arrays | {"covered": cover.indices, "rows": cover.indptr}, header | {"tried": self.places.tried})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays, header = unpack(content, "A survey")
        candidates = tuple(
            Candidate(**each | {"atoms": tuple(each["atoms"]), "nodes": each["nodes"] and tuple(each["nodes"])})
            for each in header["candidates"]
        )
        parts, covered = Parts(arrays["owners"], arrays["ends"], arrays["values"]), arrays["covered"]
        cover = csr_array((np.ones(len(covered)), covered, arrays["rows"]), (len(candidates), len(parts.owners)))
        places = Places(candidates, cover, header["tried"])
        return cls(arrays["graphs"], arrays["folds"], arrays["families"], parts, places)


def compounds_of(graphs: Sequence[Graph]) -> list[Compound] | None:
    if not are_compounds(graphs):
        return None
    return [compound(graph) for graph in progress.track(graphs, "Reading the molecules")]


def substructures(graphs: Sequence[Graph], compounds: Sequence[Compound] | None) -> Places:
    """Chemical groups in molecules, and otherwise shapes. The parts are the nodes of all graphs in turn."""
    return shapes_in(graphs) if compounds is None else groups_in(compounds)


def _nodes(graphs: Sequence[Graph], folds: Array, models: Sequence[CapsuleModel]) -> Parts:
    """Contributions less those of the fold's average node, so that a pattern gains nothing by its size alone."""
    by_fold = (np.flatnonzero(folds == fold) for fold in np.unique(folds))
    steps = [own[start : start + AT_ONCE] for own in by_fold for start in range(0, len(own), AT_ONCE)]
    found: dict[int, Array] = {}
    for step in progress.track(steps, "Explaining the test graphs"):
        found.update(zip(step, contributions_of(models[step[0]], [graphs[k] for k in step]), strict=True))
    parts = Parts.of_nodes([found[k] for k in range(len(graphs))])
    for fold in np.unique(folds):
        own = folds[parts.owners] == fold
        parts.values[own] -= parts.values[own].mean(axis=0, dtype=np.float64)
    return parts


def _families(dataset: Dataset, indices: Array, graphs: list[Graph], compounds: Sequence[Compound] | None) -> Array:
    """The group column, or else clusters of analogues, or else equal graphs."""
    if dataset.groups is not None and len(set(groups := np.array(dataset.groups)[indices])) >= FEWEST_GROUPS:
        return np.unique(groups, return_inverse=True)[1]
    if compounds is not None:
        pairs = zip(graphs, compounds, strict=True)
        written = [replace(graph, smiles=graph.smiles or Chem.MolToSmiles(own.molecule)) for graph, own in pairs]
        with rdBase.BlockLogs():  # labelled sets have odd valences
            return similarity.clusters(written)
    families = np.arange(len(graphs))
    for group in duplicates(graphs):
        families[group] = group[0]
    return families
