"""Several graphs side by side, in the form that the kernels read."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from capsmodel.nn.checks import check_indices, check_ptr, check_shape

if TYPE_CHECKING:
    from torch_geometric.data import Batch, Data


@dataclass(frozen=True)
class Columns:
    """The widths of the parts of a node's input, in their order, and of an edge's."""

    labels: int  # one-hot; all zero for a label that training never saw
    degrees: int  # one-hot
    extras: int  # standardised attributes, atom details and structure
    edges: int = 0  # of `edge_attr`

    @property
    def counted(self) -> int:
        """The one-hot columns, whose sums over a graph are its histogram."""
        return self.labels + self.degrees

    @property
    def total(self) -> int:
        return self.counted + self.extras


@dataclass(frozen=True, eq=False)
class GraphBatch:
    """`x`, `ptr`, `batch`, `edge_index`, `edge_attr` and `num_graphs` mean what they do in a torch-geometric `Batch`.

    A node's neighbours are those that send to it, so an undirected edge is listed twice.
    """

    x: Tensor  # (N, F) float32
    ptr: Tensor  # (B + 1,): graph b has the nodes ptr[b] to ptr[b + 1] - 1
    row_ptr: Tensor  # (N + 1,): node n has the neighbours neighbours[row_ptr[n] : row_ptr[n + 1]]
    neighbours: Tensor  # (E,) int32
    edge_attr: Tensor | None = None  # (E, D) float32
    subtrees: Tensor | None = None  # (N, R) int64: hashes of the subtrees around each node

    def __post_init__(self) -> None:
        nodes, (edges,) = self.num_nodes, check_shape("The neighbours", self.neighbours, None)
        check_ptr("ptr", self.ptr, nodes)
        check_shape("row_ptr", self.row_ptr, nodes + 1)
        check_ptr("row_ptr", self.row_ptr, edges)
        check_indices("The neighbours", self.neighbours, 0, nodes)
        if self.edge_attr is not None:
            check_shape("edge_attr", self.edge_attr, edges, None)
        if self.subtrees is not None:
            check_shape("The subtrees", self.subtrees, nodes, None)

    @property
    def num_nodes(self) -> int:
        return self.x.shape[0]

    @property
    def edge_columns(self) -> int:
        return 0 if self.edge_attr is None else self.edge_attr.shape[1]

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
        tensors = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(self, **{name: tensor.to(device) for name, tensor in tensors.items() if tensor is not None})

    @classmethod
    def from_pyg(cls, batch: "Batch") -> "GraphBatch":
        """Messages follow `edge_index` as it is listed. Layers add a self loop to every node, besides any given."""
        check_shape("edge_index", batch.edge_index, 2, None)
        check_indices("edge_index", batch.edge_index, 0, len(batch.x))
        (sources, targets), edge_attr = batch.edge_index, batch.edge_attr
        row_ptr = torch.nn.functional.pad(torch.bincount(targets, minlength=len(batch.x)).cumsum(0), (1, 0))
        order = targets.argsort(stable=True)
        if edge_attr is not None:
            edge_attr = edge_attr[:, None] if edge_attr.dim() == 1 else edge_attr
            check_shape("edge_attr", edge_attr, len(order), None)
            edge_attr = edge_attr[order]
        return cls(batch.x, batch.ptr, row_ptr, sources[order].int(), edge_attr)

    def to_pyg(self) -> "Data":
        """The whole batch as one torch-geometric graph."""
        from torch_geometric.data import Data

        return Data(x=self.x, edge_index=self.edge_index, edge_attr=self.edge_attr)
