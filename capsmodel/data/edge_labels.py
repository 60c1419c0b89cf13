"""Edge labels for a graph that has none, such as the bonds of a molecule that was given by its atoms alone."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeAlias

from capsmodel.data.graph import Graph

End: TypeAlias = tuple[str, int]  # a node's label and degree
Spoke: TypeAlias = tuple[End, bool]  # a node's neighbour, and whether the edge to it is in no ring
Star: TypeAlias = tuple[tuple[Spoke, str], ...]  # all of a node's spokes with their labels, sorted


class Habits:
    """How the edges of some graphs are labelled, by what lies round them."""

    def __init__(self, graphs: Iterable[Graph]) -> None:
        self.stars: dict[Hashable, Counter[Star]] = defaultdict(Counter)
        self.pairs: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for graph in graphs:
            if not (labels := graph.edge_labels):
                continue
            ends = _ends(graph)
            for end, spokes in zip(ends, _spokes(graph, ends), strict=True):
                star = tuple(sorted((other, labels[edge]) for other, edge in spokes))
                self.stars[end, tuple(other for other, _ in star)][star] += 1
            for (first, second), label in zip(graph.edges.tolist(), labels, strict=True):
                for pair in _pairs(ends[first], ends[second]):
                    self.pairs[pair][label] += 1

    def guess(self, graph: Graph) -> tuple[str, ...]:
        """Node by node, the commonest labelling of its edges that agrees with those that are settled.

        A node's edges are settled together, so that a nitro group gets one double bond and not two. An edge between
        nodes in surroundings that were never seen gets the commonest label between such nodes.
        """
        ends, settled = _ends(graph), dict[int, str]()
        spokes = _spokes(graph, ends)
        places = [(end, tuple(other for other, _ in own)) for end, own in zip(ends, spokes, strict=True)]
        for node in sorted(range(graph.num_nodes), key=lambda node: (-ends[node][1], places[node])):
            given = Counter((other, settled[edge]) for other, edge in spokes[node] if edge in settled)
            for star, _ in self.stars.get(places[node], Counter()).most_common():
                if given <= Counter(star):
                    free = [edge for _, edge in spokes[node] if edge not in settled]
                    rest = sorted((Counter(star) - given).elements())
                    settled |= {edge: label for edge, (_, label) in zip(free, rest, strict=True)}
                    break
        return tuple(
            settled[edge] if edge in settled else self._commonest(ends[first], ends[second])
            for edge, (first, second) in enumerate(graph.edges.tolist())
        )

    def _commonest(self, first: End, second: End) -> str:
        return next((self.pairs[pair].most_common(1)[0][0] for pair in _pairs(first, second) if pair in self.pairs), "")


def _ends(graph: Graph) -> list[End]:
    return list(zip(graph.labels or [""] * graph.num_nodes, graph.degrees.tolist(), strict=True))


def _spokes(graph: Graph, ends: list[End]) -> list[list[tuple[Spoke, int]]]:
    """For each node, its spokes with the positions of their edges, sorted."""
    import igraph

    bridges = set(igraph.Graph(graph.num_nodes, pairs := graph.edges.tolist()).bridges())
    spokes: list[list[tuple[Spoke, int]]] = [[] for _ in ends]
    for edge, (first, second) in enumerate(pairs):
        spokes[first].append(((ends[second], edge in bridges), edge))
        spokes[second].append(((ends[first], edge in bridges), edge))
    return list(map(sorted, spokes))


def _pairs(first: End, second: End) -> Iterator[Hashable]:
    """What an edge joins, ever less exactly."""
    yield from (frozenset((first, second)), frozenset((first[0], second[0])), None)
