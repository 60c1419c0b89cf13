"""The MinMax model with scores on the scale of a capsule network's, and with their split over nodes.

Axes: B graphs, N nodes, S training graphs that the model keeps, F their features, K outputs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.special import expit, logit

from capsmodel import limits
from capsmodel.arrays import Array, Arrays
from capsmodel.baselines import minmax
from capsmodel.baselines.counting import GRAPHS_AT_ONCE, Detail
from capsmodel.baselines.counts import Counts, at_level, shorten
from capsmodel.baselines.kernels import expansion
from capsmodel.baselines.machines import Machine
from capsmodel.baselines.settings import MinMaxSettings
from capsmodel.baselines.stored import Stored
from capsmodel.baselines.union import Union
from capsmodel.baselines.wl import uses
from capsmodel.data import targets
from capsmodel.data.graph import Graph
from capsmodel.training.job import Job, Weights
from capsmodel.training.task import Task
from capsmodel.training.trace import Precedents

SHARPNESS = float(logit(0.9))  # the machine's margins of ±1 become 0.9 and 0.1, which are the capsules' margins


class _Remembering(minmax.MinMax):
    def describe(self, kept: Array) -> Arrays:
        return {"graphs": kept}


@dataclass(frozen=True, eq=False)
class Split:
    """`contributions.sum(0) + remainder` are the scores, and so is `precedents.parts.sum(0) + remainder`."""

    contributions: Array  # (N, K)
    remainder: Array  # (K,)
    precedents: Precedents


@dataclass(frozen=True, eq=False)
class KernelModel:
    settings: MinMaxSettings
    detail: Detail
    support: Counts  # (S, F)
    graphs: Array  # (S,): their positions in the dataset
    machine: Machine
    continuous: bool

    @staticmethod
    def fit(job: Job[MinMaxSettings]) -> Weights:
        """On the training graphs alone, at the machine's usual penalty: validation graphs have enough to decide."""
        return _Remembering().train(replace(job, fold=replace(job.fold, validation=np.arange(0)))).weights

    @classmethod
    def load(cls, weights: Weights, settings: MinMaxSettings) -> Self:
        target = targets.from_json(weights.vocabulary["target"])
        support, machine = expansion(weights.tensors, target)
        graphs = Stored(weights.tensors).indices("graphs", limits.GRAPHS, len(support))
        return cls(settings, Detail(**weights.vocabulary["detail"]), support, graphs, machine, target.continuous)

    def scores(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Array:
        """(B, K)."""
        _, counts = minmax.MINMAX.read(graphs, prepared, self.detail, self.settings, Task())
        blocks = (counts.rows(slice(start, start + GRAPHS_AT_ONCE)) for start in range(0, len(graphs), GRAPHS_AT_ONCE))
        sums = [minmax.similarity(block, self.support, self.settings) @ self.machine.coefficients for block in blocks]
        decisions = np.concatenate(sums) + self.machine.intercepts
        return decisions if self.continuous else expit(SHARPNESS * decisions)

    @cached_property
    def _holders(self) -> csr_array:
        """(F, S)."""
        return self.support.matrix.T.tocsr()

    @cached_property
    def _sizes(self) -> Array:
        """(levels, S): how many features each training graph has."""
        levels = range(minmax.kinds(self.settings)[-1][0].stop)
        return np.array([self.support.levels(range(level, level + 1)).matrix.sum(axis=1) for level in levels])

    def split(self, graph: Graph) -> Split:
        """A similarity is a count of shared features over a total. With the totals and the slope of the last step held
        fixed, a score is a sum over the graph's subtrees and pairs, and each passes its term on to its nodes."""
        union, machine = Union.of([self.detail.conform(graph)]), self.machine
        found = list(minmax.features(union, self.settings, Task()))
        rows = [self._rows(level, each) for level, each in enumerate(found)]
        common = np.array([self._holders[own[own >= 0]].sum(axis=0) for own in rows])  # (levels, S)
        worth = np.empty_like(common)  # of one shared feature, in similarity
        for levels, share in minmax.kinds(self.settings):
            either = sum(len(rows[level]) for level in levels) + self._sizes[levels].sum(0) - common[levels].sum(0)
            worth[levels] = share / either.clip(1)
        similarities = (common * worth).sum(axis=0)
        decisions = similarities @ machine.coefficients + machine.intercepts
        slope, middle = (1.0, 0.0) if self.continuous else (_secant(decisions), 0.5)
        weights = slope * machine.coefficients

        outwards = (union.adjacency + eye_array(graph.num_nodes)) / (union.degrees + 1)
        of_subtrees, of_pairs = np.zeros((2, graph.num_nodes, len(decisions)))
        for each, own, unit in zip(found[::-1], rows[::-1], worth[::-1], strict=True):
            terms = np.zeros((len(own), len(decisions)))
            terms[own >= 0] = self._holders[own[own >= 0]] @ (unit[:, None] * weights)
            if each.ends is None:  # a subtree of radius r is spread outwards r times
                of_subtrees = outwards @ of_subtrees + _evened(terms, each.colours)
            else:
                np.add.at(of_pairs, each.ends, _evened(terms, each.colours)[:, None] / 2)
        precedents = Precedents(self.graphs, similarities, similarities[:, None] * weights)
        return Split(of_subtrees + of_pairs, middle + slope * machine.intercepts, precedents)

    def _rows(self, level: int, features: minmax.Features) -> Array:
        """Each feature's row of `_holders`, or -1 where no training graph has it."""
        keys, known = at_level(shorten(uses(features.owners, features.colours)), level), self.support.keys
        places = np.searchsorted(known, keys).clip(max=len(known) - 1)
        return np.where(known[places] == keys, places, -1)


def _secant(decisions: Array) -> Array:
    """The slope of the line from the middle of the logistic curve to each decision's place on it."""
    away = np.maximum(np.abs(decisions), 1e-9)
    return np.tanh(SHARPNESS * away / 2) / (2 * away)


def _evened(terms: Array, colours: Array) -> Array:
    """Equal features share their terms equally, so that the order of the nodes does not matter."""
    _, kinds, counts = np.unique(colours, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), terms.shape[1]))
    np.add.at(sums, kinds, terms)
    return (sums / counts[:, None])[kinds]
