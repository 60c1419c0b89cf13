"""Where the nodes go. Neighbouring nodes end up 1 apart in a molecule, and a little more in other graphs."""

import re
from collections.abc import Sequence
from dataclasses import replace

import igraph
import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.molecules import to_molecule
from capsmodel.plots.drawing.molecules import has_molecule_shape

_MOST_ROUTES, _MOST_RINGS = 64, 300  # see `_depiction`


def positions(graph: Graph) -> Array:
    """(N, 2), the same for the same graph."""
    if has_molecule_shape(graph) and (depicted := _depiction(graph)) is not None:
        return depicted
    _, component = connected_components(graph.adjacency(), directed=False)
    members = sorted((np.flatnonzero(component == c) for c in range(component.max() + 1)), key=len, reverse=True)
    placed = np.empty((graph.num_nodes, 2))
    placed[np.concatenate(members)] = _shelved([_connected(graph, nodes) for nodes in members])
    return placed


def on_a_circle(names: Sequence[str]) -> Array:
    """(N, 2): clockwise from the top in the order of the names, so a name has one place whatever the edges are."""
    order = sorted(range(len(names)), key=lambda node: _natural(names[node]))
    angles = 2 * np.pi * np.argsort(order) / len(names)
    return max(2.5, 0.95 * len(names) / (2 * np.pi)) * np.column_stack([np.sin(angles), -np.cos(angles)])


def central_part(graph: Graph, size: int, importance: Array | None) -> Array:
    """`size` nodes, in order: the most important ones (or else the best connected one) and those nearest to them."""
    seeds = [graph.degrees.argmax()] if importance is None else np.argsort(-importance)[: 3 + size // 200]
    hops = dijkstra(graph.adjacency(), indices=seeds, unweighted=True, min_only=True)
    return np.sort(np.lexsort((-graph.degrees if importance is None else -importance, hops))[:size])


def _natural(name: str) -> list[tuple[int, str]]:
    """A key that puts "region 2" before "region 10"."""
    return [(len(part) if place % 2 else 0, part) for place, part in enumerate(re.split(r"([0-9]+)", name))]


def _depiction(graph: Graph) -> Array | None:
    """RDKit's layout, where it is quick.

    RDKit lists every ring that is no sum of shorter ones, and cannot be interrupted. A macrocycle through k small rings
    has 2^k of those. Each is made of two shortest paths, so listing them is safe where such paths are few.
    """
    if _most_routes(graph) > _MOST_ROUTES:
        return None
    molecule = to_molecule(replace(graph, labels=("C",) * graph.num_nodes))
    if len(Chem.GetSymmSSSR(molecule)) > _MOST_RINGS:
        return None
    Chem.SetHybridization(molecule)  # keeps triple bonds straight
    rdDepictor.Compute2DCoords(molecule)
    return molecule.GetConformer().GetPositions()[:, :2] / 1.5


def _most_routes(graph: Graph) -> float:
    """The greatest number of shortest paths between two nodes of one ring system."""
    bridges = igraph.Graph(graph.num_nodes, graph.edges.tolist()).bridges()
    in_rings = graph.with_edges(np.setdiff1d(np.arange(graph.num_edges), bridges)).adjacency()
    routes = frontier = np.eye(graph.num_nodes)
    while frontier.any():
        frontier = (in_rings @ frontier) * (routes == 0)
        routes = routes + frontier
    return float(routes.max())


def _connected(graph: Graph, nodes: Array) -> Array:
    if len(nodes) < 3:
        return np.array([[0.0, 0.0], [1.0, 0.0]])[: len(nodes)]
    part = graph.subgraph(nodes)
    network = igraph.Graph(part.num_nodes, part.edges.tolist())
    # Hop counts to a few nodes, projected on a plane, are an untangled start that needs few steps.
    pivots = np.linspace(0, len(nodes) - 1, min(len(nodes), 40), dtype=int)
    start = _principal(dijkstra(part.adjacency(), indices=pivots, unweighted=True).T)
    start = start / start.std() * len(nodes) ** 0.5 / 2 + np.random.default_rng(0).normal(0, 0.2, start.shape)
    if len(nodes) <= 400:
        layout = network.layout_kamada_kawai(seed=start.tolist())
    else:
        layout = igraph.Layout(start.tolist())
        for heat in np.linspace(3, 0.2, 15):  # in short calls, since igraph lets no other thread run meanwhile
            layout = network.layout_fruchterman_reingold(seed=layout.coords, niter=10, start_temp=heat)
    points = _principal(np.array(layout.coords))
    nearest = KDTree(points).query(points, k=2)[0][:, 1]
    return 1.3 * points / max(float(np.median(nearest)), 1e-3)


def _principal(points: Array) -> Array:
    """The two directions of most spread, the wider one across."""
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T


def _shelved(parts: list[Array]) -> Array:
    """The parts side by side, in rows that fill a landscape frame."""
    sizes = [np.ptp(part, axis=0) + 1.5 for part in parts]
    width = max(sizes[0][0], (2.2 * sum(size.prod() for size in sizes)) ** 0.5)
    x = y = row_height = 0.0
    moved = []
    for part, size in zip(parts, sizes, strict=True):
        if x + size[0] > width:
            x, y, row_height = 0.0, y + row_height, 0.0
        moved.append(part - part.min(axis=0) + (x, y))
        x, row_height = x + size[0], max(row_height, size[1])
    return np.concatenate(moved)
