"""The unnamed columns of numbers that machine-learning formats give to nodes and edges."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.errors import InputError

_MOST_CODES = 500  # a first column with more whole numbers than this counts something


@dataclass(frozen=True)
class Features:
    """The label is a one-hot row, or a first column of integers. The other columns are attributes."""

    width: int = 0
    coded: int = 0  # how many columns make the label

    @classmethod
    def of(cls, tables: Iterable[Array | None], what: str) -> "Features":
        filled = [table for table in tables if table is not None and table.size]
        if len({table.shape[1] for table in filled}) > 1:
            raise InputError(f"The graphs differ in their number of {what} features.")
        if not filled:
            return cls()
        table = np.concatenate(filled)
        if not (np.abs(table) <= np.finfo(np.float32).max).all():
            raise InputError(f"The {what} features have a missing or infinite value.")
        width = table.shape[1]
        if width > 1 and ((table == 0) | (table == 1)).all() and (table.sum(axis=1) == 1).all():
            return cls(width, width)
        whole = not (table % 1).any() and np.abs(table).max() < 2**53  # whether or not they are written as 1.0
        return cls(width, int(whole and len(np.unique(table[:, 0])) <= _MOST_CODES))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"feature {k + 1}" for k in range(self.coded, self.width))

    def _codes(self, table: Array) -> Array:
        return table.argmax(axis=1) if self.coded > 1 else table[:, 0].astype(np.int64)

    def of_nodes(self, table: Array | None) -> dict[str, Any]:
        """The arguments for a Graph."""
        if table is None or not table.size:
            return {}
        return {
            "labels": tuple(map(str, self._codes(table).tolist())) if self.coded else None,
            "attributes": table[:, self.coded :].astype(np.float32) if self.names else None,
        }

    def of_edges(self, table: Array | None) -> dict[str, Array]:
        """The columns for Links."""
        if table is None or not table.size:
            return {}
        columns = dict(zip(self.names, table[:, self.coded :].T, strict=True))
        return columns | ({"edge label": self._codes(table)} if self.coded else {})

    def notes(self) -> tuple[str, ...]:
        how = "the position of the 1 in their features" if self.coded > 1 else "their first feature"
        kept = f"Node features kept as attributes: {len(self.names)}."
        return (f"Nodes are labelled by {how}.",) * bool(self.coded) + (kept,) * bool(self.names)
