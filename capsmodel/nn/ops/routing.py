"""Dynamic routing (Sabour et al. 2017, Procedure 1), graph by graph.

Child capsule u_nc votes u_nc W_cp for each parent p. A round couples each child to the parents by a softmax of its
logits, squashes each parent's coupled sum, and adds vote · parent to the logits. The logits start from a node's priors,
or from zero. Gradients pass only through the last round's votes and priors.

Axes: b graphs, n nodes, c child channels, p parents, d child width, e parent width.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from capsmodel.nn.checks import check_ptr, check_shape
from capsmodel.nn.kernels import routing as kernels
from capsmodel.nn.ops.dispatch import array, current_engine, kernels_take, run
from capsmodel.nn.ops.graphs import graph_of_each_node, sum_by_graph
from capsmodel.nn.squash import squash

_MANY_CHANNELS = 64  # beyond it, with one node a graph, products over the whole batch beat the kernel


def route(
    children: Tensor,
    weight: Tensor,
    ptr: Tensor,
    rounds: int,
    scale: Tensor | None = None,
    gain: float = 1.0,
    priors: Tensor | None = None,
) -> Tensor:
    """Children (n, c, d), times `scale` (n, c), to parents (b, p, e), by the matrices `gain` · weight (c, p, d, e).

    `priors` are (n, p).
    """
    nodes, channels = _check(children, weight, ptr, rounds, priors)
    scale = children.new_ones(nodes, channels) if scale is None else scale
    check_shape("The scale", scale, nodes, channels)
    tensors = [children, scale, weight] + ([] if priors is None else [priors])
    if kernels_take(*tensors) and (channels <= _MANY_CHANNELS or nodes >= len(ptr)):
        return run(kernels.route, *tensors, ptr=array(ptr, np.int64), gain=float(gain), rounds=rounds)
    return squash(route_openly(children * scale[..., None], gain * weight, ptr, rounds, priors=priors)[0])


def route_openly(
    children: Tensor,
    weight: Tensor,
    ptr: Tensor,
    rounds: int,
    couple: Callable[[Tensor, Tensor], list[Tensor]] | None = None,
    priors: Tensor | None = None,
) -> tuple[Tensor, list[Tensor]]:
    """The parents before their squash (b, p, e) and each round's couplings (n, c, p), by tensor operations.

    `couple(votes, ptr)` takes the place of `agree` and of the `priors`.
    """
    nodes, _ = _check(children, weight, ptr, rounds, priors)
    priors = children.new_zeros(nodes, weight.shape[1]) if priors is None else priors
    if couple is None and current_engine() != "votes":
        return _without_votes(children, weight, ptr, rounds, priors)
    votes = torch.einsum("ncd,cpde->ncpe", children, weight)
    couplings = couple(votes, ptr) if couple else agree(votes.detach(), ptr, rounds, priors)
    return sum_by_graph((couplings[-1][..., None] * votes).sum(dim=1), ptr), couplings


def agree(votes: Tensor, ptr: Tensor, rounds: int, priors: Tensor | None = None) -> list[Tensor]:
    """The definition: each round's couplings (n, c, p) for votes (n, c, p, e). Detached votes detach the parents."""
    graph = graph_of_each_node(ptr)
    logits = votes.new_zeros(votes.shape[:-1]) + (0 if priors is None else priors[:, None])
    couplings = [logits.softmax(dim=-1)]
    for _ in range(rounds - 1):
        parents = squash(sum_by_graph((couplings[-1][..., None] * votes).sum(dim=1), ptr))
        parents = parents if votes.requires_grad else parents.detach()
        logits = logits + (votes * parents[graph, None]).sum(dim=-1)
        couplings.append(logits.softmax(dim=-1))
    return couplings


def _without_votes(
    children: Tensor, weight: Tensor, ptr: Tensor, rounds: int, priors: Tensor
) -> tuple[Tensor, list[Tensor]]:
    """Children are pooled before they are transformed, and parents are transformed back to meet the children.

    So the matrices are applied once a graph and not once a node. Nodes go in blocks of the mean graph's size, each of
    one graph, so the padding is less than the nodes, however large the largest graph is.
    """
    sizes = ptr.long().diff()
    length = max(-(-len(children) // max(len(sizes), 1)), 1)
    blocks = torch.nn.functional.pad((-(-sizes // length)).cumsum(0), (1, 0))  # as `ptr`, but of blocks
    owners = graph_of_each_node(blocks)
    left = sizes[owners] - length * (torch.arange(len(owners), device=ptr.device) - blocks[owners])
    present = torch.arange(length, device=ptr.device) < left[:, None]
    padded, starts = (
        each.new_zeros(*present.shape, *each.shape[1:]).index_put((present,), each)
        for each in (children, priors[:, None])
    )

    def pool(couplings: Tensor) -> Tensor:
        pooled = sum_by_graph(torch.einsum("bncp,bncd->bcpd", couplings, padded), blocks)
        return torch.einsum("bcpd,cpde->bpe", pooled, weight)

    couplings, agreed = [starts.softmax(dim=-1).expand(*padded.shape[:3], -1)], padded.new_zeros(())
    for _ in range(rounds - 1):
        with torch.no_grad():
            agreed = agreed + squash(pool(couplings[-1]))
            agreement = torch.einsum("bncd,bcpd->bncp", padded, torch.einsum("cpde,bpe->bcpd", weight, agreed)[owners])
        couplings.append((starts + agreement).softmax(dim=-1))
    return pool(couplings[-1]), [each[present] for each in couplings]


def _check(children: Tensor, weight: Tensor, ptr: Tensor, rounds: int, priors: Tensor | None) -> tuple[int, int]:
    channels, parents, width, _ = check_shape("The weight", weight, None, None, None, None)
    nodes, _, _ = check_shape("The children", children, None, channels, width)
    check_ptr("ptr", ptr, nodes)
    if priors is not None:
        check_shape("The priors", priors, nodes, parents)
    if rounds < 1:
        raise ValueError(f"There must be at least one round. Got {rounds}.")
    return nodes, channels
