"""The settings of the baselines. Importing this does not import torch."""

from typing import Any, Literal

from pydantic import Field

from capsmodel.data.dataset import Statistics
from capsmodel.training.patching import PatchSettings
from capsmodel.training.settings import NetworkSettings, Settings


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
        return ("gaussian", "cosine") if self.form == "choose" else (self.form,)


class SubtreeSettings(SvmSettings):
    depth: int = Field(5, ge=1, le=12, description="The most rounds of relabelling. Every other depth is tried.")


PAIRS = "The share of the similarity that comes from pairs of nodes, told by their labels, degrees and distance."


class MinMaxSettings(Settings):
    depth: int = Field(2, ge=0, le=12, description="Rounds of relabelling; 2 sees as far as ECFP4.")
    pairs: float = Field(0, ge=0, lt=1, description=PAIRS)


def tuned_minmax(data: Statistics) -> dict[str, Any]:
    """Pairs tell a number, such as a potency, more than they tell a class. Their count grows with the size squared."""
    if not data.subtrees_recur:
        return {}
    affordable = data.max_nodes <= 500 and data.nodes * data.mean_nodes <= 1e7
    return {"depth": 5, "pairs": affordable * (0.5 if data.target_kind == "numbers" else 0.25)}


class GraphletSettings(SvmSettings):
    size: int = Field(5, ge=3, le=5, description="Nodes in a graphlet.")
    samples: int = Field(5000, ge=1, le=1_000_000, description="Random sets of nodes drawn from each graph.")


class RandomWalkSettings(SvmSettings):
    steps: int = Field(5, ge=1, le=12, description="The longest walk. Every other length is tried as the cut-off.")
    decay: float = Field(0.1, gt=0, le=1, description="λ: a pair of walks of k steps counts λ^k.")


class LaplacianSettings(SvmSettings):
    levels: int = Field(2, ge=0, le=4, description="Scales of neighbourhood, of radius 1, 2, 4 and 8.")
    rank: int = Field(10, ge=1, le=20, description="Features kept for each node at each level.")
    eta: float = Field(0.1, ge=1e-3, le=10, description="η: added to the diagonal of each Laplacian.")
    gamma: float = Field(0.1, ge=1e-3, le=10, description="γ: added to the diagonal of each covariance.")


class AnonymousWalkSettings(SvmSettings):
    steps: int = Field(7, ge=2, le=10, description="Steps in a walk.")
    samples: int = Field(5000, ge=1, le=1_000_000, description="Walks drawn from each graph.")


class EmbeddingSettings(SvmSettings):
    depth: int = Field(3, ge=1, le=12, description="Rounds of relabelling that make the subtrees.")
    width: int = Field(64, ge=2, le=1024, description="The length of a learned vector.")
    epochs: int = Field(10, ge=1, le=1000, description="Skip-gram passes over the subtrees.")


_DROPOUT = "The share of the dense layer's units that is dropped in training."


class InputSettings(NetworkSettings):
    structure: bool = Field(
        False, description="Also read each node's triangles and smallest ring, and its graph's size, as CapsGNN does."
    )


class LayerSettings(InputSettings):
    layers: int = Field(4, ge=1, le=16, description="Rounds of message passing.")
    width: int = Field(64, ge=1, le=1024, description="Numbers that describe a node in each layer.")
    dropout: float = Field(0.3, ge=0, lt=1, description=_DROPOUT)


class MomentSettings(LayerSettings):
    moments: int = Field(2, ge=1, le=4, description="Powers of the neighbours' values that a capsule holds.")


class DiffusionSettings(InputSettings):
    hops: int = Field(5, ge=0, le=32, description="Steps of diffusion.")


class PscnSettings(PatchSettings, InputSettings):
    dropout: float = Field(0.5, ge=0, lt=1, description=_DROPOUT)
