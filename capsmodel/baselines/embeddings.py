"""Skip-gram on WL subtrees: graph2vec (Narayanan et al. 2017), deep graph kernel (Yanardag and Vishwanathan 2015).

Both learn a vector for each subtree that several training graphs have. Any graph's point is a sum of those vectors.
"""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy.sparse import block_diag, csr_array

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.counts import Counts, shorten
from capsmodel.baselines.kernels import Variant
from capsmodel.baselines.settings import EmbeddingSettings
from capsmodel.baselines.stored import Stored
from capsmodel.baselines.union import Union
from capsmodel.baselines.wl import Subtree
from capsmodel.data.graph import Graph
from capsmodel.training.task import Task

NEGATIVES = 5
RATE = 0.05
PAIRS_AT_ONCE = 200_000
HOLDERS = 2  # a subtree of one training graph would set that graph apart in a way that no unseen graph can be


def _look_up(counts: Counts, learned: Stored, settings: EmbeddingSettings) -> tuple[csr_array, Array]:
    """The counts (B, F) of the subtrees that have vectors, and those (F, width)."""
    keys = learned.keys("keys")
    return counts.over(keys), learned.numbers("vectors", len(keys), settings.width)


class Graph2Vec(Subtree):
    def learn(self, graphs: Sequence[Graph], counts: Counts, settings: EmbeddingSettings, task: Task) -> Arrays:
        """PV-DBOW: a graph's vector learns to predict the graph's subtrees.

        Least squares then maps the mean of its subtrees' vectors to it (Khodak et al. 2018), which serves any graph.
        """
        shared = counts.rows(slice(None), HOLDERS)
        wholes, parts = skip_gram(shared.matrix, int(shared.matrix.sum()), settings, task)
        means = shared.matrix @ parts / counts.matrix.sum(axis=1)[:, None]
        vectors = parts @ np.linalg.lstsq(means, wholes, rcond=1e-3)[0]
        return {"keys": shared.keys, "vectors": (vectors / np.abs(vectors).max(initial=1e-30)).astype(np.float16)}

    def points(
        self, graphs: Sequence[Graph], counts: Counts, learned: Stored, settings: EmbeddingSettings, task: Task
    ) -> Counts:
        subtrees, vectors = _look_up(counts, learned, settings)
        return Counts.of(subtrees @ vectors / counts.matrix.sum(axis=1)[:, None])

    def variants(self, settings: EmbeddingSettings) -> tuple[Variant, ...]:
        return (Variant({}, range(1)),)


class DeepKernel(Subtree):
    def learn(self, graphs: Sequence[Graph], counts: Counts, settings: EmbeddingSettings, task: Task) -> Arrays:
        """A subtree's vector learns to predict its neighbours' subtrees of the same depth."""
        union, shared, neighbours = Union.of(graphs), counts.rows(slice(None), HOLDERS), []
        nodes = len(union.owners)
        for depth, colours in enumerate(union.refine(settings.depth, task)):
            one_hot = Counts.tally(np.arange(nodes), shorten(colours), np.ones(nodes), nodes)
            known = one_hot.at_level(depth).over(shared.levels(range(depth, depth + 1)).keys)
            neighbours.append(known.T @ union.adjacency @ known)
        vectors, _ = skip_gram(block_diag(neighbours, format="csr"), int(shared.matrix.sum()), settings, task)
        return {"keys": shared.keys, "vectors": vectors.astype(np.float16)}

    def points(
        self, graphs: Sequence[Graph], counts: Counts, learned: Stored, settings: EmbeddingSettings, task: Task
    ) -> Counts:
        """Features for Φ M Φᵀ, where M holds the dot products of subtree vectors: the diagonal, or all of them."""
        subtrees, vectors = _look_up(counts, learned, settings)
        return Counts.stack([Counts.of(subtrees * np.linalg.norm(vectors, axis=1)), Counts.of(subtrees @ vectors)])

    def variants(self, settings: EmbeddingSettings) -> tuple[Variant, ...]:
        return Variant({"matrix": "diagonal"}, range(1)), Variant({"matrix": "full"}, range(1, 2))


GRAPH2VEC, DEEP_KERNEL = Graph2Vec(), DeepKernel()


def skip_gram(counts: csr_array, words: int, settings: EmbeddingSettings, task: Task) -> tuple[Array, Array]:
    """Vectors for the rows and the columns that tell pairs that occur from random ones. An epoch is `words` pairs."""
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
    return vectors, contexts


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
