"""A network's last step for each kind of target: from its outputs (B, K) to scores, and to each graph's loss."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from capsmodel.arrays import Array
from capsmodel.data.targets import Kind, Target


@dataclass(frozen=True)
class Head:
    """For classes. A head has no weights to learn."""

    kind: ClassVar[Kind] = "classes"

    @classmethod
    def fit(cls, target: Target, targets: Array) -> Self:
        return cls()

    def scores(self, outputs: Tensor) -> Tensor:
        return outputs.softmax(dim=1)

    def losses(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(outputs, targets, reduction="none")

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}


@dataclass(frozen=True)
class LabelHead(Head):
    kind = "labels"

    def scores(self, outputs: Tensor) -> Tensor:
        return outputs.sigmoid()

    def losses(self, outputs: Tensor, targets: Tensor) -> Tensor:
        cells = functional.binary_cross_entropy_with_logits(outputs, targets.nan_to_num(), reduction="none")
        return (cells * targets.isfinite()).mean(dim=1)


@dataclass(frozen=True)
class NumberHead(Head):
    """Outputs are in standard deviations of the training graphs' values, so that every column counts the same."""

    kind = "numbers"
    means: tuple[float, ...]
    scales: tuple[float, ...]

    @classmethod
    def fit(cls, target: Target, targets: Array) -> Self:
        scales = np.ma.masked_invalid(target.measured(targets)).std(axis=0).filled(0)
        return cls(tuple(target.floor(targets).tolist()), tuple(np.where(scales > 0, scales, 1).tolist()))

    def scores(self, outputs: Tensor) -> Tensor:
        return outputs * outputs.new_tensor(self.scales) + outputs.new_tensor(self.means)

    def losses(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """The squared distance to the values that are allowed. An empty cell allows all."""
        ends = (targets - outputs.new_tensor(self.means)[:, None]) / outputs.new_tensor(self.scales)[:, None]
        least, most = ends[..., 0].nan_to_num(-torch.inf), ends[..., 1].nan_to_num(torch.inf)
        return (outputs - outputs.detach().clamp(least, most)).square().mean(dim=1)


_HEADS: dict[Kind, type[Head]] = {head.kind: head for head in (Head, LabelHead, NumberHead)}


def head_for(target: Target, training_targets: Array) -> Head:
    return _HEADS[target.kind].fit(target, training_targets)


def head_of(vocabulary: Mapping[str, Any]) -> Head:
    """The head in a network's stored vocabulary. Format 1 has none, and only classes."""
    stored = dict(vocabulary.get("head", Head().to_json()))
    return _HEADS[stored.pop("kind")](**{name: tuple(values) for name, values in stored.items()})
