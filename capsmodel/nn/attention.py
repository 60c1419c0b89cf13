"""Attention over a graph's nodes, channel by channel (CapsGNN, Eq. 3)."""

from torch import Tensor, nn

from capsmodel.nn.batch import GraphBatch
from capsmodel.nn.kernels.attention import Attend
from capsmodel.nn.kernels.bridge import can_compile_for
from capsmodel.nn.routing import Engine


class Attention(nn.Module):
    """A two-layer network on a node's joined capsules, then a softmax over the nodes of its graph.

    For another scoring rule, subclass this and override `logits`.
    """

    def __init__(self, channels: int, width: int, hidden: int, engine: Engine = "auto") -> None:
        super().__init__()
        self.compiled = engine == "auto" and type(self).logits is Attention.logits
        self.first = nn.Linear(channels * width, hidden)
        self.second = nn.Linear(hidden, channels, bias=False)  # the softmax would cancel a bias

    def logits(self, capsules: Tensor, batch: GraphBatch) -> Tensor:
        """Node capsules (N, C, d) to scores (N, C)."""
        return self.second(self.first(capsules.flatten(1)).tanh())

    def forward(self, capsules: Tensor, batch: GraphBatch) -> Tensor:
        """(N, C); each channel sums to 1 over a graph."""
        if self.compiled and can_compile_for(capsules):
            return Attend.apply(capsules.flatten(1), self.first.weight, self.first.bias, self.second.weight, batch.ptr)
        from torch_geometric.utils import softmax

        return softmax(self.logits(capsules, batch), batch.batch, num_nodes=batch.num_graphs)


class UniformAttention(nn.Module):
    """The paper's "Avg" variant: every node of a graph counts the same."""

    def forward(self, capsules: Tensor, batch: GraphBatch) -> Tensor:
        return (1 / batch.sizes.to(capsules.dtype))[batch.batch, None].expand(capsules.shape[:2])
