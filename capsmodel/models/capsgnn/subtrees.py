"""A learned vector for each rooted subtree of the training graphs: what makes kernels strong, kept on the nodes.

Axes: N nodes, R radii, V known subtrees, W the vectors' width.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.counting import Detail
from capsmodel.baselines.counts import mix
from capsmodel.baselines.union import Union
from capsmodel.data.graph import Graph
from capsmodel.nn import ops
from capsmodel.nn.batch import GraphBatch
from capsmodel.training.inputs import Vocabulary
from capsmodel.training.task import Task

MOST_KNOWN = 2**15  # the commonest; every step of the optimiser visits all of their vectors
COMMON = 50  # graphs


def subtrees_of(graphs: Sequence[Graph], vocabulary: Vocabulary, radius: int) -> Array:
    """(N, R) int64: hashes of each node's subtrees from radius 1 on, told in the detail of the training graphs."""
    detail = Detail(bool(vocabulary.labels), vocabulary.atoms)
    union = Union.of(
        [graph if graph.atoms is not None and detail.molecules else detail.conform(graph) for graph in graphs]
    )
    _, *colours = union.refine(radius, Task(), mix(union.colours, union.degrees))
    return np.column_stack(colours).view(np.int64)


@dataclass(frozen=True, eq=False)
class Known:
    """The subtrees that have a vector."""

    keys: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # (V,), ascending
    scales: Array = field(default_factory=lambda: np.zeros(0, np.float32))  # (V,)

    @classmethod
    def fit(cls, graphs: Sequence[Array]) -> Self:
        """From each training graph's hashes.

        Adam moves a rare subtree's vector as far as a common one's, on less evidence. The scale holds it back.
        """
        keys, holders = np.unique(np.concatenate([np.unique(own) for own in graphs]), return_counts=True)
        kept = np.sort(np.argsort(-holders, kind="stable")[:MOST_KNOWN])
        return cls(keys[kept], 2 * np.sqrt(np.minimum(holders[kept] / COMMON, 1), dtype=np.float32))

    @classmethod
    def stored(cls, tensors: Arrays) -> Self:
        """From the weights of a network that calls its embedding `subtrees`, if it has one."""
        return cls(tensors["subtrees.keys"], tensors["subtrees.scales"]) if "subtrees.keys" in tensors else cls()


class SubtreeEmbedding(nn.Module):
    """Vectors start at zero, which is also what an unknown subtree adds."""

    keys: Tensor
    scales: Tensor

    def __init__(self, known: Known, width: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("keys", torch.tensor(known.keys))
        self.register_buffer("scales", torch.tensor(known.scales))
        self.table, self.dropout = nn.Parameter(torch.zeros(len(known.keys), width)), dropout

    def forward(self, batch: GraphBatch) -> Tensor:
        """(N, W): the sum of each node's vectors."""
        if batch.subtrees is None:
            raise ValueError("This network reads subtrees, which only its own batches have.")
        rows = torch.searchsorted(self.keys, batch.subtrees).clamp_(max=len(self.keys) - 1)
        factors = self.scales[rows] * (self.keys[rows] == batch.subtrees)
        return ops.sum_rows(self.table, rows, nn.functional.dropout(factors, self.dropout, self.training))
