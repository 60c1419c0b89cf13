"""The two ways to read a tensor of patches. Axes: B graphs, w patches, k slots, L labels, F filters."""

import torch
from torch import Tensor, nn

from capsmodel.models.patchy.inputs import PatchBatch, PatchVocabulary
from capsmodel.nn.ops import sum_rows

SMALLEST_SIDE = 10  # the paper's filters need a tensor of at least this many rows and columns
NODE_WIDTH = 16


def padded(tensor: Tensor) -> Tensor:
    """(..., w, k) codes or nodes, with padding up to the smallest size that the sliding filters take."""
    rows, columns = (max(0, SMALLEST_SIDE - side) for side in tensor.shape[-2:])
    return nn.functional.pad(tensor, (0, columns, 0, rows), value=-1)


def windows(tensor: Tensor, side: int, stride: int = 1) -> Tensor:
    """The squares of (..., rows, columns), as (..., rows', columns', side, side)."""
    return tensor.unfold(-2, side, stride).unfold(-2, side, stride)


class SlidingConvolution(nn.Module):
    """ReLU of a 2-D convolution over one-hot labels, computed from their codes: (..., side, side) to (..., F)."""

    def __init__(self, side: int, labels: int, filters: int) -> None:
        super().__init__()
        # Large random filters tell every graph from every other, and the network then learns them by heart.
        self.weight = nn.Parameter(torch.randn(side, side, labels, filters) * 0.1 / side)
        self.bias = nn.Parameter(torch.zeros(filters))

    def forward(self, codes: Tensor) -> Tensor:
        side, _, labels, filters = self.weight.shape
        offsets = torch.arange(side * side, device=codes.device).view(side, side) * labels
        chosen = torch.where(codes >= 0, codes + offsets, -1).reshape(-1, side * side)
        return (sum_rows(self.weight.view(-1, filters), chosen) + self.bias).relu().view(*codes.shape[:-2], filters)


class PatchwiseConvolution(nn.Module):
    """The same filters on one patch at a time, as in PSCN (Niepert et al. 2016), over embedded nodes."""

    def __init__(self, vocabulary: PatchVocabulary, size: int, filters: int) -> None:
        super().__init__()
        self.embedding = nn.Linear(vocabulary.nodes.columns().total, NODE_WIDTH)
        nn.init.normal_(self.embedding.weight, std=(2 + len(vocabulary.nodes.means)) ** -0.5)  # two ones and details
        self.filters = nn.Sequential(nn.Linear(size * NODE_WIDTH, filters), nn.LayerNorm(filters), nn.ReLU())

    def forward(self, batch: PatchBatch) -> tuple[Tensor, Tensor]:
        """(real patches, F), and the (B, w) mask of those patches. Padding patches cost nothing."""
        real = batch.nodes[..., 0] >= 0
        nodes = self.embedding(batch.features).relu()
        slots = batch.nodes[real]
        return self.filters(sum_rows(nodes, slots.view(-1, 1)).view(len(slots), -1)), real
