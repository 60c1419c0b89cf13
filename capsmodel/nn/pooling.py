"""Global pooling into capsules, for any graph network.

Axes: N nodes, B graphs, F input features, C node channels, P graph capsules, d capsule width.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from capsmodel.nn import ops
from capsmodel.nn.checks import check_indices, check_shape
from capsmodel.nn.routing import Routing
from capsmodel.nn.squash import squash

_ATTENTION_WIDTH = 16


class Pooled(NamedTuple):
    """Rows for nodes are in the order of `x`."""

    capsules: Tensor  # (B, P, d)
    attention: Tensor  # (N, C): each channel sums to 1 over a graph
    couplings: Tensor  # (N, C, P): the last round's; each node capsule's sum to 1


class CapsulePooling(nn.Module):
    """Attention and routing by agreement (Xinyi and Chen, ICLR 2019), where one would call `global_add_pool`.

    A linear map gives node n a unit vector u_nc in each of `node_channels`. With attention a, couplings k and a graph
    of n nodes, graph capsule p is squash(Σ_nc k_ncp a_nc n^γ_c u_nc W_cp). The powers γ are learned, from 0.

    Unit vectors make the start independent of the scale of `x`, so the layer needs no calibration.
    """

    def __init__(
        self, in_channels: int, capsules: int = 16, width: int = 8, *, node_channels: int = 4, rounds: int = 3
    ) -> None:
        super().__init__()
        sizes = {"in_channels": in_channels, "capsules": capsules, "width": width, "node_channels": node_channels}
        for name, size in (sizes | {"rounds": rounds}).items():
            if size < 1:
                raise ValueError(f"{name} must be at least 1. Got {size}.")
        self.in_channels, self.capsules, self.width, self.node_channels = sizes.values()
        self.node_width = max(width, 4)  # a unit vector of one number is a sign, which has no gradient
        self.project = nn.Linear(in_channels, node_channels * self.node_width)
        self.first = nn.Linear(node_channels * self.node_width, _ATTENTION_WIDTH)
        self.second = nn.Linear(_ATTENTION_WIDTH, node_channels, bias=False)
        self.size_power = nn.Parameter(torch.zeros(node_channels))
        self.routing = Routing(node_channels, capsules, self.node_width, width, rounds)
        # With even couplings and nodes that all agree, a sum of votes then starts 1 long, and its capsule 0.5.
        self.routing.gain.fill_(4 * capsules / math.sqrt(node_channels * width))

    def forward(
        self, x: Tensor, batch: Tensor | None = None, size: int | None = None, *, return_routing: bool = False
    ) -> Tensor | Pooled:
        """x (N, F) and each node's graph (N,), in any order, to capsules (B, P, d).

        Without `batch` all nodes are one graph. `size` is B, if the last graphs may have no nodes; theirs are zero.
        """
        nodes, _ = check_shape("x", x, None, self.in_channels)
        if batch is None:
            batch, size = x.new_zeros(nodes, dtype=torch.long), size or 1
        check_shape("batch", batch, nodes)
        check_indices("batch", batch, 0, math.inf if size is None else size)
        graph, order = batch.sort(stable=True)
        sizes = torch.bincount(graph, minlength=size or 0)
        ptr = nn.functional.pad(sizes.cumsum(dim=0), (1, 0))

        children = self.project(x).index_select(0, order).view(nodes, self.node_channels, self.node_width)
        children = nn.functional.normalize(children, dim=-1)
        attention = ops.attend(children.flatten(1), ptr, self.first.weight, self.first.bias, self.second.weight)
        scale = attention * sizes[graph, None].to(attention.dtype) ** self.size_power
        if not return_routing:
            return self.routing(children, ptr, scale)
        sums, couplings = self.routing.unsquashed(children * scale[..., None], ptr)
        back = order.argsort()
        return Pooled(squash(sums), attention[back], couplings[-1][back])

    def reset_parameters(self) -> None:
        """Start again from random weights, as torch-geometric's layers do."""
        fresh = CapsulePooling(self.in_channels, self.capsules, self.width, node_channels=self.node_channels)
        self.load_state_dict(fresh.state_dict())

    def __repr__(self) -> str:
        return f"CapsulePooling({self.in_channels}, capsules={self.capsules}, width={self.width})"
