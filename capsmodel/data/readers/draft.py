"""A graph while it is being read: nodes by name, edges as the file lists them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from capsmodel import limits
from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.readers.record import Links, Record
from capsmodel.data.readers.text import clean
from capsmodel.errors import InputError

# A change is a sentence for the user, with room for its count if it needs one.
LOOPS, REPEATS = "Self loops dropped: {:,}.", "Repeated or opposite edges merged: {:,}."
NESTED = "Nested graphs were flattened, and the nodes that held them kept."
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
    pairs: Links | ArrayLike,
    changes: Mapping[str, int],
    columns: Mapping[str, Sequence[str]] | None = None,
    fields: Mapping[str, str] | None = None,
    directed: bool = False,
    **details: Any,
) -> Record:
    """A record that counts what making the graph simple has dropped."""
    links = pairs if isinstance(pairs, Links) else Links(np.asarray(pairs, np.int64).reshape(-1, 2))
    graph = Graph.from_pairs(nodes, links.ends, **details)
    loops = int((links.ends[:, 0] == links.ends[:, 1]).sum())
    counts = {LOOPS: loops, REPEATS: len(links.ends) - loops - graph.num_edges, **changes}
    return Record(graph, fields=fields or {}, columns=columns or {}, changes=counts, links=links, directed=directed)


def from_arcs(
    nodes: int,
    ends: Array,
    weights: Array | None = None,
    weight_name: str = "weight",
    edge_columns: Mapping[str, Array] | None = None,
    changes: Mapping[str, int] | None = None,
    **rest: Any,
) -> Record:
    """The entries of a matrix, in which an undirected edge stands twice, with one weight."""
    ends = ends.astype(np.int64)
    there, back = (ends[:, k] * nodes + ends[:, 1 - k] for k in (0, 1))
    forwards, backwards = np.argsort(there), np.argsort(back)
    symmetric = np.array_equal(there[forwards], back[backwards])
    if symmetric and weights is not None:
        symmetric = np.allclose(weights[forwards], weights[backwards], rtol=1e-4)
    columns = {**({} if weights is None else {weight_name: weights}), **(edge_columns or {})}
    links = Links(ends.astype(np.int32), columns, mirrored=symmetric)
    return from_pairs(nodes, links, {REPEATS: 0, **(changes or {})}, directed=not symmetric, **rest)


class Draft:
    """`directed` is what the file says of its edges. Where it says nothing, they may be read either way."""

    def __init__(self, name: str = "", fields: Mapping[Any, Any] | None = None, directed: bool | None = None) -> None:
        self.fields = dict(texts(fields or {}))
        self.name = clean(name) or self.fields.get("name", "")
        self.nodes: dict[str, dict[str, str]] = {}
        self.ends: list[str] = []  # source, target, source, ...
        self.edge_columns: dict[str, list[str]] = {}  # may stop short of the last edges
        self.directed = directed
        self.exceptions: dict[int, bool] = {}  # the edges that say for themselves whether they are directed
        self.changes: Counter[str] = Counter()

    def node(self, name: str | None, values: Mapping[Any, Any]) -> None:
        if name is None:
            raise InputError(f"Node {len(self.nodes) + 1} has no id.")
        described = dict(texts(values))
        if self.nodes.setdefault(name, described) != described:
            raise InputError(f"Two different nodes have the id {name!r}.")
        limits.check(len(self.nodes), limits.NODES, "nodes in one graph")

    def edge(
        self,
        source: str | None,
        target: str | None,
        values: Mapping[Any, Any] | None = None,
        directed: bool | None = None,
    ) -> None:
        index = len(self.ends) // 2
        if source is None or target is None:
            raise InputError(f"Edge {index + 1} lacks its source or its target.")
        for name, value in dict(texts(values)).items() if values else ():
            column = self.edge_columns.setdefault(name, [])
            limits.check(index * len(self.edge_columns), CELLS, "edge attribute values")
            column += [*[""] * (index - len(column)), value]
        if directed not in (None, self.directed):
            self.exceptions[index] = bool(directed)
        self.ends += (source, target)

    def record(self, rows: Sequence[int] | None = None, headed: bool = False) -> Record:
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
        edges = len(pairs) // 2
        limits.check(edges * len(self.edge_columns), CELLS, "edge attribute values")
        said = {name: column + [""] * (edges - len(column)) for name, column in self.edge_columns.items()}
        mutual = np.full(edges, self.directed is False)
        mutual[list(self.exceptions)] = [not one_way for one_way in self.exceptions.values()]
        links = Links(pairs.reshape(-1, 2), said, mutual, rows, headed)
        directed = (bool(self.directed) and not mutual.all()) or any(self.exceptions.values())
        return from_pairs(len(ids), links, self.changes, dict(columns), self.fields, directed, name=self.name, ids=ids)
