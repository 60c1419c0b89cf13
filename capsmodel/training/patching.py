"""What every method that reads patches shares: their settings and their preparation."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from capsmodel.arrays import Arrays
from capsmodel.data.graph import Graph
from capsmodel.training.settings import NetworkSettings
from capsmodel.training.task import Task


class PatchSettings(NetworkSettings):
    ordering: Literal["betweenness", "canonical"] = Field(
        "betweenness",
        description="How nodes are ranked: most central first, or by a canonical labelling. "
        "Neither depends on the order of nodes in the input.",
    )
    patch_size: int = Field(10, ge=1, le=32, description="Nodes in a patch (k): the nearest by hops, then by rank.")


def prepare(graphs: Sequence[Graph], settings: PatchSettings, task: Task, details: bool = False) -> Arrays:
    """The patches of every graph; `Patches(**prepared)` reads them. `details` is that of `rank_nodes`."""
    from capsmodel.training.patches import Patches  # numba and igraph, which a form of settings does without

    def report(done: float) -> None:
        task.stop_if_asked()
        task.progress(done)

    return vars(Patches.build(graphs, settings.ordering, settings.patch_size, details, report))
