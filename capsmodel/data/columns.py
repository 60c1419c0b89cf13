"""Many graphs as one array for each of their parts. A `Graph` is made when it is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any, overload

import numpy as np

from capsmodel import limits
from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import STEREO, Graph

KEPT = 10_000  # the graphs asked for last, so those of a small dataset are made once
_TEXTS = ("ids", "labels", "edge_labels")
_NUMBERS = {
    "attributes": np.float32,
    "atoms": np.int8,
    "marked": np.bool_,
    "arcs": np.bool_,
    "weights": np.float32,
    "edge_attributes": np.float32,
    "stereo": np.int8,
}
_OF_EDGES = ("edge_labels", "arcs", "weights", "edge_attributes")
_ROWS = {"atoms": (3,), "marked": (), "arcs": (2,), "weights": (2,), "stereo": ()}  # the shapes that are fixed


class Columns(Sequence[Graph]):
    """`arrays` has `sizes` (B, 2), `edges`, and for each other part its rows and a flag `has PART` for each graph.

    The rows of a part that is text are positions in its vocabulary.
    """

    def __init__(
        self, arrays: Arrays, vocabularies: Mapping[str, list[str]], names: list[str], smiles: list[str | None]
    ) -> None:
        self.arrays, self.vocabularies, self.names, self.smiles = arrays, vocabularies, names, smiles
        self.nodes, self.edges = arrays["sizes"].T
        self.parts = [part for part in (*_TEXTS, *_NUMBERS) if part in arrays]
        counts = {part: (self.edges if part in _OF_EDGES else self.nodes) * self.has(part) for part in self.parts}
        self._starts = {part: np.append(0, np.cumsum(own)) for part, own in (counts | {"edges": self.edges}).items()}
        words = {part: np.array(texts, object) for part, texts in vocabularies.items()}
        parts = [(part, arrays[part], self.has(part), own, words.get(part)) for part, own in self._starts.items()]
        # Not a method, whose cache would hold the columns, and so a mapped file, until the garbage is collected.
        self._graph = lru_cache(KEPT)(partial(_graph, parts, self.nodes, names, smiles))

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "Columns":
        if isinstance(graphs, Columns):
            return graphs
        vocabularies = {}
        arrays: Arrays = {
            "sizes": np.array([(graph.num_nodes, graph.num_edges) for graph in graphs], np.int64),
            "edges": np.concatenate([graph.edges for graph in graphs], dtype=np.int32),
        }
        for part in (*_TEXTS, *_NUMBERS):
            values = [getattr(graph, part) for graph in graphs]
            if not (present := [value for value in values if value is not None]):
                continue
            arrays[f"has {part}"] = np.array([value is not None for value in values])
            if part in _NUMBERS:
                arrays[part] = np.concatenate(present).astype(_NUMBERS[part])
            else:
                vocabularies[part] = sorted(set(chain.from_iterable(present)))
                codes = {text: code for code, text in enumerate(vocabularies[part])}
                arrays[part] = np.fromiter(map(codes.__getitem__, chain.from_iterable(present)), np.int32)
        return cls(arrays, vocabularies, [graph.name for graph in graphs], [graph.smiles for graph in graphs])

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (self.arrays, self.vocabularies, self.names, self.smiles)

    def __len__(self) -> int:
        return len(self.nodes)

    @overload
    def __getitem__(self, index: int) -> Graph: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Graph, ...]: ...
    def __getitem__(self, index: int | slice) -> Graph | tuple[Graph, ...]:
        chosen = range(len(self))[index]
        return tuple(map(self._graph, chosen)) if isinstance(chosen, range) else self._graph(chosen)

    def __iter__(self) -> Iterator[Graph]:
        return map(self._graph, range(len(self)))

    def has(self, part: str) -> Array:
        """(B,): which graphs have the part."""
        return self.arrays[f"has {part}"] if part in self.parts else np.full(len(self), part == "edges")

    def vocabulary(self, part: str) -> set[str]:
        """The ids, labels or edge labels that occur."""
        return set(self.vocabularies.get(part, ())) - {""}

    def width(self, part: str) -> int:
        return self.arrays[part].shape[1] if part in self.parts else 0

    def check(self) -> None:
        """For columns from a file. Raises ValueError unless every graph can be made, and is sound."""
        limits.check(len(self), limits.GRAPHS, "graphs")
        limits.check(self.nodes.max(), limits.NODES, "nodes in one graph")
        limits.check(self.edges.max(), limits.EDGES, "edges in one graph")
        ends, joined = self.arrays["edges"], self.edges > 0
        sound = (
            self.nodes.dtype == np.int64
            and self.nodes.min() > 0 <= self.edges.min()
            and len(self.names) == len(self.smiles) == len(self)
            and all(starts[-1] == len(self.arrays[part]) for part, starts in self._starts.items())
            and all(map(self._is_sound, self.parts))
            and (ends.shape[1:], ends.dtype) == ((2,), np.int32)
            # Compiled kernels trust these indices.
            and ends.min(initial=0) >= 0
            and (np.maximum.reduceat(ends.ravel(), 2 * self._starts["edges"][:-1][joined]) < self.nodes[joined]).all()
        )
        if not sound:
            raise ValueError("The columns do not fit together.")

    def _is_sound(self, part: str) -> bool:
        values, has = self.arrays[part], self.has(part)
        if (has.shape, has.dtype, values.dtype) != ((len(self),), np.bool_, _NUMBERS.get(part, np.int32)):
            return False
        if part in _TEXTS or part == "stereo":
            known = len(self.vocabularies[part] if part in _TEXTS else STEREO)
            return values.ndim == 1 and (not len(values) or 0 <= values.min() <= values.max() < known)
        return values.shape[1:] == _ROWS[part] if part in _ROWS else values.ndim == 2


def _graph(parts: list[Any], nodes: Array, names: list[str], smiles: list[str | None], index: int) -> Graph:
    fields: dict[str, Any] = {}
    for part, values, has, starts, words in parts:
        if has[index]:
            rows = values[starts[index] : starts[index + 1]]
            fields[part] = rows if words is None else tuple(words.take(rows).tolist())
    return Graph(int(nodes[index]), name=names[index], smiles=smiles[index], **fields)
