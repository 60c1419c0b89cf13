"""Random datasets, written in every format, are read back equal or refused, and never different."""

import networkx as nx
import numpy as np
import pytest

from capsmodel.data import readers
from capsmodel.errors import InputError
from tests.data.writers import WRITERS, packed

SEEDS = range(6)


def random_dataset(seed, keeps):
    """Small graphs, which are the easiest to mistake for something else."""
    random = np.random.default_rng(seed)
    directed, graphs = "direction" in keeps and seed % 2 == 1, []
    weights = [None, np.arange(1, 9), np.arange(-19, 20, 2) / 16][seed % 3 if "weights" in keeps else 0]
    smallest = 2 if seed % 4 == 3 else 5
    for index in range(random.integers(2, 7)):
        size = int(random.integers(smallest, 10))
        graph = nx.gnp_random_graph(size, random.choice([0.2, 0.5, 1]), int(random.integers(2**31)), directed)
        graph.add_edge(0, size - 1)
        graph.graph = {"class": index % 2}
        nx.set_node_attributes(graph, dict(enumerate([0, 1, *random.integers(3, size=size - 2).tolist()])), "type")
        if weights is not None:
            nx.set_edge_attributes(graph, {edge: random.choice(weights).item() for edge in graph.edges}, "weight")
        graphs.append(graph)
    return graphs, directed


def as_read(graph):
    result = nx.DiGraph()
    result.add_nodes_from((node, {"type": graph.labels and graph.labels[node]}) for node in range(graph.num_nodes))
    for index, pair in enumerate(graph.edges.tolist()):
        for way in (way for way in (0, 1) if graph.arcs is None or graph.arcs[index, way]):
            result.add_edge(*pair[:: 1 - 2 * way], weight=1 if graph.weights is None else graph.weights[index, way])
    return result


def as_written(graph, keeps, largest):
    result = nx.DiGraph()
    if "nodes" in keeps:
        result.add_nodes_from(range(largest if "padded" in keeps else len(graph)))
    result.add_weighted_edges_from(graph.to_directed().edges(data="weight", default=1))
    labels = {node: str(code) for node, code in graph.nodes("type")}
    nx.set_node_attributes(result, labels if "labels" in keeps else None, "type")
    return result


def read_back(kind, seed):
    """How many graphs were read, and how many written. Those that are read must be right."""
    writer = WRITERS[kind]
    graphs, directed = random_dataset(seed, writer.keeps)
    try:
        files = packed(writer.write(graphs), as_zip=seed % 5 > 1)
        reading = readers.read_files(files, readers.Options(directed=directed))
    except InputError:
        return 0, len(graphs)
    if kind.endswith("in folders"):
        graphs = graphs[::2] + graphs[1::2]
    largest = max(map(len, graphs))
    for record, graph in zip(reading.records, graphs, strict=True):
        if record.graph is not None:
            expected = as_written(graph, writer.keeps, largest)
            assert nx.is_isomorphic(as_read(record.graph), expected, dict.__eq__, dict.__eq__), (seed, record.place)
            said = {record.fields.get(name) for name in ("class", "folder", "label", "y")} - {None}
            assert said == {str(graph.graph["class"])}, (seed, record.place)
    return len(reading.graphs), len(graphs)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_dataset_comes_back_equal_or_is_refused(kind):
    read, written = np.sum([read_back(kind, seed) for seed in SEEDS], axis=0)
    assert read >= 0.7 * written
