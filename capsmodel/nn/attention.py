"""Attention over a graph's nodes, channel by channel (CapsGNN, Eq. 3)."""

import torch
from torch import Tensor, nn

from capsmodel.nn import ops
from capsmodel.nn.batch import GraphBatch


class Attention(nn.Module):
    """A two-layer network on a node's joined capsules, then a softmax over the nodes of its graph.

    For another scoring rule, subclass this and override `logits`.
    """

    def __init__(
        self,
        channels: int,
        width: int,
        hidden: int,
        engine: object = None,  # unused, since ops choose; plugins' subclasses pass it on
    ) -> None:
        super().__init__()
        self.first = nn.Linear(channels * width, hidden)
        self.second = nn.Linear(hidden, channels, bias=False)  # the softmax would cancel a bias

    def logits(self, capsules: Tensor, batch: GraphBatch) -> Tensor:
        """Node capsules (N, C, d) to scores (N, C)."""
        return self.second(self.first(capsules.flatten(1)).tanh())

    def forward(self, capsules: Tensor, batch: GraphBatch) -> Tensor:
        """(N, C); each channel sums to 1 over a graph."""
        if type(self).logits is not Attention.logits:
            return ops.softmax_by_graph(self.logits(capsules, batch), batch.ptr)
        return ops.attend(capsules.flatten(1), batch.ptr, self.first.weight, self.first.bias, self.second.weight)


class UniformAttention(nn.Module):
    """The paper's "Avg" variant: every node of a graph counts the same."""

    def forward(self, capsules: Tensor, batch: GraphBatch) -> Tensor:
        return (1 / batch.sizes.to(capsules.dtype))[batch.batch, None].expand(capsules.shape[:2])


class Gate(nn.Module):
    """A sigmoid on each node, with logistic noise in training (after Miao et al. 2022).

    The noise drowns a half-open gate, so what the prediction needs must come through wide open ones.
    """

    def __init__(self, features: int) -> None:
        super().__init__()
        self.score = nn.Linear(features, 1)
        nn.init.ones_(self.score.bias)

    def forward(self, capsules: Tensor) -> Tensor:
        """(N, C, d) to (N, 1)."""
        logits: Tensor = self.score(capsules.flatten(1))
        return (logits + torch.rand_like(logits).logit_(1e-6) if self.training else logits).sigmoid()


def spreads(attention: Tensor, ptr: Tensor) -> Tensor:
    """(B,): the exponential of the entropy of each graph's mean attention (N, C), over its node count. 1 is uniform."""
    mean = attention.mean(dim=1)
    return ops.sum_by_graph(-mean * (mean + 1e-12).log(), ptr).exp() / ptr.diff()


def strongest(weights: Tensor, batch: GraphBatch, share: float) -> Tensor:
    """(N,) bool: that share of each graph's nodes, rounded up, which has the highest `weights` (N,)."""
    order = weights.argsort(descending=True, stable=True)
    ranks = order[batch.batch[order].argsort(stable=True)].argsort() - batch.ptr[batch.batch]
    return ranks < share * batch.sizes.double()[batch.batch]
