"""A capsule network's last step for each kind of target: from output capsules (B, K, d) to scores and losses."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from capsmodel.data.targets import Kind
from capsmodel.nn import ops
from capsmodel.training.heads import Head, NumberHead

_EDGE = 1e-6  # how near to 0 or 1 a length may come before its logit is taken


class Readout(nn.Module):
    """For classes: a score is a capsule's length, trained by the margin loss."""

    layer_name: ClassVar[str] = "Class capsules"
    one_is_true: ClassVar[bool] = True  # each graph has one true capsule, which a decoder can rebuild it from

    def __init__(self, head: Head, outputs: int, width: int) -> None:
        super().__init__()
        self.head = head

    def forward(self, capsules: Tensor) -> Tensor:
        return torch.linalg.vector_norm(capsules, dim=-1)

    def losses(self, capsules: Tensor, targets: Tensor) -> Tensor:
        return ops.margin_loss(self(capsules), targets)

    def linear(self, capsules: Tensor) -> tuple[Tensor, Tensor]:
        """For one graph's capsules (K, d): the directions (K, d) and offsets (K,) with score = direction · capsule +
        offset. A capsule is a sum of votes, so this splits a score exactly."""
        return nn.functional.normalize(capsules, dim=-1, eps=1e-30), capsules.new_zeros(len(capsules))


class LabelReadout(Readout):
    """A capsule's length is the probability of its label, trained by cross-entropy."""

    layer_name, one_is_true = "Label capsules", False

    def losses(self, capsules: Tensor, targets: Tensor) -> Tensor:
        return self.head.losses((_EDGE + (1 - 2 * _EDGE) * self(capsules)).logit(), targets)


class NumberReadout(Readout):
    """A number is a linear function of its own capsule."""

    layer_name, one_is_true = "Target capsules", False
    REACH = 4.0  # a capsule is under 1 long, and values lie several deviations from their mean

    def __init__(self, head: Head, outputs: int, width: int) -> None:
        super().__init__(head, outputs, width)
        self.weight = nn.Parameter(nn.functional.normalize(torch.randn(outputs, width), dim=-1))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def _standardised(self, capsules: Tensor) -> Tensor:
        return self.REACH * (capsules * self.weight).sum(dim=-1) + self.bias

    def forward(self, capsules: Tensor) -> Tensor:
        return self.head.scores(self._standardised(capsules))

    def losses(self, capsules: Tensor, targets: Tensor) -> Tensor:
        return self.head.losses(self._standardised(capsules), targets)

    def linear(self, capsules: Tensor) -> tuple[Tensor, Tensor]:
        assert isinstance(self.head, NumberHead)
        return self.REACH * self.weight * self.weight.new_tensor(self.head.scales)[:, None], self.head.scores(self.bias)


_READOUTS: dict[Kind, type[Readout]] = {"classes": Readout, "labels": LabelReadout, "numbers": NumberReadout}


def readout_for(head: Head, outputs: int, width: int) -> Readout:
    return _READOUTS[head.kind](head, outputs, width)
