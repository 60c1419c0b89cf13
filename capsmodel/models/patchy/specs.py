"""The registry entries of the patch models: presets, and what a fit will cost."""

import math
from typing import Any

from capsmodel.data.dataset import Statistics
from capsmodel.errors import InputError
from capsmodel.models.patchy.settings import PatchyCapsulesSettings, PatchySettings
from capsmodel.training.method import EVERY_TARGET, Cost, Method

MAX_DECODER_WEIGHTS = 50_000_000  # with gradients, Adam's moments and a checkpoint, about 3 GB
_PAPER = {"convolution": "sliding", "coverage": 1.0, "batch_size": 50}


def _epochs(data: Statistics, shown: int, fewest: int, most: int) -> int:
    """Enough epochs to show the network about this many graphs."""
    return min(max(round(shown / data.graphs), fewest), most)


def _tuned(data: Statistics) -> dict[str, Any]:
    details = data.molecules or data.attributes > 0
    return {"details": details, "learning_rate": 0.01, "epochs": _epochs(data, 24_000, 15, 40)}


def _paper_capsules(data: Statistics) -> dict[str, Any]:
    rate = 0.001 if data.graphs >= 300 else 0.0003  # the authors' rate validates worse with only a few steps an epoch
    schedule = {"learning_rate": rate, "schedule": "exponential", "epochs": _epochs(data, 4000, 6, 12)}
    return {**_PAPER, **schedule, "filters": 256, "channels": 32, "loss": "paper"}


def _paper_cnn(data: Statistics) -> dict[str, Any]:
    return {**_PAPER, "filters": 16, "dropout": 0.5, "epochs": _epochs(data, 8000, 10, 40)}


def check_weight(settings: PatchySettings, width: int, labels: int) -> int:
    """The weights of the paper's decoder, which rebuilds the whole tensor. Too many are refused."""
    rebuilds = isinstance(settings, PatchyCapsulesSettings) and settings.reconstruction_weight > 0
    weights = 512 * width * settings.patch_size * labels * (rebuilds and settings.convolution == "sliding")
    if weights > MAX_DECODER_WEIGHTS:
        raise InputError(
            f"The paper's architecture is too heavy for this dataset: its decoder alone would have about "
            f"{weights / 1e6:.0f} million weights, and the limit is {MAX_DECODER_WEIGHTS / 1e6:.0f} million. "
            "Use the tuned preset, or a lower coverage."
        )
    return weights


def _cost(data: Statistics, settings: PatchySettings) -> Cost:
    from capsmodel.training.ordering import check_size  # imports igraph

    check_size(data.max_nodes, 0, settings.ordering)
    check_size(*data.heaviest, settings.ordering)
    width = math.ceil(settings.coverage * data.mean_nodes)
    labels = data.labels or min(data.max_nodes, round(10 + 6 * data.mean_degree))  # else a guess at distinct degrees
    decoder = check_weight(settings, width, labels)
    capsules = settings.channels * settings.primary_width if isinstance(settings, PatchyCapsulesSettings) else 0
    if settings.convolution == "sliding":
        rows, columns = max(width - 8, 2), max(settings.patch_size - 8, 2)
        floats, multiplied = rows * columns * (settings.filters + 250), rows * columns * settings.filters
        seconds = multiplied * (2e-8 + 1e-10 * capsules) + 3e-6 * rows + 2.5e-10 * decoder
    else:
        rows = min(width, round(data.mean_nodes))
        floats = rows * (16 * settings.patch_size + settings.filters + capsules)
        seconds = rows * (3e-9 * settings.filters * settings.patch_size + 5e-8 * capsules + 1.5e-6)
    fold_seconds = 1 + (settings.epochs + 1) * data.graphs * (0.9 * seconds + 2e-3 / settings.batch_size)
    # Betweenness takes nodes × edges, and the largest graphs dominate that.
    ranking = 2e-8 * data.edges * math.sqrt(data.mean_nodes * data.max_nodes) * (settings.ordering == "betweenness")
    stored = (150 + 8 * settings.patch_size) * data.nodes + 30 * data.edges
    return Cost(
        fold_seconds=fold_seconds,
        memory_bytes=0.6e9 + stored + 50 * decoder + 40 * max(settings.batch_size, 64) * floats,
        prepare_seconds=4e-4 * data.graphs + 1e-6 * data.edges + ranking,
        warning=f"A fold will take about {fold_seconds / 60:.0f} minutes." if fold_seconds > 600 else None,
    )


_SHARED: dict[str, Any] = {
    "implementation": "capsmodel.models.patchy.implementation",
    "cost": _cost,
    "targets": EVERY_TARGET,
    "prepare_depends_on": ("ordering", "patch_size", "details"),
}
METHODS = (
    Method(
        name="patchycaps",
        title="PatchyCapsules",
        family="capsules",
        summary="Cuts a graph into patches around its top-ranked nodes and routes their capsules to the classes.",
        settings=PatchyCapsulesSettings,
        presets={"tuned": _tuned, "paper": _paper_capsules},
        **_SHARED,
    ),
    Method(
        name="patchy-cnn",
        title="Patchy CNN",
        family="network",
        summary="Reads the same patches as PatchyCapsules with an ordinary convolutional network.",
        settings=PatchySettings,
        presets={"tuned": _tuned, "paper": _paper_cnn},
        **_SHARED,
    ),
)
