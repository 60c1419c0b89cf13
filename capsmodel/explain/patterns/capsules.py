"""What each voting capsule stands for: the substructures that feed it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from capsmodel import progress
from capsmodel.data.graph import Graph
from capsmodel.explain.patterns.survey import compounds_of, substructures
from capsmodel.training.trace import CapsuleModel

NAMES = 3
LEAST_SHARE, EXCESS = 0.02, 1.5  # of a capsule's input, and against a substructure's share of nodes


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    share: float  # of all that feeds the capsule
    usual: float  # its share of all nodes
    graph: Graph
    nodes: tuple[int, ...]  # of one match


def sources(model: CapsuleModel, graphs: Sequence[Graph]) -> dict[str, list[Source]]:
    """By voting channel, the substructures that feed it far beyond their size, the most telling first."""
    traces = [model.trace(graph) for graph in progress.track(graphs, "Following the routing")]
    places = substructures(graphs, compounds_of(graphs))
    feeds = np.concatenate([trace.feeds for trace in traces], dtype=np.float64)
    feeds /= np.maximum(feeds.sum(axis=0), 1e-30)
    usual, found = places.cover.sum(axis=1) / len(feeds), {}
    for channel, own in zip(traces[0].voting_channels, feeds.T, strict=True):
        shares = places.cover @ own
        telling = shares > np.maximum(EXCESS * usual, LEAST_SHARE)
        rows = [row for row, _ in islice(places.leaders(own - own.mean(), telling), NAMES)]
        found[channel] = [
            Source(each.name, float(shares[row]), float(usual[row]), graphs[each.example], each.atoms)
            for row in rows
            for each in [places.candidates[row]]
        ]
    return found
