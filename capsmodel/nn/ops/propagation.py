"""One step of message passing."""

import numpy as np
from torch import Tensor

from capsmodel.nn.batch import GraphBatch
from capsmodel.nn.checks import check_shape
from capsmodel.nn.kernels import propagate as kernels
from capsmodel.nn.ops.dispatch import array, kernels_take, run

SUM, MEAN, SYMMETRIC = (0.0, 0.0), (1.0, 0.0), (0.5, 0.5)  # the powers (a, b)


def propagate(x: Tensor, batch: GraphBatch, powers: tuple[float, float], gates: Tensor | None = None) -> Tensor:
    """x ↦ D^-a (A + I) D^-b x for x (N, F), where D counts incoming edges and the self loop.

    With `gates` (the edges' columns, F), each edge's message is multiplied by 1 + edge_attr @ gates.
    """
    _, features = check_shape("x", x, batch.num_nodes, None)
    given = [] if gates is None else [gates]
    if gates is not None:
        check_shape("The gates", gates, batch.edge_columns, features)
    if kernels_take(x, *given) and (around := neighbourhoods(batch, powers, gated=gates is not None)):
        return run(kernels.propagate, x, *given, neighbourhoods=around)
    counts = (batch.degrees + 1).to(x.dtype)[:, None]
    sources, targets = batch.edge_index
    sent = x * counts ** -powers[1]
    messages = sent.index_select(0, sources)
    if gates is not None and batch.edge_attr is not None:
        messages = messages * (1 + batch.edge_attr.to(x.dtype) @ gates)
    return sent.index_add(0, targets, messages) * counts ** -powers[0]


def neighbourhoods(batch: GraphBatch, powers: tuple[float, float], gated: bool) -> kernels.Neighbourhoods | None:
    """The edges as kernels read them. None if their features need a gradient, which kernels do not give."""
    edge_attr = batch.edge_attr if gated else None
    if edge_attr is not None and edge_attr.requires_grad:
        return None
    features = None if edge_attr is None else array(edge_attr.float())
    return kernels.Neighbourhoods(array(batch.row_ptr, np.int64), array(batch.neighbours, np.int32), features, powers)
