"""One step of message passing without weights: x ↦ D^-a (A + I) D^-b x, where D counts the self loop."""

import torch
from torch import Tensor

from capsmodel.nn.batch import GraphBatch
from capsmodel.nn.kernels.bridge import can_compile_for
from capsmodel.nn.kernels.propagate import Neighbourhoods, Propagate

SUM, MEAN, SYMMETRIC = (0.0, 0.0), (1.0, 0.0), (0.5, 0.5)  # the powers (a, b)


def propagate_plainly(x: Tensor, batch: GraphBatch, powers: tuple[float, float]) -> Tensor:
    counts = (batch.degrees + 1).to(x.dtype)[:, None]
    sources, targets = batch.edge_index
    messages = x * counts ** -powers[1]
    return torch.index_add(messages, 0, targets, messages[sources]) * counts ** -powers[0]


def propagate(x: Tensor, batch: GraphBatch, powers: tuple[float, float]) -> Tensor:
    """(N, F) to (N, F), by the kernel where it can run."""
    if can_compile_for(x):
        return Propagate.apply(x, Neighbourhoods(batch, powers))
    return propagate_plainly(x, batch, powers)
