"""Sparse feature vectors whose columns are named by hashes, so that graphs counted apart can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy.sparse import csr_array, hstack

from capsmodel.arrays import Array, Arrays
from capsmodel.baselines.stored import Stored, narrow

_LEVEL_SHIFT = 60  # the top bits of a key say which level of a `stack` it is from


@dataclass(frozen=True, eq=False)
class Counts:
    """A row per graph. Choosing the training rows is the fit, and `over` their keys is the transform."""

    keys: Array  # (F,) uint64, ascending
    matrix: csr_array  # (B, F) float64 that float32 can hold

    @classmethod
    def tally(cls, rows: Array, keys: Array, amounts: Array, height: int) -> "Counts":
        """Add up the amounts by row and key."""
        distinct, columns = np.unique(keys.astype(np.uint64), return_inverse=True)
        return cls.of(csr_array((amounts.astype(np.float64), (rows, columns)), shape=(height, len(distinct))), distinct)

    @classmethod
    def join(cls, found: Sequence[tuple[Array, Array]]) -> "Counts":
        """From each graph's keys and their amounts."""
        keys, amounts = zip(*found, strict=True)
        rows = np.repeat(np.arange(len(found)), [len(own) for own in keys])
        return cls.tally(rows, np.concatenate(keys), np.concatenate(amounts), len(found))

    @classmethod
    def of(cls, table: Array | csr_array, keys: Array | None = None) -> "Counts":
        """Without `keys`, the columns are named by their positions."""
        matrix = csr_array(table, dtype=np.float32).astype(np.float64)
        return cls(np.arange(matrix.shape[1], dtype=np.uint64) if keys is None else keys, matrix)

    @classmethod
    def stack(cls, levels: Sequence["Counts"]) -> "Counts":
        """Up to 16 kinds of feature side by side. Their keys must be positions, small numbers or from `shorten`."""
        keys = [level.at_level(index).keys for index, level in enumerate(levels)]
        return cls(np.concatenate(keys), hstack([level.matrix for level in levels], format="csr"))

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def at_level(self, level: int) -> "Counts":
        return Counts(at_level(self.keys, level), self.matrix)

    def levels(self, chosen: range) -> "Counts":
        start, stop = np.searchsorted(self.keys >> _LEVEL_SHIFT, [chosen.start, chosen.stop])
        return Counts(self.keys[start:stop], self.matrix[:, start:stop])

    def rows(self, chosen: Array | slice, holders: int = 1) -> "Counts":
        """Those graphs, with only the features that at least `holders` of them have."""
        matrix = self.matrix[chosen]
        kept = np.flatnonzero(np.bincount(matrix.indices, minlength=len(self.keys)) >= holders)
        return Counts(self.keys[kept], matrix[:, kept])

    def over(self, keys: Array) -> csr_array:
        """(B, len(keys)): the features with these ascending keys, and no others."""
        _, own, theirs = np.intersect1d(self.keys, keys, assume_unique=True, return_indices=True)
        shared = self.matrix[:, own]
        return csr_array((shared.data, theirs[shared.indices], shared.indptr), shape=(len(self), len(keys)))

    def to_arrays(self) -> Arrays:
        parts = {"values": self.matrix.data, "columns": self.matrix.indices, "starts": self.matrix.indptr}
        return {"keys": self.keys} | {name: narrow(part) for name, part in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Counts":
        stored = Stored(arrays)
        keys, values = stored.keys("keys"), stored.numbers("values", None)
        columns, starts = stored.indices("columns", len(keys), len(values)), stored.starts("starts", len(values))
        return cls(keys, csr_array((values, columns, starts), shape=(len(starts) - 1, len(keys))))


def hash_names(names: Sequence[str]) -> Array:
    """A uint64 for each, which is the same in every process."""
    hashes = {name: int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=8).digest()) for name in {*names}}
    return np.array([hashes[name] for name in names], dtype=np.uint64)


def mix(*parts: Array) -> Array:
    """Hash whole numbers together, element by element and in this order, with SplitMix64's output function."""
    state: Array = np.zeros(1, dtype=np.uint64)
    for part in parts:
        state = state + part.astype(np.uint64) + 0x9E3779B97F4A7C15
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
        state = (state ^ state >> 27) * 0x94D049BB133111EB
        state ^= state >> 31
    return state


def at_level(keys: Array, level: int) -> Array:
    """The keys as a `stack` has them."""
    return keys | np.uint64(level << _LEVEL_SHIFT)


def shorten(hashes: Array) -> Array:
    """Keys that leave room for a level."""
    return hashes >> (64 - _LEVEL_SHIFT)
