"""The multiscale Laplacian kernel (Kondor and Pan 2016).

A (sub)graph with node features U and Laplacian L is the Gaussian of covariance S = Uᵀ (L + ηI)⁻¹ U + γI, and two are
compared by their Bhattacharyya overlap. Each level describes every node by how its neighbourhood, twice as wide as
the last, overlaps those of sampled landmark nodes. The last level's features compare the whole graphs.

Axes: M (sub)graphs, P features.
"""

import numpy as np
from numba import njit

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines import svm
from capsmodel.baselines.features import Union
from capsmodel.baselines.paths import search
from capsmodel.baselines.settings import LaplacianSettings
from capsmodel.data.dataset import Dataset
from capsmodel.training.method import Fit, Job
from capsmodel.training.task import Task

LANDMARKS = 64
NEIGHBOURHOOD = 32  # nodes at most, the nearest first
AT_ONCE = 256  # covariances that are factored side by side


def prepare(dataset: Dataset, settings: LaplacianSettings, task: Task) -> Arrays:
    union, random = Union.of(dataset.graphs), np.random.default_rng(0)
    indptr, indices, colours = union.adjacency.indptr, union.adjacency.indices, union.colours
    landmarks = random.choice(len(colours), min(LANDMARKS, len(colours)), replace=False)
    features = _linearise(np.equal.outer(colours, colours[landmarks]).astype(np.float64), landmarks, settings.rank)
    for level in range(settings.levels):
        local = np.concatenate(
            [_neighbourhoods(indptr, indices, *span, 2**level, features, settings.eta) for span in union.spans(task)]
        )
        features = _linearise(overlaps(local, local[landmarks], settings.gamma, task), landmarks, settings.rank)
    whole = np.stack(
        [_covariance(indptr, indices, np.arange(*span), features, settings.eta) for span in union.spans(task)]
    )
    return {"gram": overlaps(whole, whole, settings.gamma, task).astype(np.float32)}


def fit(job: Job[LaplacianSettings]) -> Fit:
    gram = job.prepared["gram"]
    return svm.choose(job, [({}, svm.Gram(gram[:, job.fold.train].astype(np.float64), gram.diagonal()))], 1)


def _linearise(kernel: Array, landmarks: Array, rank: int) -> Array:
    """Nyström's features: at most `rank` per node, whose dot products come near the (N, landmarks) kernel."""
    values, vectors = np.linalg.eigh(kernel[landmarks])
    kept = np.flatnonzero(values > 1e-8 * values[-1])[-rank:]
    return np.ascontiguousarray(kernel @ (vectors[:, kept] / np.sqrt(values[kept])))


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
