"""The operations that layers are made of.

An op checks its arguments' shapes. It then runs its compiled kernel if every tensor is dense, float32 and on the CPU,
and otherwise the plain tensor operations that define it. `engine` overrides that choice.
"""

from capsmodel.nn.ops.attention import attend
from capsmodel.nn.ops.dispatch import Engine, engine
from capsmodel.nn.ops.embedding import embed, sum_rows
from capsmodel.nn.ops.graphs import softmax_by_graph, sum_by_graph
from capsmodel.nn.ops.losses import Decoder, capsule_loss, margin_loss
from capsmodel.nn.ops.propagation import MEAN, SUM, SYMMETRIC, propagate
from capsmodel.nn.ops.routing import agree, route, route_openly
from capsmodel.nn.ops.stacks import GCNWeights, ResidualWeights, gcn_layers, residual_layers

__all__ = [
    "MEAN",
    "SUM",
    "SYMMETRIC",
    "Decoder",
    "Engine",
    "GCNWeights",
    "ResidualWeights",
    "agree",
    "attend",
    "capsule_loss",
    "embed",
    "engine",
    "gcn_layers",
    "margin_loss",
    "propagate",
    "residual_layers",
    "route",
    "route_openly",
    "softmax_by_graph",
    "sum_by_graph",
    "sum_rows",
]
