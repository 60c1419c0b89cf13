"""Skip-gram on WL subtrees: graph2vec (Narayanan et al. 2017), deep graph kernel (Yanardag and Vishwanathan 2015).

Both learn their vectors from every graph of the dataset, without the classes.
"""

import math

import numpy as np
from numba import njit
from scipy.sparse import block_diag, csr_array, hstack

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines import svm
from capsmodel.baselines.features import Union, restore, store, tally
from capsmodel.baselines.settings import EmbeddingSettings
from capsmodel.baselines.wl import refine
from capsmodel.data.dataset import Dataset
from capsmodel.training.method import Fit, Job
from capsmodel.training.task import Task

NEGATIVES = 5
RATE = 0.05
PAIRS_AT_ONCE = 200_000


class Graph2Vec(svm.OnCounts):
    @staticmethod
    def prepare(dataset: Dataset, settings: EmbeddingSettings, task: Task) -> Arrays:
        """PV-DBOW: a graph's vector learns to predict the graph's subtrees."""
        union = Union.of(dataset.graphs)
        counts = hstack([union.count(colours) for colours in refine(union, settings.depth, task)], format="csr")
        return store([skip_gram(counts, int(counts.sum()), settings, task)])


class DeepKernel:
    @staticmethod
    def prepare(dataset: Dataset, settings: EmbeddingSettings, task: Task) -> Arrays:
        """Features for Φ M Φᵀ, where M holds the dot products of subtree vectors: all of them, or the diagonal."""
        union = Union.of(dataset.graphs)
        nodes, counts, neighbours = len(union.owners), [], []
        for colours in refine(union, settings.depth, task):
            one_hot = tally(np.arange(nodes), colours, np.ones(nodes), nodes)
            counts.append(union.count(colours))
            neighbours.append(one_hot.T @ union.adjacency @ one_hot)
        subtrees = hstack(counts, format="csr")
        vectors = skip_gram(block_diag(neighbours, format="csr"), int(subtrees.sum()), settings, task)
        return store([subtrees * np.linalg.norm(vectors, axis=1), subtrees @ vectors])

    @staticmethod
    def fit(job: Job[EmbeddingSettings]) -> Fit:
        named = zip(("diagonal", "full"), restore(job.prepared), strict=True)
        return svm.choose(job, (({"matrix": name}, svm.Gram.of(block, job.fold.train)) for name, block in named), 2)


def skip_gram(counts: csr_array, words: int, settings: EmbeddingSettings, task: Task) -> Array:
    """A vector per row that tells the columns it occurs with from random ones, in epochs of `words` sampled pairs."""
    random = np.random.default_rng(0)
    vectors = (random.random((counts.shape[0], settings.width), dtype=np.float32) - 0.5) / settings.width
    contexts = np.zeros((counts.shape[1], settings.width), dtype=np.float32)
    pairs, noise = counts.tocoo(), counts.sum(axis=0) ** 0.75

    def draw(weights: Array, number: int) -> Array:
        """Systematic sampling, shuffled: far quicker than independent draws from a long table."""
        reached = np.floor(weights.cumsum() * (number / weights.sum()) + random.uniform(0.01, 0.99))
        return random.permutation(np.repeat(np.arange(len(weights)), np.diff(reached, prepend=0).astype(np.int64)))

    size = min(words, max(PAIRS_AT_ONCE, pairs.nnz // 4))
    rounds = math.ceil(settings.epochs * words / size) if pairs.nnz else 0
    for done in range(rounds):
        task.stop_if_asked()
        task.progress(done / rounds)
        chosen = draw(pairs.data, size)
        columns = np.column_stack([pairs.col[chosen], draw(noise, size * NEGATIVES).reshape(size, -1)])
        _descend(vectors, contexts, pairs.row[chosen].astype(np.int64), columns, RATE * (1 - done / rounds))
    return vectors


@njit(nogil=True, cache=True, fastmath=True)
def _descend(vectors: Array, contexts: Array, rows: Array, columns: Array, rate: float) -> None:
    """Logistic steps that pull each row towards its first column and push it from the others."""
    width = vectors.shape[1]
    change = np.empty(width, dtype=np.float32)
    for pair in range(len(rows)):
        vector = vectors[rows[pair]]
        change[:] = 0
        for place in range(columns.shape[1]):
            context, dot = contexts[columns[pair, place]], np.float32(0)
            for d in range(width):
                dot += vector[d] * context[d]
            step = np.float32(rate * ((place == 0) - 1 / (1 + math.exp(min(-float(dot), 30)))))
            for d in range(width):
                change[d] += step * context[d]
                context[d] += step * vector[d]
        vector += change
