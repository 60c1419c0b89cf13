"""A random forest on counts as flat arrays, for any target.

Its trees are scikit-learn's regression trees on the columns of the target. On the 0/1 columns of classes, their squared
error is the Gini impurity. Axes: B graphs, F features, K columns, M nodes of all trees, U distinct leaves.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from sklearn.tree import DecisionTreeRegressor

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.stored import Stored, narrow, require
from capsmodel.data.targets import Target
from capsmodel.training.task import Task

DENSE_SHARE = 0.1  # of a table that is not zero, above which trees grow faster on a dense one
FEATURE_SHARE = 0.2  # tried at each split for numbers; classes and labels try the square root
BOUND_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Forest:
    """Each tree's nodes are in depth-first order, so a node's left child is the next node."""

    starts: Array  # (trees + 1,)
    jumps: Array  # (M,): how far ahead the right child is; 0 at a leaf
    slots: Array  # (M,): the feature that is tested; at a leaf, its row of `leaves`
    thresholds: Array  # (M,) whole numbers: a greater count goes right
    leaves: Array  # (U, K), NaN where no graph of the leaf was measured
    floor: Array  # (K,): the answer where no tree has one

    def scores(self, features: csr_array) -> Array:
        """(B, K): the mean over the trees."""
        rows = (features.indptr.astype(np.int64), features.indices.astype(np.int64), features.data, features.shape[1])
        sums, votes = _walk(*rows, self.starts, self.jumps, self.slots, self.thresholds, self.leaves)
        return np.where(votes, sums / np.maximum(votes, 1), self.floor)

    def to_arrays(self) -> Arrays:
        whole = {"starts": self.starts, "jumps": self.jumps, "slots": self.slots, "thresholds": self.thresholds}
        return {name: narrow(array) for name, array in whole.items()} | {"leaves": self.leaves, "floor": self.floor}

    @classmethod
    def from_arrays(cls, arrays: Arrays, features: int, columns: int) -> "Forest":
        """Every step must lead ahead within its tree, so a walk ends and reads nothing outside the arrays."""
        stored = Stored(arrays)
        thresholds, leaves = stored.numbers("thresholds", None), stored.numbers("leaves", None, columns, gaps=True)
        nodes = len(thresholds)
        starts, jumps = stored.starts("starts", nodes), stored.indices("jumps", nodes, nodes)
        slots, sizes = stored.indices("slots", max(features, len(leaves)), nodes), np.diff(starts)
        require(sizes.all() and (np.arange(nodes) + jumps < np.repeat(starts[1:], sizes)).all(), "trees")
        require((slots < np.where(jumps, features, len(leaves))).all(), "trees")
        return cls(starts, jumps, slots, thresholds, leaves.astype(np.float32), stored.numbers("floor", columns))


@dataclass(frozen=True)
class Shape:
    trees: int
    leaf_size: int
    seed: int


def grow(features: csr_array, target: Target, targets: Array, shape: Shape, task: Task) -> Forest:
    """A bound starts as its own value, and then moves to what the trees that never saw it predict beyond it."""
    values, weights = target.measured(targets), target.weights(targets)
    tried = max(features.shape[1] ** 0.5, target.continuous * FEATURE_SHARE * features.shape[1])
    tree = DecisionTreeRegressor(min_samples_leaf=shape.leaf_size, max_features=int(tried))
    for _ in range(1 + BOUND_ROUNDS):
        forest, unseen = _grow(features, values, weights, tree, shape, task)
        if not target.continuous:
            break
        moved = np.where(np.isnan(unseen), values, unseen - target.errors(unseen, targets))
        if np.allclose(moved, values, rtol=1e-9, atol=1e-9 * np.nanmax(np.abs(values), initial=0), equal_nan=True):
            break
        values = moved
    return forest


def _grow(
    features: csr_array, values: Array, weights: Array, tree: DecisionTreeRegressor, shape: Shape, task: Task
) -> tuple[Forest, Array]:
    """The forest, and its out-of-bag scores. A gap counts as its column's mean in a split, and not at all in a leaf."""
    random, masked, count = np.random.default_rng(shape.seed), np.ma.masked_invalid(values), len(values)
    floor = masked.mean(axis=0).filled(0)
    standard = np.ascontiguousarray(((masked - floor) / masked.std(axis=0)).filled(0))
    amounts = np.stack([masked.filled(0), np.isfinite(values)], axis=1).reshape(count, -1)  # sums, then their counts
    by_row, by_column = _layouts(features)
    parts, unseen, rows = [], np.zeros_like(amounts), 0
    for _ in range(shape.trees):
        task.stop_if_asked()
        drawn = random.multinomial(count, weights / weights.sum()).astype(np.float64)
        tree.random_state = int(random.integers(2**32))
        nodes = tree.fit(by_column, standard, drawn, check_input=False).tree_
        is_leaf = nodes.children_right < 0
        leaf = np.cumsum(is_leaf) - 1
        reached = leaf[nodes.apply(by_row)]
        leaves = _means(csr_array((drawn, (reached, np.arange(count))), shape=(leaf[-1] + 1, count)) @ amounts)
        found = leaves[reached[drawn == 0]]
        unseen[drawn == 0] += np.hstack([np.nan_to_num(found), np.isfinite(found)])
        jumps = np.where(is_leaf, 0, nodes.children_right - np.arange(len(leaf)))
        slots, rows = np.where(is_leaf, rows + leaf, nodes.feature), rows + len(leaves)
        parts.append((jumps, slots, np.where(is_leaf, 0, np.floor(nodes.threshold)), leaves.astype(np.float32)))
    starts = np.cumsum([0, *(len(part[0]) for part in parts)])
    jumps, slots, thresholds, leaves = map(np.concatenate, zip(*parts, strict=True))
    _, first, row = np.unique(leaves.view(f"V{leaves[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    slots[jumps == 0] = row
    return Forest(starts, jumps, slots, thresholds, leaves[first], floor), _means(unseen)


def _means(amounts: Array) -> Array:
    sums, counts = np.hsplit(amounts, 2)
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


def _layouts(features: csr_array) -> tuple[Array | csr_array, Array | csr_array]:
    """The table as scikit-learn's trees take it unchecked: to be walked, and to be split."""
    table = features.astype(np.float32)
    if table.nnz > DENSE_SHARE * np.prod(table.shape):
        return table.toarray(), table.toarray(order="F")
    table.indices, table.indptr = table.indices.astype(np.int32), table.indptr.astype(np.int32)
    return table, table.tocsc()


@njit(nogil=True, cache=True)
def _walk(
    indptr: Array,
    indices: Array,
    data: Array,
    width: int,
    starts: Array,
    jumps: Array,
    slots: Array,
    thresholds: Array,
    leaves: Array,
) -> tuple[Array, Array]:
    sums, votes = np.zeros((2, len(indptr) - 1, leaves.shape[1]))
    row = np.zeros(width)
    for graph in range(len(sums)):
        for entry in range(indptr[graph], indptr[graph + 1]):
            row[indices[entry]] = data[entry]
        for node in starts[:-1]:
            while jumps[node]:
                node += jumps[node] if row[slots[node]] > thresholds[node] else 1
            for column in range(leaves.shape[1]):
                if not np.isnan(leaves[slots[node], column]):
                    sums[graph, column] += leaves[slots[node], column]
                    votes[graph, column] += 1
        row[:] = 0
    return sums, votes
