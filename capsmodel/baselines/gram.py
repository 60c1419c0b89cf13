"""Kernel matrices, and the forms in which a machine gets them."""

from dataclasses import dataclass

import numpy as np

from capsmodel.arrays import Array
from capsmodel.baselines.counts import Counts

COMMON_SHARE = 0.04  # a feature that more graphs have is cheaper in a dense product than in a sparse one
COLUMNS_AT_ONCE = 2048
ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Gram:
    """A kernel between B graphs and S reference graphs."""

    values: Array  # (B, S)
    own: Array  # (B,): each graph with itself, features that no reference has included
    theirs: Array  # (S,): each reference with itself

    @classmethod
    def of(cls, points: Counts, references: Counts) -> "Gram":
        """The dot products of the rows."""
        left, right = points.over(references.keys), references.matrix
        is_common = np.bincount(right.indices, minlength=right.shape[1]) > COMMON_SHARE * len(references) + 8
        rare, common = right[:, ~is_common].T.tocsr(), np.flatnonzero(is_common)
        values = np.empty((len(points), len(references)))
        blocks = [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(points), ROWS_AT_ONCE)]
        for rows in blocks:
            (left[rows][:, ~is_common] @ rare).toarray(out=values[rows])
        for start in range(0, len(common), COLUMNS_AT_ONCE):
            columns = common[start : start + COLUMNS_AT_ONCE]
            dense = right[:, columns].toarray()
            for rows in blocks:
                values[rows] += left[rows][:, columns].toarray() @ dense.T
        return cls(values, points.matrix.power(2).sum(axis=1), right.power(2).sum(axis=1))

    def __add__(self, other: "Gram") -> "Gram":
        return Gram(self.values + other.values, self.own + other.own, self.theirs + other.theirs)


@dataclass(frozen=True)
class Form:
    """Brings a kernel to a scale near 1, so that one grid of penalties fits all."""

    name: str
    scale: float = 1.0

    @classmethod
    def fit(cls, name: str, gram: Gram, training: int) -> "Form":
        """From the first `training` rows."""
        if name == "plain":
            return cls(name, float(gram.theirs.mean()) or 1.0)
        if name != "gaussian":
            return cls(name)
        rows = slice(0, training, training // 100 + 1)
        sample = gram.own[rows, None] + gram.theirs - 2 * gram.values[rows]
        apart = sample[sample > 1e-9 * gram.theirs.mean()]
        return cls(name, float(np.median(apart)) if len(apart) else 1.0)

    def __call__(self, gram: Gram) -> Array:
        """(B, S), made with one array of that size."""
        if self.name == "plain":
            return gram.values / self.scale
        if self.name == "cosine":
            own, theirs = (np.sqrt(np.where(squares > 0, squares, 1)) for squares in (gram.own, gram.theirs))
            cosines = gram.values / own[:, None]
            return np.divide(cosines, theirs, out=cosines)
        either = np.add.outer(gram.own, gram.theirs)
        either -= gram.values
        if self.name == "tanimoto":
            return np.divide(gram.values, either, out=either, where=either > 0)
        either -= gram.values  # the squared distances
        either /= -self.scale
        return np.exp(either, out=either)
