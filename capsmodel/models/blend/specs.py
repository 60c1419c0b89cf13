"""The blend's settings and its entry in the registry. Importing this does not import torch."""

from typing import Any

from pydantic import Field

from capsmodel.baselines import costs
from capsmodel.baselines.settings import PAIRS, MinMaxSettings, tuned_minmax
from capsmodel.data.dataset import Statistics
from capsmodel.models.capsgnn.settings import CapsGNNSettings, tuned
from capsmodel.models.capsgnn.specs import CAPSGNN
from capsmodel.training.method import EVERY_TARGET, Cost, Method


class BlendSettings(CapsGNNSettings):
    kernel_depth: int = Field(2, ge=0, le=12, description="The radius of the largest subtrees that the kernel counts.")
    kernel_pairs: float = Field(0, ge=0, lt=1, description=PAIRS)

    @property
    def kernel(self) -> MinMaxSettings:
        return MinMaxSettings(depth=self.kernel_depth, pairs=self.kernel_pairs)


def _tuned(data: Statistics) -> dict[str, Any]:
    return tuned(data) | {f"kernel_{name}": value for name, value in tuned_minmax(data).items()}


def _cost(data: Statistics, settings: BlendSettings) -> Cost:
    network, kernel = CAPSGNN.cost(data, settings), costs.minmax(data, settings.kernel)
    return Cost(
        network.fold_seconds + kernel.fold_seconds,
        network.memory_bytes + kernel.memory_bytes,
        network.prepare_seconds + kernel.prepare_seconds,
        kernel.warning,
    )


BLEND = Method(
    name="blend",
    title="Blend",
    family="capsules",
    summary="CapsGNN averaged with a MinMax kernel model. On molecules it is usually the most accurate.",
    settings=BlendSettings,
    implementation="capsmodel.models.blend.implementation",
    cost=_cost,
    presets={"tuned": _tuned},
    prepare_depends_on=(*CAPSGNN.prepare_depends_on, "kernel_depth", "kernel_pairs"),
    targets=EVERY_TARGET,
)
