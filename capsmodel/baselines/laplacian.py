"""The multiscale Laplacian kernel (Kondor and Pan 2016).

A (sub)graph with node features U and Laplacian L is the Gaussian of covariance S = Uᵀ (L + ηI)⁻¹ U + γI, and two are
compared by their Bhattacharyya overlap. Each level describes every node by how its neighbourhood, twice as wide as
the last, overlaps those of sampled landmark nodes. The last level's features compare the whole graphs.

Axes: M (sub)graphs, P features.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines import costs
from capsmodel.baselines.counts import Counts
from capsmodel.baselines.gram import Gram
from capsmodel.baselines.kernels import KernelMethod
from capsmodel.baselines.paths import search
from capsmodel.baselines.settings import LaplacianSettings
from capsmodel.baselines.stored import Stored, require
from capsmodel.baselines.union import Union
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task

LANDMARKS = 64
NEIGHBOURHOOD = 32  # nodes at most, the nearest first
AT_ONCE = 256  # covariances that are factored side by side


class Multiscale(KernelMethod):
    most_nodes = costs.INVERSE_NODES

    def count(self, graphs: Sequence[Graph], settings: LaplacianSettings, task: Task) -> Counts:
        """Nothing is known of a graph before there are landmarks."""
        return Counts.of(np.zeros((len(graphs), 0)))

    def learn(self, graphs: Sequence[Graph], counts: Counts, settings: LaplacianSettings, task: Task) -> Arrays:
        """The landmarks at every level, for which only their own graphs are needed."""
        starts = np.cumsum([0, *(graph.num_nodes for graph in graphs)])
        drawn = np.random.default_rng(0).choice(starts[-1], min(LANDMARKS, starts[-1]), replace=False)
        owners = np.searchsorted(starts, drawn, side="right") - 1
        needed, place = np.unique(owners, return_inverse=True)
        union = Union.of([graphs[index] for index in needed])
        landmarks = union.starts[place] + drawn - starts[owners]
        learned = {"colours": union.colours[landmarks]}
        kernel = np.equal.outer(union.colours, learned["colours"]).astype(np.float64)
        for level in range(settings.levels):
            learned[f"axes {level}"] = axes = _nystroem(kernel[landmarks], settings.rank)
            local = _local(union, kernel @ axes, level, settings, task)
            learned[f"landmarks {level}"] = local[landmarks]
            kernel = overlaps(local, local[landmarks], settings.gamma, task)
        return learned | {f"axes {settings.levels}": _nystroem(kernel[landmarks], settings.rank)}

    def points(
        self, graphs: Sequence[Graph], counts: Counts, learned: Stored, settings: LaplacianSettings, task: Task
    ) -> Counts:
        """Each graph's covariance, flattened."""
        union, colours = Union.of(graphs), learned.hashes("colours")
        axes = [learned.numbers(f"axes {level}", len(colours), None) for level in range(settings.levels + 1)]
        require(all(0 < level.shape[1] <= settings.rank for level in axes), "axes")
        features = np.equal.outer(union.colours, colours) @ axes[0]
        for level in range(settings.levels):
            landmarks = learned.numbers(f"landmarks {level}", len(colours), *[features.shape[1]] * 2)
            kernel = overlaps(_local(union, features, level, settings, task), landmarks, settings.gamma, task)
            features = kernel @ axes[level + 1]
        indptr, indices = union.adjacency.indptr, union.adjacency.indices
        whole = [_covariance(indptr, indices, np.arange(*span), features, settings.eta) for span in union.spans(task)]
        unused = (0, settings.rank - features.shape[1])
        return Counts.of(np.pad(whole, ((0, 0), unused, unused)).reshape(len(graphs), -1))

    def compare(self, points: Counts, references: Counts, settings: LaplacianSettings, task: Task) -> Gram:
        cells, shape = np.arange(settings.rank**2, dtype=np.uint64), (-1, settings.rank, settings.rank)
        first, second = (side.over(cells).toarray().reshape(shape) for side in (points, references))
        return Gram(overlaps(first, second, settings.gamma, task), np.ones(len(first)), np.ones(len(second)))


