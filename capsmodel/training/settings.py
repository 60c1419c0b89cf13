"""The settings that methods share. Forms, `--set`, validation and the reference all come from these models."""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """A method's settings: flat fields of bool, int, float or Literal, each with a default and a description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class NetworkSettings(Settings):
    """What the training loop needs."""

    epochs: int = Field(40, ge=1, le=10_000, description="Passes over the training graphs.")
    batch_size: int = Field(32, ge=1, le=4096, description="Graphs in one optimiser step.")
    learning_rate: float = Field(0.005, gt=0, le=1, description="Adam's learning rate at the top of the schedule.")
    schedule: Literal["one-cycle", "exponential", "inverse"] = Field(
        "one-cycle",
        description="How the learning rate moves: up and then down to zero, times `decay` each epoch, "
        "or divided by 1 + decay × epoch.",
    )
    decay: float = Field(0.9, ge=0, le=10, description="The decay of the exponential and inverse schedules.")
    weight_decay: float = Field(0.0, ge=0, le=10, description="How hard weights are pulled to zero (AdamW).")
    select_from: float = Field(
        0.5,
        ge=0,
        le=1,
        description="The kept epoch is the best on validation graphs after this share of training. "
        "A small validation set can favour an early epoch by luck.",
    )

    def rate_at(self, epoch: float) -> float:
        """The learning rate after `epoch` epochs, which may be fractional."""
        if self.schedule == "exponential":
            return self.learning_rate * self.decay ** math.floor(epoch)
        if self.schedule == "inverse":
            return self.learning_rate / (1 + self.decay * math.floor(epoch))
        done, warm_up = epoch / self.epochs, 0.15
        if done < warm_up:
            return self.learning_rate * (0.04 + 0.96 * done / warm_up)
        return self.learning_rate * (1 + math.cos(math.pi * (done - warm_up) / (1 - warm_up))) / 2
