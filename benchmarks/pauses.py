"""For how long work that one page asks for keeps the server's other threads, and so all other pages, from running."""

import threading
import time
from collections.abc import Callable
from functools import partial

import igraph

from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.plots.drawing.figure import lay_out
from capsmodel.plots.drawing.scene import scene
from capsmodel.store import catalogue
from capsmodel.training.ordering import rank_nodes


def pause(work: Callable[[], object]) -> tuple[float, float]:
    """The CPU seconds that `work` takes, and the most that it takes between two turns of another thread."""
    start = last = time.process_time()
    longest, thread = 0.0, threading.Thread(target=work)
    thread.start()
    while last == start or thread.is_alive():
        time.sleep(0.001)
        now = time.process_time()
        longest, last = max(longest, now - last), now
    return last - start, longest


def draw(graph: Graph) -> None:
    scene(lay_out(graph))


def draw_macrocycle(rings: int) -> None:
    draw(from_smiles("c1cc9ccc1" + "-c1ccc(cc1)" * (rings - 2) + "-c1ccc-9cc1"))


def squares(count: int) -> Graph:
    """A ring of squares that meet at their corners."""
    sides = [(end % (3 * count), 3 * k + side) for k in range(count) for side in (1, 2) for end in (3 * k, 3 * k + 3)]
    return Graph.from_pairs(3 * count, sides)


def main() -> None:
    protein = max(catalogue.load("DD").graphs, key=lambda graph: graph.num_nodes)
    grid = Graph.from_pairs(140**2, igraph.Graph.Lattice([140, 140], circular=False).get_edgelist())
    draw_macrocycle(3)  # loads the libraries
    rank_nodes(squares(3), "betweenness")
    rank = partial(rank_nodes, ordering="betweenness")
    works: dict[str, Callable[[], object]] = {
        "Read and draw a macrocycle of twelve benzene rings": partial(draw_macrocycle, 12),
        "Draw a ring of twelve squares": partial(draw, squares(12)),
        f"Draw DD's largest graph ({protein.num_nodes:,} nodes)": partial(draw, protein),
        "Order its nodes for a patch model": partial(rank, protein),
        "igraph's betweenness alone, on the same graph": igraph.Graph(protein.num_nodes, protein.edges).betweenness,
        f"Order the nodes of a grid of {grid.num_nodes:,}, near the limit": partial(rank, grid),
    }
    print("| Work | Time (s) | Longest pause (s) |\n|---|--:|--:|")
    for name, work in works.items():
        print(f"| {name} | {' | '.join(f'{seconds:.2f}' for seconds in pause(work))} |", flush=True)


if __name__ == "__main__":
    main()