MULTISCALE = Multiscale()


def _nystroem(kernel: Array, rank: int) -> Array:
    """(landmarks, P) that turn a node's kernel with the landmarks into features whose dot products come near it."""
    values, vectors = np.linalg.eigh(kernel)
    kept = np.flatnonzero(values > 1e-8 * values[-1])[-rank:]
    return vectors[:, kept] / np.sqrt(values[kept])


def _local(union: Union, features: Array, level: int, settings: LaplacianSettings, task: Task) -> Array:
    """(N, P, P): the covariance around each node."""
    indptr, indices = union.adjacency.indptr, union.adjacency.indices
    return np.concatenate(
        [_neighbourhoods(indptr, indices, *span, 2**level, features, settings.eta) for span in union.spans(task)]
    )


def overlaps(first: Array, second: Array, gamma: float, task: Task) -> Array:
    """|S|^¼ |S'|^¼ / |(S + S')/2|^½ for each pair from two stacks (M, P, P), with γI added to every matrix."""
    ridge = gamma * np.eye(first.shape[1])
    second, rows = second + ridge, []
    second_sizes = np.linalg.slogdet(second)[1]
    for start in range(0, len(first), AT_ONCE):
        task.stop_if_asked()
        block = first[start : start + AT_ONCE] + ridge
        mixed = np.log(_mean_determinants(block.transpose(1, 2, 0).copy(), second))
        rows.append(np.exp((np.linalg.slogdet(block)[1][:, None] + second_sizes) / 4 - mixed.T / 2))
    return np.concatenate(rows)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _mean_determinants(first: Array, second: Array) -> Array:
    """|(S + S')/2| by Gaussian elimination. `first` is (P, P, M), so that each step is one vector operation."""
    width, _, count = first.shape
    determinants, work, ratio = np.ones((len(second), count)), np.empty_like(first), np.empty(count)
    for other in range(len(second)):
        for i in range(width):
            for j in range(i, width):
                for m in range(count):
                    work[i, j, m] = (first[i, j, m] + second[other, i, j]) / 2
        for pivot in range(width):
            determinants[other] *= work[pivot, pivot]
            for i in range(pivot + 1, width):
                np.divide(work[pivot, i], work[pivot, pivot], ratio)
                for j in range(i, width):
                    row, above = work[i, j], work[pivot, j]
                    for m in range(count):
                        row[m] -= ratio[m] * above[m]
    return determinants


@njit(nogil=True, cache=True)
def _covariance(indptr: Array, indices: Array, nodes: Array, features: Array, eta: float) -> Array:
    """Uᵀ (L + ηI)⁻¹ U for the subgraph that the sorted `nodes` induce."""
    laplacian = eta * np.eye(len(nodes))
    for row, node in enumerate(nodes):
        for other in indices[indptr[node] : indptr[node + 1]]:
            column = np.searchsorted(nodes, other)
            if column < len(nodes) and nodes[column] == other:
                laplacian[row, column] -= 1
                laplacian[row, row] += 1
    own = features[nodes]
    return own.T @ np.linalg.solve(laplacian, own)


@njit(nogil=True, cache=True)
def _neighbourhoods(
    indptr: Array, indices: Array, start: int, end: int, radius: int, features: Array, eta: float
) -> Array:
    """The covariance of the nodes within `radius` hops of each node of one graph."""
    hops, order = np.empty(end - start, dtype=np.int64), np.empty(NEIGHBOURHOOD, dtype=np.int64)
    covariances = np.empty((end - start, features.shape[1], features.shape[1]))
    for source in range(end - start):
        hops[:] = -1
        found = order[: search(indptr, indices, source, start, hops, order)]
        covariances[source] = _covariance(indptr, indices, start + np.sort(found[hops[found] <= radius]), features, eta)
    return covariances
