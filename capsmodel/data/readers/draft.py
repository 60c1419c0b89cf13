"""A graph while it is being read: nodes by name, edges as the file lists them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from capsmodel import limits
from capsmodel.data.graph import Graph
from capsmodel.data.readers.record import Record
from capsmodel.data.readers.text import clean, key
from capsmodel.errors import InputError

# A change is a sentence for the user, with room for its count if it needs one.
LOOPS, REPEATS = "Self loops dropped: {:,}.", "Repeated or opposite edges merged: {:,}."
DIRECTED, WEIGHTED = "Edge direction was dropped.", "Edge weights were dropped."
NESTED = "Nested graphs were flattened, and the nodes that held them kept."
EDGE_LABELS = ("bond", "bondtype", "label", "interaction")
WEIGHTS = ("weight", "value")
ITEMS = 12_000_000  # tags, JSON containers or lines: what a parser can hold in about 3 GB
CELLS = 100_000_000


def check_totals(graphs: int, nodes: int, edges: int) -> None:
    """Refuse, from a quick count of a whole file, what no division into `graphs` graphs could make fit."""
    limits.check(graphs, limits.GRAPHS, "graphs")
    limits.check(nodes // max(graphs, 1), limits.NODES, "nodes in one graph")
    limits.check(edges // max(graphs, 1), limits.EDGES, "edges in one graph")


def texts(values: Mapping[Any, Any]) -> Iterator[tuple[str, str]]:
    """The scalar values as text. A list of numbers becomes "name 1", "name 2", ..."""
    for name, value in values.items():
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, list | tuple) and all(isinstance(item, int | float) for item in value):
            yield from ((f"{name} {position}", str(item)) for position, item in enumerate(value, 1))
        elif isinstance(value, str | int | float):
            yield clean(str(name)), clean(str(value))


def from_pairs(
    nodes: int,
    pairs: ArrayLike,
    changes: Mapping[str, int],
    columns: Mapping[str, Sequence[str]] | None = None,
    fields: Mapping[str, str] | None = None,
    **details: Any,
) -> Record:
    """A record that counts what making the graph simple has dropped."""
    ends = np.asarray(pairs).reshape(-1, 2)
    graph = Graph.from_pairs(nodes, ends, **details)
    loops = int((ends[:, 0] == ends[:, 1]).sum())
    counts = {LOOPS: loops, REPEATS: len(ends) - loops - graph.num_edges, **changes}
    return Record(graph, fields=fields or {}, columns=columns or {}, changes=counts)


class Draft:
    def __init__(self, name: str = "", fields: Mapping[Any, Any] | None = None, directed: bool = False) -> None:
        self.fields = dict(texts(fields or {}))
        self.name = clean(name) or self.fields.get("name", "")
        self.nodes: dict[str, dict[str, str]] = {}
        self.ends: list[str] = []  # source, target, source, ...
        self.edge_labels: dict[int, str] = {}
        self.changes = Counter({DIRECTED: int(directed)})

    def node(self, name: str | None, values: Mapping[Any, Any]) -> None:
        if name is None:
            raise InputError(f"Node {len(self.nodes) + 1} has no id.")
        described = dict(texts(values))
        if self.nodes.setdefault(name, described) != described:
            raise InputError(f"Two different nodes have the id {name!r}.")
        limits.check(len(self.nodes), limits.NODES, "nodes in one graph")

    def edge(self, source: str | None, target: str | None, values: Mapping[Any, Any] | None = None) -> None:
        if source is None or target is None:
            raise InputError(f"Edge {len(self.ends) // 2 + 1} lacks its source or its target.")
        for name, value in texts(values) if values else ():
            if key(name) in WEIGHTS:
                self.changes[WEIGHTED] = 1
            elif key(name) in EDGE_LABELS and value:
                self.edge_labels.setdefault(len(self.ends) // 2, value)
        self.ends += (source, target)

    def record(self) -> Record:
        position = dict.fromkeys(self.nodes) | dict.fromkeys(self.ends)
        ids = tuple(position)
        limits.check(len(ids), limits.NODES, "nodes in one graph")
        position.update(zip(ids, range(len(ids)), strict=True))
        if self.nodes:
            self.changes["Nodes added that only an edge names: {:,}."] = len(ids) - len(self.nodes)
        limits.check(len(ids) * len(set().union(*self.nodes.values())), CELLS, "node attribute values")
        columns: dict[str, list[str]] = defaultdict(lambda: [""] * len(ids))
        for index, values in enumerate(self.nodes.values()):
            for name, value in values.items():
                columns[name][index] = value
        pairs = np.fromiter(map(position.__getitem__, self.ends), np.int64, len(self.ends))
        labels = [self.edge_labels.get(edge, "") for edge in range(len(pairs) // 2)] if self.edge_labels else None
        details = {"name": self.name, "ids": ids, "edge_labels": labels}
        return from_pairs(len(ids), pairs, self.changes, dict(columns), self.fields, **details)
