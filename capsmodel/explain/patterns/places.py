"""Candidate patterns, the parts of graphs that they lie on, and the few that account for the others."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from capsmodel.arrays import Array

FEWEST = 5  # graphs that a candidate must occur in
NEAR = 0.9  # within this of the best, the earlier candidate leads: a named group, or a commoner shape


@dataclass(frozen=True)
class Candidate:
    name: str
    example: int  # the position of a graph that has it
    atoms: tuple[int, ...]  # the nodes of one match in that graph
    smarts: str | None = None
    nodes: tuple[str, ...] | None = None  # where nodes have names


@dataclass(frozen=True, eq=False)
class Parts:
    """The nodes, or else some connections, of many graphs in turn."""

    owners: Array  # (parts,): the graph's position
    ends: Array  # (parts, 2): a connection's nodes, or one node twice
    values: Array  # (parts, K): what each does to each score

    @classmethod
    def of_nodes(cls, values: Sequence[Array]) -> Self:
        """From a table (N, K) for each graph."""
        sizes = list(map(len, values))
        nodes = np.concatenate(list(map(np.arange, sizes)))
        return cls(np.repeat(np.arange(len(sizes)), sizes), np.column_stack([nodes, nodes]), np.concatenate(values))


@dataclass(frozen=True, eq=False)
class Places:
    candidates: tuple[Candidate, ...]
    cover: csr_array  # (candidates, parts): 1 for each part of any match
    tried: int  # how many the candidates were picked from with a model's help, or else their own number

    @classmethod
    def of(cls, found: Mapping[Candidate, Sequence[int] | Array], parts: int, tried: int = 0) -> Self:
        """A name that repeats is numbered, since links go by names."""
        rows = [np.unique(np.asarray(each, np.int64)) for each in found.values()]
        columns, ends = np.concatenate([np.empty(0, np.int64), *rows]), np.cumsum([0, *map(len, rows)])
        candidates, uses = [], Counter[str]()
        for each in found:
            uses[each.name] += 1
            candidates.append(replace(each, name=each.name + f", form {uses[each.name]}" * (uses[each.name] > 1)))
        cover = csr_array((np.ones(len(columns)), columns, ends), (len(rows), parts))
        return cls(tuple(candidates), cover, max(tried, len(rows)))

    def parts(self, row: int) -> Array:
        return self.cover.indices[self.cover.indptr[row] : self.cover.indptr[row + 1]]

    def leaders(self, values: Array, among: Array | None = None) -> Iterator[tuple[int, Array]]:
        """Rows of candidates that account for the `values` (parts,), each with the rows of its variants.

        Matching pursuit: the next is the one whose parts explain most of the variance that is left, which favours a
        tight pattern over one that only contains it. One that has lost half of its sum to the leaders is out.
        """
        left, sizes, totals = values.astype(np.float64), self.cover.sum(axis=1), self.cover @ values
        running = totals != 0 if among is None else among & (totals != 0)
        sums = totals
        while running.any():
            explained = np.where(running, sums**2 / sizes, -1)
            row = int((explained >= NEAR * explained.max()).argmax())
            left[self.parts(row)] = 0
            sums, shared = self.cover @ left, self.cover @ self.cover[[row]].toarray()[0]
            spent = running & (sums * np.sign(totals) < np.abs(totals) / 2)
            running, spent[row] = running & ~spent, False
            variants = np.flatnonzero(
                spent & (shared >= np.minimum(sizes, sizes[row]) / 2) & (totals * totals[row] > 0)
            )
            yield row, variants[np.argsort(-np.abs(totals[variants]), kind="stable")]
