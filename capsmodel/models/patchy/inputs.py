"""From patches, which no fold changes, to batches in the vocabulary of one fold.

Axes: B graphs, w patches of a graph, k slots of a patch, L labels.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse
import torch
from torch import Tensor

from capsmodel import limits
from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import Graph
from capsmodel.models.patchy.settings import PatchySettings
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.job import Job
from capsmodel.training.loop import chunks
from capsmodel.training.patches import Patches


@dataclass(frozen=True)
class PatchVocabulary:
    """What is fitted on the training graphs."""

    width: int  # w
    nodes: Vocabulary
    classes: Sequence[str]  # the names of the outputs

    @classmethod
    def fit(cls, job: Job[Any]) -> "PatchVocabulary":
        settings, graphs = job.settings, job.training_graphs
        degrees: dict[str, Any] = {"exact_degrees": limits.NODES} if settings.convolution == "sliding" else {}
        width = Patches(**job.prepared).mean_size(job.fold.train, settings.coverage)
        return cls(width, Vocabulary.fit(graphs, details=settings.details, **degrees), job.target.names)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "PatchVocabulary":
        return cls(stored["width"], Vocabulary.from_json(stored["nodes"]), stored["classes"])

    @property
    def labels(self) -> tuple[str, ...]:
        """The last axis of the tensor: node labels, or degrees where there are none."""
        return self.nodes.labels or tuple(f"degree {degree}" for degree in self.nodes.degrees)

    def visible(self, graph: Graph) -> Graph:
        """The graph without what the model does not read, which must not sway the ranking of its nodes either."""
        return replace(
            graph,
            labels=graph.labels if self.nodes.labels else None,
            attributes=graph.attributes if self.nodes.attributes else None,
            atoms=graph.atoms if self.nodes.atoms else None,
        )


@dataclass(frozen=True, eq=False)
class PatchBatch:
    """-1 is padding throughout. A label that training never met reads as an empty slot of the tensor."""

    tensor: Tensor  # (B, w, k): where the 1 of each slot's one-hot vector is
    nodes: Tensor  # (B, w, k): rows of `features`
    features: Tensor  # (nodes of the batch, columns)

    def to(self, device: torch.device, /) -> "PatchBatch":
        return PatchBatch(self.tensor.to(device), self.nodes.to(device), self.features.to(device))

    def one_hot(self, labels: int) -> scipy.sparse.csr_array:
        """The tensors, flattened: (B, w × k × L)."""
        codes = self.tensor.flatten(1).numpy()
        graph, slot = np.nonzero(codes >= 0)
        places = graph, slot * labels + codes[graph, slot]
        return scipy.sparse.csr_array((np.ones(len(slot)), places), shape=(len(codes), codes.shape[1] * labels))


class Collator:
    """Turns indices into `graphs` into batches."""

    def __init__(self, graphs: Sequence[Graph], patches: Patches, vocabulary: PatchVocabulary) -> None:
        self.patches, self.inputs = patches, Inputs(graphs, vocabulary.nodes)
        self.width, self.labels = vocabulary.width, len(vocabulary.labels)

    @classmethod
    def of(
        cls, graphs: Sequence[Graph], vocabulary: PatchVocabulary, settings: PatchySettings, prepared: Arrays | None
    ) -> "Collator":
        """Cuts the patches, unless they are `prepared`."""
        if prepared is not None:
            return cls(graphs, Patches(**prepared), vocabulary)
        graphs = [vocabulary.visible(graph) for graph in graphs]
        return cls(graphs, Patches.build(graphs, settings.ordering, settings.patch_size, settings.details), vocabulary)

    def __call__(self, indices: Array) -> PatchBatch:
        graphs, nodes = self.inputs.batch(indices), self.patches.cut(indices, self.width)
        shift = graphs.ptr[:-1].numpy() - self.patches.starts[indices]
        nodes = np.where(nodes >= 0, nodes + shift[:, None, None], -1)
        hot = graphs.x[:, : self.labels].numpy()  # the columns of labels come first, and those of degrees next
        codes = np.append(np.where(hot.any(axis=1), hot.argmax(axis=1), -1), -1)
        return PatchBatch(torch.from_numpy(codes[nodes]), torch.from_numpy(nodes), graphs.x)

    def in_order(self, size: int = 64) -> Iterator[PatchBatch]:
        """Every graph."""
        return map(self, chunks(np.arange(len(self.patches.starts) - 1), size))
