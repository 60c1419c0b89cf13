"""AdamW on one flat copy of a network's weights."""

import torch
from torch import Tensor, nn
from torch._utils import _flatten_dense_tensors
from torch.optim.adamw import adamw

from capsmodel.nn.kernels.adamw import BETA1, BETA2, EPSILON, adamw_step
from capsmodel.nn.ops.dispatch import kernels_take


class FlatAdamW:
    """The steps of `torch.optim.AdamW`, whose bookkeeping per tensor would take a fifth of a small network's time."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self._parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
        self._weights = nn.utils.parameters_to_vector(self._parameters).detach()
        nn.utils.vector_to_parameters(self._weights, self._parameters)  # they become views of the vector
        self._gradient, self._weight_decay = torch.empty_like(self._weights), weight_decay
        self.state = {
            "mean": torch.zeros_like(self._weights),
            "square": torch.zeros_like(self._weights),
            "steps": self._weights.new_zeros(()),
        }
        tensors = (self._weights, self._gradient, *self.state.values())
        self._arrays = tuple(tensor.view(-1).numpy() for tensor in tensors) if kernels_take(self._weights) else ()

    def descend(self, loss: Tensor, rate: float) -> None:
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        self._gradient.copy_(_flatten_dense_tensors(gradients))  # one call, where `cat` needs a view of each
        if self._arrays:
            adamw_step(self._arrays, rate, self._weight_decay)
            return
        adamw(
            [self._weights],
            [self._gradient],
            [self.state["mean"]],
            [self.state["square"]],
            [],
            [self.state["steps"]],
            fused=True,
            amsgrad=False,
            beta1=BETA1,
            beta2=BETA2,
            lr=rate,
            weight_decay=self._weight_decay,
            eps=EPSILON,
            maximize=False,
        )
