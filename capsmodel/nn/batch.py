"""Several graphs side by side, in the form that the kernels read."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import torch
from torch import Tensor

if TYPE_CHECKING:
    from torch_geometric.data import Batch, Data


@dataclass(frozen=True)
class Columns:
    """The widths of the parts of a node's input, in their order."""

    labels: int  # one-hot; all zero for a label that training never saw
    degrees: int  # one-hot
    extras: int  # standardised attributes, atom details and structure

    @property
    def counted(self) -> int:
        """The one-hot columns, whose sums over a graph are its histogram."""
        return self.labels + self.degrees

    @property
    def total(self) -> int:
        return self.counted + self.extras


@dataclass(frozen=True, eq=False)
class GraphBatch:
    """`x`, `ptr`, `batch`, `edge_index` and `num_graphs` mean what they do in a torch-geometric `Batch`."""

    x: Tensor  # (N, F) float32
    ptr: Tensor  # (B + 1,): graph b has the nodes ptr[b] to ptr[b + 1] - 1
    row_ptr: Tensor  # (N + 1,): node n has the neighbours neighbours[row_ptr[n] : row_ptr[n + 1]]
    neighbours: Tensor  # (2E,) int32

    @property
    def num_graphs(self) -> int:
        return len(self.ptr) - 1

    @cached_property
    def sizes(self) -> Tensor:
        return self.ptr.diff()

    @cached_property
    def degrees(self) -> Tensor:
        return self.row_ptr.diff()

    @cached_property
    def batch(self) -> Tensor:
        """Each node's graph."""
        return torch.repeat_interleave(self.sizes)

    @cached_property
    def edge_index(self) -> Tensor:
        return torch.stack([self.neighbours.long(), torch.repeat_interleave(self.degrees)])

    def to(self, device: torch.device) -> "GraphBatch":
        if self.x.device.type == device.type:
            return self
        return GraphBatch(*(tensor.to(device) for tensor in (self.x, self.ptr, self.row_ptr, self.neighbours)))

    @classmethod
    def from_pyg(cls, batch: "Batch") -> "GraphBatch":
        """Take a torch-geometric batch whose edges are listed in both directions, without self loops."""
        sources, targets = batch.edge_index
        row_ptr = torch.nn.functional.pad(torch.bincount(targets, minlength=len(batch.x)).cumsum(0), (1, 0))
        return cls(batch.x, batch.ptr, row_ptr, sources[targets.argsort(stable=True)].int())

    def to_pyg(self) -> "Data":
        """The whole batch as one torch-geometric graph."""
        from torch_geometric.data import Data

        return Data(x=self.x, edge_index=self.edge_index)
