"""Routing by agreement as a layer. `capsmodel.nn.ops.routing` has the procedure.

Axes: b graphs, n nodes, c child channels, p parents, d child width, e parent width.
"""

import torch
from torch import Tensor, nn

from capsmodel.nn import ops
from capsmodel.nn.ops import Engine, agree, sum_by_graph
from capsmodel.nn.squash import squash

__all__ = ["Engine", "Routing", "agree", "sum_by_graph"]  # what a plugin's `couple` builds on


class Routing(nn.Module):
    """Routes `channels` capsules a node to `parents` capsules a graph. One round gives uniform couplings.

    For another algorithm, subclass this and override `couple`. With `position_width`, the last channel casts no
    votes: its projection is appended to the node's other votes (CapsGNN's coordinate addition, Eq. 6).
    """

    gain: Tensor

    def __init__(
        self,
        channels: int,
        parents: int,
        child_width: int,
        parent_width: int,
        rounds: int = 3,
        engine: object = None,  # unused, since ops choose; plugins' subclasses pass it on
        position_width: int = 0,
    ) -> None:
        super().__init__()
        self.rounds = rounds
        self.full_gradients = False  # through the couplings too, for which the votes are built
        voters = channels - 1 if position_width else channels
        self.weight = nn.Parameter(0.25 * torch.randn(voters, parents, child_width, parent_width))
        self.position = (
            nn.Parameter(0.25 * torch.randn(1, parents, child_width, position_width)) if position_width else None
        )
        self.register_buffer("gain", torch.ones(()))

    def couple(self, votes: Tensor, ptr: Tensor) -> list[Tensor]:
        """Each round's couplings (n, c, p), from the votes (n, c, p, e). Graph b has nodes ptr[b] to ptr[b + 1] - 1."""
        return agree(votes, ptr, self.rounds)

    def voters(self, children: Tensor) -> Tensor:
        """The capsules that `matrices` turn into votes."""
        if self.position is None:
            return children
        return torch.cat(torch.broadcast_tensors(children[:, :-1], children[:, -1:]), dim=-1)

    def matrices(self) -> Tensor:
        """(c, p, d, e)."""
        return self.gain * self._joined()

    def _joined(self) -> Tensor:
        if self.position is None:
            return self.weight
        own = nn.functional.pad(self.weight, (0, self.position.shape[-1]))
        shared = nn.functional.pad(self.position, (self.weight.shape[-1], 0)).expand_as(own)
        return torch.cat([own, shared], dim=2)

    @property
    def _needs_votes(self) -> bool:
        return self.full_gradients or type(self).couple is not Routing.couple

    def unsquashed(self, children: Tensor, ptr: Tensor, priors: Tensor | None = None) -> tuple[Tensor, list[Tensor]]:
        """The parents before their squash (b, p, e), and each round's couplings (n, c, p)."""

        def couple(votes: Tensor, ptr: Tensor) -> list[Tensor]:
            votes = votes if self.full_gradients else votes.detach()
            return self.couple(votes, ptr) if priors is None else agree(votes, ptr, self.rounds, priors)

        own = couple if self._needs_votes else None
        return ops.route_openly(self.voters(children), self.matrices(), ptr, self.rounds, own, priors)

    def forward(
        self, children: Tensor, ptr: Tensor | None = None, scale: Tensor | None = None, priors: Tensor | None = None
    ) -> Tensor:
        """Children (n, c, d), times `scale` (n, c), to parents (b, p, e). Without `ptr` each row is a graph.

        `priors` (n, p) are the logits that agreement starts from.
        """
        if ptr is None:
            ptr = torch.arange(len(children) + 1, device=children.device)
        if scale is not None and (self._needs_votes or self.position is not None):
            children, scale = children * scale[..., None], None
        if self._needs_votes:
            return squash(self.unsquashed(children, ptr, priors)[0])
        return ops.route(self.voters(children), self._joined(), ptr, self.rounds, scale, self.gain.item(), priors)

    @torch.no_grad()
    def calibrate(
        self, children: Tensor, ptr: Tensor | None = None, length: float = 0.5, priors: Tensor | None = None
    ) -> Tensor:
        """Set the gain so that parents of these children are about `length` long, and return those parents.

        Each squash squares a short vector, so an uncalibrated stack of routings starts with no signal to learn from.
        """
        for _ in range(8):
            found = self(children, ptr, None, priors).norm(dim=-1).mean().clamp(1e-12, 1 - 1e-6)
            self.gain *= (length / (1 - length) * (1 - found) / found) ** 0.35  # damped: agreement feeds back
        parents: Tensor = self(children, ptr, None, priors)
        return parents
