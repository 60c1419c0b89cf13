"""Attention over each graph's nodes."""

import numpy as np
from torch import Tensor
from torch.nn.functional import linear

from capsmodel.nn.checks import check_ptr, check_shape
from capsmodel.nn.kernels import attention as kernels
from capsmodel.nn.ops.dispatch import array, kernels_take, run
from capsmodel.nn.ops.graphs import softmax_by_graph


def attend(x: Tensor, ptr: Tensor, first: Tensor, bias: Tensor, second: Tensor) -> Tensor:
    """The softmax over each graph of tanh(x firstᵀ + bias) secondᵀ: (N, F) to (N, C)."""
    nodes, features = check_shape("x", x, None, None)
    hidden, _ = check_shape("The first weight", first, None, features)
    check_shape("The bias", bias, hidden)
    check_shape("The second weight", second, None, hidden)
    check_ptr("ptr", ptr, nodes)
    if kernels_take(x, first, bias, second):
        return run(kernels.attend, x, first, bias, second, ptr=array(ptr, np.int64))
    return softmax_by_graph(linear(linear(x, first, bias).tanh(), second), ptr)
