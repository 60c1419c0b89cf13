"""Dynamic routing (Sabour et al. 2017, Procedure 1), graph by graph.

Child capsule u_nc votes u_nc W_cp for each parent p. A round couples each child to the parents by a softmax of its
logits, squashes each parent's coupled sum, and adds vote · parent to the logits. Gradients pass only through the
last round's votes.

Axes: b graphs, n nodes, c child channels, p parents, d child width, e parent width.
"""

from typing import Literal, TypeAlias

import torch
from torch import Tensor, nn

from capsmodel.nn.kernels.bridge import can_compile_for
from capsmodel.nn.kernels.routing import Route
from capsmodel.nn.squash import squash

# Kernels where they can run and else "tensors"; torch-geometric and tensor operations; those with the votes built.
Engine: TypeAlias = Literal["auto", "tensors", "votes"]


def sum_by_graph(values: Tensor, ptr: Tensor) -> Tensor:
    """(n, ...) to (b, ...)."""
    return values.new_zeros(len(ptr) - 1, *values.shape[1:]).index_add(0, torch.repeat_interleave(ptr.diff()), values)


def agree(votes: Tensor, ptr: Tensor, rounds: int) -> list[Tensor]:
    """The definition: each round's couplings (n, c, p) for votes (n, c, p, e)."""
    graph = torch.repeat_interleave(ptr.diff())
    logits = votes.new_zeros(votes.shape[:-1])
    couplings = [logits.softmax(dim=-1)]
    for _ in range(rounds - 1):
        parents = squash(sum_by_graph((couplings[-1][..., None] * votes).sum(dim=1), ptr))
        logits = logits + (votes * parents[graph, None]).sum(dim=-1)
        couplings.append(logits.softmax(dim=-1))
    return couplings


def route_without_votes(children: Tensor, weight: Tensor, ptr: Tensor, rounds: int) -> tuple[Tensor, list[Tensor]]:
    """The parents before their squash (b, p, e), and each round's couplings (n, c, p).

    Children are pooled before they are transformed, and parents are transformed back to meet the children, so the
    matrices are applied once a graph and not once a node.
    """
    sizes = ptr.diff()
    present = torch.arange(int(sizes.max()), device=ptr.device) < sizes[:, None]
    padded = children.new_zeros(*present.shape, *children.shape[1:]).index_put((present,), children)

    def pool(couplings: Tensor) -> Tensor:
        return torch.einsum("bcpd,cpde->bpe", torch.einsum("bncp,bncd->bcpd", couplings, padded), weight)

    with torch.no_grad():
        couplings = [padded.new_full((*padded.shape[:3], weight.shape[1]), 1 / weight.shape[1])]
        agreed = padded.new_zeros(())
        for _ in range(rounds - 1):
            agreed = agreed + squash(pool(couplings[-1]))
            seen = torch.einsum("cpde,bpe->bcpd", weight, agreed)
            couplings.append(torch.einsum("bncd,bcpd->bncp", padded, seen).softmax(dim=-1))
    return pool(couplings[-1]), [each[present] for each in couplings]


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
        engine: Engine = "auto",
        position_width: int = 0,
    ) -> None:
        super().__init__()
        self.rounds = rounds
        self.engine = engine if type(self).couple is Routing.couple else "votes"
        self.full_gradients = False  # through the couplings too; for the "votes" engine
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

    def unsquashed(self, children: Tensor, ptr: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The parents before their squash and each round's couplings, by tensor operations."""
        if self.engine != "votes":
            return route_without_votes(self.voters(children), self.matrices(), ptr, self.rounds)
        votes = torch.einsum("ncd,cpde->ncpe", self.voters(children), self.matrices())
        couplings = self.couple(votes if self.full_gradients else votes.detach(), ptr)
        return sum_by_graph((couplings[-1][..., None] * votes).sum(dim=1), ptr), couplings

    def forward(self, children: Tensor, ptr: Tensor | None = None, scale: Tensor | None = None) -> Tensor:
        """Children (n, c, d), times `scale` (n, c), to parents (b, p, e). Without `ptr` each row is a graph."""
        if ptr is None:
            ptr = torch.arange(len(children) + 1, device=children.device)
        compiled = self.engine == "auto" and can_compile_for(children)
        if scale is not None and not (compiled and self.position is None):
            children, scale = children * scale[..., None], None
        if not compiled:
            return squash(self.unsquashed(children, ptr)[0])
        children = self.voters(children)
        scale = children.new_ones(children.shape[:2]) if scale is None else scale
        return Route.apply(children, scale, self._joined(), self.gain.item(), ptr, self.rounds)

    @torch.no_grad()
    def calibrate(self, children: Tensor, ptr: Tensor | None = None, length: float = 0.5) -> Tensor:
        """Set the gain so that parents of these children are about `length` long, and return those parents.

        Each squash squares a short vector, so an uncalibrated stack of routings starts with no signal to learn from.
        """
        for _ in range(8):
            found = self(children, ptr).norm(dim=-1).mean().clamp(1e-12, 1 - 1e-6)
            self.gain *= (length / (1 - length) * (1 - found) / found) ** 0.35  # damped: agreement feeds back
        parents: Tensor = self(children, ptr)
        return parents
