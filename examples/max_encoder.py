"""CapsGNN with another encoder: a node takes the maximum over its neighbours, where the GCN takes a weighted sum.

capsmodel train MUTAG --plugin examples/max_encoder.py --model capsgnn-max
capsmodel dashboard --plugin examples/max_encoder.py
"""

import torch
from torch import Tensor, nn

from capsmodel.models.capsgnn.specs import variant
from capsmodel.nn.batch import GraphBatch
from capsmodel.nn.encoders import EncoderShape


class MaxEncoder(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.width = shape.width
        self.embed = nn.Linear(shape.inputs.total, shape.hidden)
        self.updates = nn.ModuleList(nn.Linear(2 * shape.hidden, shape.hidden) for _ in range(shape.layers))
        self.capsules = nn.Linear(shape.hidden, shape.channels * shape.width)

    def forward(self, batch: GraphBatch) -> Tensor:
        """Node capsules (N, layers × channels, width)."""
        sources, targets = batch.edge_index
        x, layers = self.embed(batch.x), []
        for update in self.updates:
            largest = x.scatter_reduce(0, targets[:, None].expand(-1, x.shape[1]), x[sources], "amax")
            x = x + update(torch.cat([x, largest], dim=1)).relu()
            layers.append(self.capsules(x).tanh())
        return torch.cat(layers, dim=1).unflatten(1, (-1, self.width))


METHODS = [variant("capsgnn-max", title="CapsGNN, max encoder", encoder=MaxEncoder)]
