"""Candidates in any graph: labels, neighbourhoods, hubs, triangles and small blocks. No target or model is used."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

import igraph
import numpy as np

from capsmodel import progress
from capsmodel.data.graph import Graph
from capsmodel.explain.patterns.places import FEWEST, Candidate, Places

MOST = 400  # candidates, the commonest
NEIGHBOURS = 7  # a node with more is a hub
BLOCK_NODES = range(3, 15)
_Match = tuple[Hashable, str, list[int], list[int]]  # what equal ones share, a name, its nodes, and those to draw


def shapes_in(graphs: Sequence[Graph]) -> Places:
    covered: defaultdict[Hashable, list[int]] = defaultdict(list)
    counts: Counter[Hashable] = Counter()
    first: dict[Hashable, Candidate] = {}
    start = 0
    for place, graph in enumerate(progress.track(graphs, "Finding shapes")):
        network, keys = igraph.Graph(graph.num_nodes, graph.edges.tolist()), []
        for key, name, nodes, drawn in (*_neighbourhoods(graph, network), *_blocks(graph, network)):
            if key not in first:
                first[key] = Candidate(name, place, tuple(drawn))
            covered[key] += [start + node for node in nodes]
            keys.append(key)
        counts.update(dict.fromkeys(keys, 1))
        start += graph.num_nodes
    return Places.of({first[key]: covered[key] for key, count in counts.most_common(MOST) if count >= FEWEST}, start)


def _neighbourhoods(graph: Graph, network: igraph.Graph) -> Iterator[_Match]:
    """Each covers its centre alone, since a node's contribution already speaks of its surroundings."""
    labels, degrees = graph.labels or ("",) * graph.num_nodes, graph.degrees
    links = np.rint(np.array(network.transitivity_local_undirected(mode="zero")) * degrees * (degrees - 1) / 2)
    arrows = _arrows(graph)
    for node, (around, among) in enumerate(zip(network.get_adjlist(), links.astype(int).tolist(), strict=True)):
        centre = f"Node “{labels[node]}”" if labels[node] else "Node"
        if labels[node]:
            yield centre, centre, [node], [node]
        if len(around) > NEIGHBOURS:
            low = 2 ** (len(around).bit_length() - 1)
            density = 2 * among / (len(around) * (len(around) - 1))
            knit = "all" if density == 1 else "mostly" if density > 0.5 else "partly" if density > 0.1 else "hardly"
            name = f"{centre} with {low} to {2 * low - 1} neighbours, {knit} linked"
        else:
            kinds = Counter(f"{labels[other]} {arrows.get((node, other), '')}".strip() for other in around)
            listed = ", ".join(f"{count} × {kind or 'unlabelled'}" for kind, count in sorted(kinds.items()))
            name = f"{centre} with {len(around)} neighbour{'s' * (len(around) != 1)}" + f" ({listed})" * any(kinds)
            name += f", in {among} triangle{'s' * (among > 1)}" * (among > 0)
        yield name, name, [node], [node, *around[: 2 * NEIGHBOURS]]


def _arrows(graph: Graph) -> dict[tuple[int, int], str]:
    """In a directed graph, how the edge to a neighbour runs."""
    if graph.arcs is None:
        return {}
    words = {(True, False): "out", (False, True): "in", (True, True): "both ways"}
    pairs = list(zip(graph.edges.tolist(), graph.arcs.tolist(), strict=True))
    return {(a, b): words[x, y] for (a, b), (x, y) in pairs} | {(b, a): words[y, x] for (a, b), (x, y) in pairs}


def _blocks(graph: Graph, network: igraph.Graph) -> Iterator[_Match]:
    """The pieces that no single node's removal breaks, such as rings and cliques, up to isomorphism."""
    for nodes in network.biconnected_components():
        if len(nodes) in BLOCK_NODES:
            nodes = sorted(nodes)
            block, labels = network.induced_subgraph(nodes), [graph.labels[n] if graph.labels else "" for n in nodes]
            order = block.canonical_permutation(color=[sorted(set(labels)).index(label) for label in labels])
            block.vs["label"] = labels
            block = block.permute_vertices(order)
            size, edges = len(nodes), block.ecount()
            shape = "Ring" if edges == size else "Clique" if 2 * edges == size * (size - 1) else "Block"
            name = "Triangle" if size == 3 else f"{shape} of {size} nodes" + f" and {edges} edges" * (shape == "Block")
            listed = ", ".join(f"{count} × {label}" for label, count in sorted(Counter(labels).items()) if label)
            key = tuple(block.vs["label"]), tuple(sorted(block.get_edgelist()))
            yield key, name + f" ({listed})" * bool(listed), nodes, nodes
