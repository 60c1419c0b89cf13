"""PatchyCapsules (Mallea, Meltzer and Bentley, 2019): convolutions, primary capsules, routing and a decoder.

Axes: B graphs, N positions in a tensor, n those positions of a batch that have capsules, C primary channels,
K outputs, d and e the widths of primary and class capsules, L labels.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from capsmodel.models.patchy.convolutions import (
    SMALLEST_SIDE,
    PatchwiseConvolution,
    SlidingConvolution,
    padded,
    windows,
)
from capsmodel.models.patchy.inputs import PatchBatch, PatchVocabulary
from capsmodel.models.patchy.settings import PatchyCapsulesSettings
from capsmodel.nn.routing import Routing
from capsmodel.nn.squash import squash
from capsmodel.training.heads import Head
from capsmodel.training.loop import Classifier
from capsmodel.training.readouts import readout_for


@dataclass(frozen=True, eq=False)
class Activations:
    primary: Tensor  # (n, C, d), squashed
    present: Tensor  # (B, N): the positions that have capsules
    classes: Tensor  # (B, K, e)


class PatchyCapsules(Classifier):
    """With the sliding convolution this is the authors' network: filters of 9×9, then of 2×2 at stride 2, so that a
    position sees ten rows of the tensor; matrices of its own for each capsule; a decoder of the whole tensor.

    With the patchwise one a position is one patch, all positions share their matrices, padding patches have no
    capsules, and the decoder rebuilds the mean patch. No weights then grow with w.
    """

    def __init__(self, vocabulary: PatchVocabulary, settings: PatchyCapsulesSettings, head: Head) -> None:
        super().__init__()
        self.settings, self.sliding = settings, settings.convolution == "sliding"
        self.labels, classes = len(vocabulary.labels), len(vocabulary.classes)
        self.convolution: nn.Module
        if self.sliding:
            self.convolution = SlidingConvolution(9, self.labels, settings.filters)
            positions = self.fields(torch.empty(1, vocabulary.width, settings.patch_size)).shape[1]
            inputs, voters = 4 * settings.filters, positions * settings.channels
            gain = 1.25 / math.sqrt(voters)
        else:
            self.convolution = PatchwiseConvolution(vocabulary, settings.patch_size, settings.filters)
            inputs, voters = settings.filters, settings.channels
            gain = 16 / (vocabulary.width * math.sqrt(voters * settings.class_width))
        self.primary = nn.Sequential(
            nn.Dropout(settings.dropout), nn.Linear(inputs, settings.channels * settings.primary_width)
        )
        widths = settings.primary_width, settings.class_width
        self.routing = Routing(voters, classes, *widths, settings.routing_rounds)
        # Class capsules then start short of saturation, where no gradient is left, however many capsules vote.
        self.routing.gain.fill_(gain * classes)
        self.readout = readout_for(head, classes, settings.class_width)
        self.rows, hidden = (vocabulary.width, 256) if self.sliding else (1, 32)
        self.decoder = None
        if settings.reconstruction_weight and self.readout.one_is_true:
            self.decoder = nn.Sequential(
                *(nn.Linear(classes * settings.class_width, hidden), nn.ReLU()),
                *(nn.Linear(hidden, 2 * hidden), nn.ReLU()),
                *(nn.Linear(2 * hidden, self.rows * settings.patch_size * self.labels), nn.Sigmoid()),
            )

    def fields(self, tensor: Tensor) -> Tensor:
        """(B, w, k) to the part that each position sees: (B, N, rows, columns)."""
        return windows(padded(tensor), SMALLEST_SIDE, stride=2).flatten(1, 2) if self.sliding else tensor[:, :, None]

    def voters(self, primary: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The primary capsules as the routing takes them: children, and where each graph's begin."""
        if self.sliding:
            return primary.view(len(present), -1, primary.shape[2]), torch.arange(len(present) + 1).to(primary.device)
        return primary, nn.functional.pad(present.sum(dim=1).cumsum(dim=0), (1, 0))

    def forward(self, batch: PatchBatch, silenced: Collection[int] = ()) -> Activations:
        if self.sliding:
            hidden = self.convolution(windows(self.fields(batch.tensor), 9)).flatten(2)
            hidden, present = hidden.flatten(0, 1), hidden.new_ones(hidden.shape[:2], dtype=torch.bool)
        else:
            hidden, present = self.convolution(batch)
        primary = squash(self.primary(hidden).unflatten(1, (self.settings.channels, -1)))
        if silenced:
            primary = primary.index_fill(1, batch.nodes.new_tensor(list(silenced)), 0)
        return Activations(primary, present, self.routing(*self.voters(primary, present)))

    def scores(self, batch: PatchBatch) -> Tensor:
        return self.readout(self(batch).classes)

    def losses(self, batch: PatchBatch, targets: Tensor) -> tuple[Tensor, Tensor]:
        found = self(batch)
        scores = self.readout(found.classes)
        if self.settings.loss == "paper" and self.readout.one_is_true and scores.shape[1] == 2:
            shares = nn.functional.normalize(scores + 1e-7, p=1)  # cross-entropy needs scores that sum to 1
            loss = nn.functional.nll_loss(shares.log(), targets, reduction="none")
        else:
            loss = self.readout.losses(found.classes, targets)
        if self.decoder is not None:
            error = nn.functional.mse_loss(self.decode(found.classes, targets), self._wanted(batch), reduction="none")
            loss = loss + self.settings.reconstruction_weight * error.flatten(1).mean(dim=1)
        return loss, scores

    def decode(self, capsules: Tensor, targets: Tensor) -> Tensor:
        """The tensors (B, rows, k, L) that the `targets` among the class capsules (B, K, e) stand for."""
        assert self.decoder is not None
        masked = capsules * nn.functional.one_hot(targets, capsules.shape[1])[..., None]
        return self.decoder(masked.flatten(1)).view(len(capsules), self.rows, -1, self.labels)

    def _wanted(self, batch: PatchBatch) -> Tensor:
        """The one-hot tensor, or as one row its mean patch."""
        codes = batch.tensor.unflatten(1, (self.rows, -1)).transpose(2, 3)  # (B, rows, k, patches of a row)
        filled = (codes >= 0).float()
        shares = filled / filled.sum(dim=3, keepdim=True).clamp(min=1)
        return filled.new_zeros(*codes.shape[:3], self.labels).scatter_add_(3, codes.clamp(min=0), shares)
