"""Whether attention picks out nodes that the verdict rests on, and whether capsules differ from each other."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import entr

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.explain.faithfulness import Claim
from capsmodel.training.trace import KEPT_SHARE, AttendingModel


def spread(attention: Array) -> float:
    """The exponential of the entropy of one graph's mean attention (N, channels), over its node count. 1 is uniform."""
    mean = attention.mean(axis=1, dtype=np.float64)
    return float(np.exp(entr(mean / mean.sum()).sum()) / len(mean))


def selectivity(
    model: AttendingModel, graphs: Sequence[Graph], claim_of: Callable[[Array], Claim]
) -> tuple[Array, Array]:
    """For each graph: its spread, and whether its verdict stands with attention zeroed outside its top third."""
    whole, focused = model.attend(graphs), model.attend(graphs, KEPT_SHARE)
    stands = [claim_of(before).lead(after[None])[0] > 0 for before, after in zip(whole[0], focused[0], strict=True)]
    return np.array([spread(attention) for attention in whole[1]]), np.array(stands)


def alignments(capsules: Array) -> Array:
    """Linear CKA (P, P) between the channels of capsules (B, P, d): 1 for the same up to rotation and scale."""
    _, channels, width = capsules.shape
    centred = (capsules - capsules.mean(axis=0)).reshape(len(capsules), -1).astype(np.float64)
    shared = ((centred.T @ centred) ** 2).reshape(channels, width, channels, width).sum(axis=(1, 3))
    own = np.sqrt(shared.diagonal()).clip(1e-150)
    return shared / own / own[:, None]


def median_alignment(capsules: Array) -> float:
    """Over all pairs of two or more channels."""
    return float(np.median(alignments(capsules)[np.triu_indices(capsules.shape[1], 1)]))
