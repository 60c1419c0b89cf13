"""The settings of the two patch models. The defaults are the architecture of the `tuned` preset."""

from typing import Literal

from pydantic import Field

from capsmodel.training.patching import PatchSettings


class PatchySettings(PatchSettings):
    convolution: Literal["patchwise", "sliding"] = Field(
        "patchwise",
        description="Read one patch at a time, with its nodes' degrees, or slide square filters across "
        "neighbouring rows of the label tensor, as the paper does.",
    )
    coverage: float = Field(
        1.5, ge=0.05, le=10, description="Patches of a graph (w), as a multiple of the training graphs' mean size."
    )
    details: bool = Field(
        False,
        description="Attributes and atom details break ties in the ranking, and the patchwise convolution reads them.",
    )
    filters: int = Field(64, ge=1, le=1024, description="Filters of the first convolution.")
    dropout: float = Field(0.0, ge=0, le=0.9, description="Share of the last hidden layer dropped in training.")


class PatchyCapsulesSettings(PatchySettings):
    channels: int = Field(8, ge=1, le=64, description="Primary capsule channels: capsules at each position.")
    primary_width: int = Field(8, ge=2, le=64, description="Numbers in a primary capsule.")
    class_width: int = Field(16, ge=2, le=64, description="Numbers in a class capsule.")
    routing_rounds: int = Field(3, ge=1, le=10, description="Rounds of routing; 1 leaves the couplings uniform.")
    loss: Literal["margin", "paper"] = Field(
        "margin",
        description="For classes: the margin loss, or the paper's: cross-entropy for two classes and margin for more.",
    )
    reconstruction_weight: float = Field(
        1.0,
        ge=0,
        le=100,
        description="Weight of the decoder's squared error in the loss; 0 leaves the decoder out. "
        "Labels and numbers have no decoder.",
    )
