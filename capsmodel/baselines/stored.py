"""A model's arrays on their way to a file and back. A file may be damaged, and compiled code trusts its indices."""

from dataclasses import dataclass

import numpy as np

from capsmodel.arrays import Array, Arrays
from capsmodel.errors import CapsError


def require(condition: object, what: str) -> None:
    if not condition:
        raise CapsError(f"The model is damaged: its {what} cannot be used.")


def narrow(values: Array) -> Array:
    """Counts and indices in the smallest type that holds them; anything else as float32."""
    if values.min(initial=0) >= 0 and values.max(initial=0) < 2**32 and (values == np.floor(values)).all():
        return values.astype(np.min_scalar_type(int(values.max(initial=0))))
    return values.astype(np.float32)


def nest(name: str, arrays: Arrays) -> Arrays:
    """One part of a model, under a name that `part` finds again."""
    return {f"{name}/{inner}": array for inner, array in arrays.items()}


def part(name: str, arrays: Arrays) -> Arrays:
    return {inner.removeprefix(f"{name}/"): array for inner, array in arrays.items() if inner.startswith(f"{name}/")}


@dataclass(frozen=True, eq=False)
class Stored:
    """Hands out arrays that have the type, shape and range asked for. None in a shape is any length."""

    arrays: Arrays

    def _take(self, name: str, kinds: str, shape: tuple[int | None, ...]) -> Array:
        require(name in self.arrays, name)
        array = self.arrays[name]
        require(array.dtype.kind in kinds and array.ndim == len(shape), name)
        require(all(wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)), name)
        return array

    def numbers(self, name: str, *shape: int | None, gaps: bool = False) -> Array:
        """Finite, or with `gaps` NaN."""
        array = self._take(name, "fiu", shape)
        require((np.isfinite(array) | (gaps & np.isnan(array))).all(), name)
        return array.astype(np.float64)

    def indices(self, name: str, below: int, *shape: int | None) -> Array:
        array = self._take(name, "iu", shape)
        require(((array >= 0) & (array < below)).all(), name)
        return array.astype(np.int64)

    def starts(self, name: str, total: int) -> Array:
        """Where each of several stretches begins among `total` items, and where the last ends."""
        array = self.indices(name, total + 1, None)
        require(len(array) > 1 and array[0] == 0 and array[-1] == total and (np.diff(array) >= 0).all(), name)
        return array

    def hashes(self, name: str) -> Array:
        return self._take(name, "u", (None,)).astype(np.uint64)

    def keys(self, name: str) -> Array:
        """Hashes that are distinct and ascending."""
        array = self.hashes(name)
        require((array[1:] > array[:-1]).all(), name)
        return array
