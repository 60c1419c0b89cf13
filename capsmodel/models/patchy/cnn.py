"""Patchy CNN: the comparator that reads the same patches with scalar neurons."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from capsmodel.arrays import Arrays
from capsmodel.data.graph import Graph
from capsmodel.models.patchy import sketch
from capsmodel.models.patchy.convolutions import PatchwiseConvolution, SlidingConvolution, padded, windows
from capsmodel.models.patchy.inputs import Collator, PatchBatch, PatchVocabulary
from capsmodel.models.patchy.settings import PatchySettings
from capsmodel.training.loop import Classifier
from capsmodel.training.trace import Answer

INNER = 128


class _Sliding(nn.Module):
    """The paper's: 16, then 8 filters of 5×5, flattened."""

    def __init__(self, vocabulary: PatchVocabulary, settings: PatchySettings) -> None:
        super().__init__()
        self.first = SlidingConvolution(5, len(vocabulary.labels), settings.filters)
        self.second = nn.Conv2d(settings.filters, 8, 5)
        rows, columns = padded(torch.empty(vocabulary.width, settings.patch_size)).shape
        self.outputs = 8 * (rows - 8) * (columns - 8)

    def forward(self, batch: PatchBatch) -> Tensor:
        return self.second(self.first(windows(padded(batch.tensor), 5)).permute(0, 3, 1, 2)).relu().flatten(1)


class _Patchwise(nn.Module):
    """The layers of PatchyCapsules' patchwise convolution, with a sum over patches where that has routing."""

    outputs = 64

    def __init__(self, vocabulary: PatchVocabulary, settings: PatchySettings) -> None:
        super().__init__()
        self.first = PatchwiseConvolution(vocabulary, settings.patch_size, settings.filters)
        self.second = nn.Linear(settings.filters, self.outputs)

    def forward(self, batch: PatchBatch) -> Tensor:
        hidden, real = self.first(batch)
        sums = hidden.new_zeros(len(real), self.outputs).index_add(0, real.nonzero()[:, 0], self.second(hidden).relu())
        return 4 * sums / real.shape[1]


class PatchyCnn(Classifier):
    """Two convolutions, a dense inner layer, dropout, and the classes (Mallea et al. 2019, Section IV-D)."""

    def __init__(self, vocabulary: PatchVocabulary, settings: PatchySettings) -> None:
        super().__init__()
        self.settings = settings
        convolutions = (_Sliding if settings.convolution == "sliding" else _Patchwise)(vocabulary, settings)
        self.inner = nn.Sequential(convolutions, nn.Linear(convolutions.outputs, INNER), nn.ReLU())
        self.classes = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(INNER, len(vocabulary.classes)))

    def forward(self, batch: PatchBatch) -> Tensor:
        return self.classes(self.inner(batch))


@dataclass(frozen=True, eq=False)
class TrainedPatchyCnn:
    network: PatchyCnn
    vocabulary: PatchVocabulary

    @torch.no_grad()
    def answer(self, graphs: Sequence[Graph], prepared: Arrays | None = None) -> Answer:
        network = self.network
        batches = Collator.of(graphs, self.vocabulary, network.settings, prepared).in_order()
        inner = torch.cat([network.inner(batch) for batch in batches])
        scores = network.target_head.scores(network.classes(inner))
        return Answer(scores.numpy(), (sketch.view("CNN inner layer", inner.numpy()),))
