"""The former home of `capsmodel.nn.ops.propagate`."""

from capsmodel.nn.ops import MEAN, SUM, SYMMETRIC, propagate

__all__ = ["MEAN", "SUM", "SYMMETRIC", "propagate"]
