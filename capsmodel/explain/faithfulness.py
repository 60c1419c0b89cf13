"""Checks on an explanation: does deleting the nodes it names undo the prediction, and do the folds name the same?"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.training.trace import CapsuleModel, Trace

DELETED_SHARES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
TOP_SHARE = 0.2


def evidence(trace: Trace, target: int) -> Array:
    """(N,): each node's contribution to `target`, less its mean contribution to the other classes."""
    return trace.contributions[:, target] - np.delete(trace.contributions, target, axis=1).mean(axis=1)


@dataclass(frozen=True)
class Claim:
    """What a prediction says: that a class is ahead, or that a label's or number's score is above or below the mean."""

    target: Target
    column: int
    sign: int = 1
    mean: float = 0.0

    @classmethod
    def of(cls, target: Target, scores: Array, column: int, floor: Array) -> Self:
        """`scores` (K,) are one graph's, and `floor` (K,) those of a model that knows only the training targets."""
        if target.exclusive:
            return cls(target, int(scores.argmax()))
        return cls(target, column, 1 if scores[column] >= floor[column] else -1, float(floor[column]))

    def support(self, trace: Trace) -> Array:
        """(N,): how much each node argues for it."""
        return (
            evidence(trace, self.column) if self.target.exclusive else self.sign * trace.contributions[:, self.column]
        )

    def lead(self, scores: Array) -> Array:
        """(B,): by how much it holds."""
        return self.sign * (self.target.evidence(scores, self.column) - self.mean)


def deletion_curves(model: CapsuleModel, graphs: Sequence[Graph], claim_of: Callable[[Array], Claim]) -> pd.DataFrame:
    """For each graph, order and share of nodes deleted in that order: the `lead` left to the original prediction."""
    random, rows = np.random.default_rng(0), []
    for number, graph in enumerate(graphs):
        trace, nodes = model.trace(graph), graph.num_nodes
        claim, luck = claim_of(trace.lengths), random.random(nodes)
        importances = {
            "Contributions": claim.support(trace),
            trace.measure.name: trace.measure.values.mean(axis=1),
            "Random": luck,
        }
        for order, importance in importances.items():
            least_first = np.lexsort((luck, importance))
            rests = [graph.subgraph(least_first[: max(1, round(nodes * (1 - share)))]) for share in DELETED_SHARES]
            leads = claim.lead(model.capsules(rests).lengths)
            rows += [(number, order, share, lead) for share, lead in zip(DELETED_SHARES, leads, strict=True)]
    return pd.DataFrame(rows, columns=["graph", "order", "deleted", "lead"])


@dataclass(frozen=True, eq=False)
class Agreement:
    """How far the folds pick the same top fifth of a graph's nodes."""

    picked_by: Array  # (N,): the share of folds that have each node in their top fifth
    overlap: float  # the mean share of their top nodes that two folds have in common
    chance: float  # the overlap of random picks


def fold_agreement(traces: Sequence[Trace], claim: Claim) -> Agreement:
    """From one trace a fold, at least two, of the same graph."""
    nodes = len(traces[0].contributions)
    count = math.ceil(TOP_SHARE * nodes)
    picked = np.zeros((len(traces), nodes), dtype=bool)
    for row, trace in zip(picked, traces, strict=True):
        row[np.argsort(-claim.support(trace), kind="stable")[:count]] = True
    overlap = np.mean([(first & second).sum() / count for first, second in itertools.combinations(picked, 2)])
    return Agreement(picked.mean(axis=0), float(overlap), count / nodes)
