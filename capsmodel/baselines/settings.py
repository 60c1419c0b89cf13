"""The settings of the baselines. Importing this does not import torch."""

from typing import Literal

from pydantic import Field

from capsmodel.training.settings import Settings


class ForestSettings(Settings):
    trees: int = Field(100, ge=1, le=5000, description="Trees in the random forest.")


class FingerprintSettings(Settings):
    trees: int = Field(200, ge=1, le=5000, description="Trees in the random forest.")
    radius: int = Field(2, ge=0, le=6, description="Bonds from an atom to the edge of its environment; 2 is ECFP4.")
    bits: int = Field(2048, ge=64, le=16_384, description="The length that the fingerprint is folded to.")


class SvmSettings(Settings):
    form: Literal["choose", "plain", "cosine", "gaussian"] = Field(
        "choose",
        description="The kernel as it is, normalised to cosines, or as a Gaussian of the distances that it defines. "
        "`choose` takes the better of the last two on validation graphs.",
    )

    @property
    def forms(self) -> tuple[str, ...]:
        return ("cosine", "gaussian") if self.form == "choose" else (self.form,)


class SubtreeSettings(SvmSettings):
    depth: int = Field(5, ge=1, le=12, description="The most rounds of relabelling. Every other depth is tried.")
