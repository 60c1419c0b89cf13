"""CapsGNN's scores as sums over nodes, for a batch of graphs.

With the last couplings and the squash factors held fixed, a class capsule is a sum over node capsules. Each node's
term, projected on the direction that the score is read along, is its contribution.

Axes: b graphs, n nodes, c node channels, p graph capsules, k outputs; d, e and f the widths of node, graph and class
capsules.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.models.capsgnn.network import Activations, CapsGNN
from capsmodel.nn.squash import squash, squash_factor


@dataclass(frozen=True, eq=False)
class Split:
    contributions: list[Array]  # (n, k) for each graph
    by_graph_capsule: Tensor  # (b, p, k)
    offsets: Tensor  # (k,): what no node accounts for
    voters: Tensor  # (n, c, d)
    graph_sums: Tensor  # (b, p, e): the graph capsules before their squash
    to_graph: list[Tensor]  # each round's couplings (n, c, p)
    to_class: list[Tensor]  # (b, p, k)


def split(network: CapsGNN, found: Activations, silenced: Collection[int] = ()) -> Split:
    children = found.node_capsules * found.scale[..., None]
    graph_sums, to_graph = network.to_graph.unsquashed(children, found.ptr, found.priors)
    graph_sums[:, list(silenced)] = 0
    graph_capsules = squash(graph_sums)
    class_sums, to_class = network.to_class.unsquashed(graph_capsules, torch.arange(len(graph_capsules) + 1))

    directions, offsets = zip(*map(network.readout.linear, squash(class_sums)), strict=True)
    direction = torch.stack(directions) * squash_factor(class_sums)[..., None]
    per_capsule = to_class[-1][..., None] * torch.einsum("pkef,bkf->bpke", network.to_class.matrices(), direction)
    voters, matrices, contributions = network.to_graph.voters(children), network.to_graph.matrices(), []
    per_sum = per_capsule * squash_factor(graph_sums)[..., None, None]
    for own, (start, stop) in zip(per_sum, pairwise(found.ptr.tolist()), strict=True):
        per_voter = torch.einsum("cpde,pke->cdpk", matrices, own).flatten(2)
        couplings = to_graph[-1][start:stop, :, None]
        terms = (  # by channel, since a large graph's votes would not fit in memory
            couplings[:, c] @ (voters[start:stop, c] @ per_voter[c]).unflatten(1, own.shape[:2])
            for c in range(voters.shape[1])
        )
        contributions.append(sum(terms, torch.zeros(()))[:, 0].numpy())
    by_graph_capsule = torch.einsum("bpe,bpke->bpk", graph_capsules, per_capsule)
    return Split(contributions, by_graph_capsule, offsets[0], voters, graph_sums, to_graph, to_class)
