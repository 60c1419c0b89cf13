"""Reductions over each graph's nodes. Graph b has the nodes ptr[b] to ptr[b + 1] - 1."""

import torch
from torch import Tensor


def graph_of_each_node(ptr: Tensor) -> Tensor:
    return torch.repeat_interleave(ptr.long().diff())


def sum_by_graph(values: Tensor, ptr: Tensor) -> Tensor:
    """(N, ...) to (B, ...)."""
    return values.new_zeros(len(ptr) - 1, *values.shape[1:]).index_add(0, graph_of_each_node(ptr), values)


def softmax_by_graph(logits: Tensor, ptr: Tensor) -> Tensor:
    """(N, C) to (N, C); each channel sums to 1 over a graph."""
    graph = graph_of_each_node(ptr)
    top = logits.new_zeros(len(ptr) - 1, logits.shape[1])
    top.scatter_reduce_(0, graph[:, None].expand_as(logits), logits.detach(), "amax", include_self=False)
    powers = (logits - top[graph]).exp()
    return powers / sum_by_graph(powers, ptr)[graph]
