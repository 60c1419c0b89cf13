"""Reading files: growth from 20,000 to 200,000 edges, and how soon what is too large is refused.

Files are read in a second process, whose memory is capped at 4 GB where the system can do that.
"""

import io
import json
import multiprocessing
import sys
import time
import tracemalloc
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, islice

import networkx as nx
import numpy as np
import scipy.io

from capsmodel import limits
from capsmodel.data import readers
from capsmodel.errors import InputError

SIZES = (20_000, 200_000)


def zipped(files: dict[str, Iterator[bytes]]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in files.items():
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(chunks)
    return buffer.getvalue()


def lines(generate: Callable[[nx.Graph], Iterator[str]]) -> Callable[[nx.Graph], bytes]:
    return lambda graph: "\n".join(generate(graph)).encode()


def matrix_market(graph: nx.Graph) -> bytes:
    scipy.io.mmwrite(buffer := io.BytesIO(), nx.to_scipy_sparse_array(graph))
    return buffer.getvalue()


def tu(graph: nx.Graph) -> bytes:
    edges = (f"{a + 1}, {b + 1}\n{b + 1}, {a + 1}\n".encode() for a, b in graph.edges)
    return zipped({"G_A.txt": edges, "G_graph_indicator.txt": iter([b"1\n" * len(graph)])})


def dot(graph: nx.Graph) -> bytes:
    return "".join(["graph {\n", *(f"{a} -- {b};\n" for a, b in graph.edges), "}"]).encode()


def dgcnn(graph: nx.Graph) -> bytes:
    rows = (" ".join(map(str, [node % 3, len(graph[node]), *graph[node]])) for node in graph)
    return "\n".join([f"1\n{len(graph)} 0", *rows]).encode()


def ogb(graph: nx.Graph) -> bytes:
    sizes = {"num-node-list.csv": len(graph), "num-edge-list.csv": graph.number_of_edges()}
    edges = (f"{a},{b}\n".encode() for a, b in graph.edges)
    return zipped({"edge.csv": edges, **{name: iter([b"%d" % size]) for name, size in sizes.items()}})


WRITERS = {
    "Edge list": lines(lambda graph: nx.generate_edgelist(graph, data=False)),
    "GraphML": lines(nx.generate_graphml),
    "GEXF": lines(nx.generate_gexf),
    "GML": lines(nx.generate_gml),
    "Pajek": lines(nx.generate_pajek),
    "Node-link JSON": lambda graph: json.dumps(nx.node_link_data(graph)).encode(),
    "Matrix Market": matrix_market,
    "TU zip": tu,
    "DOT": dot,
    "DGCNN text": dgcnn,
    "OGB zip": ogb,
    "edge_index JSON": lambda graph: json.dumps({"edge_index": np.array(graph.edges).T.tolist()}).encode(),
}


def too_many_edges(line: str, before: str = "", after: str = "") -> bytes:
    pairs = islice(combinations(range(1, 3200), 2), limits.EDGES + 1)
    return "".join([before, *(line % pair for pair in pairs), after]).encode()


def entity_bomb() -> bytes:
    entities = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(12))
    return f'<!DOCTYPE graphml [<!ENTITY e0 "ha">{entities}]><graphml>&e12;</graphml>'.encode()


EXCESSES: dict[str, Callable[[], bytes]] = {
    "An upload over 200 MB": lambda: b"1 2\n" * (limits.UPLOAD_BYTES // 4 + 1),
    "A zip that unpacks to over 2 GB": lambda: zipped({"a.txt": (b"\n" * 2**20 for _ in range(2049))}),
    "100,001 nodes, edge list": lambda: "".join(f"{k} {k + 1}\n" for k in range(limits.NODES)).encode(),
    "5,000,001 edges, edge list": lambda: too_many_edges("%d %d\n"),
    "5,000,001 edges, GraphML": lambda: too_many_edges('<edge source="%d" target="%d"/>', "<graphml><graph>"),
    "5,000,001 edges, JSON": lambda: too_many_edges("[%d,%d],", '{"edges":[', "[1,2]]}"),
    "1,000,001 molecules": lambda: b"CCO\n" * (limits.GRAPHS + 1),
    "An XML entity bomb": entity_bomb,
    "JSON nested a million deep": lambda: b"[" * 10**6,
}


def cap_memory() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))


def cost(content: bytes, edges: int) -> tuple[float, float]:
    """CPU seconds, and the peak of memory allocated in megabytes."""
    tracemalloc.start()
    assert readers.read(content).graphs[0].num_edges == edges
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    started = time.process_time()
    readers.read(content)
    return time.process_time() - started, peak


def refusal(content: bytes) -> tuple[float, str]:
    started = time.process_time()
    try:
        readers.read(content)
    except InputError as error:
        return time.process_time() - started, str(error)
    raise AssertionError("The file was read.")


def main() -> None:
    graphs = [nx.gnm_random_graph(edges // 4, edges, seed=0) for edges in SIZES]
    for graph in graphs:
        nx.set_node_attributes(graph, {node: "CNO"[node % 3] for node in graph}, "element")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), cap_memory) as pool:
        print("| Format | Seconds | Growth | Megabytes | Growth |\n|---|---|---|---|---|")
        for name, write in WRITERS.items():
            contents = [write(graph) for graph in graphs]
            pool.submit(readers.read, contents[0]).result()  # pays for the imports
            small, large = np.array(list(pool.map(cost, contents, SIZES)))
            (seconds, megabytes), (slower, larger) = large, large / small
            print(f"| {name} | {seconds:.2f} | {slower:.1f}× | {megabytes:.0f} | {larger:.1f}× |")
        print("\n| File | Seconds | Message |\n|---|---|---|")
        for name, make in EXCESSES.items():
            print("| {} | {:.1f} | {} |".format(name, *pool.submit(refusal, make()).result()), flush=True)


if __name__ == "__main__":
    main()
