"""The training graphs that weigh most in a prediction."""

import numpy as np
import pandas as pd

from capsmodel.training.trace import Precedents
from dashboard import layout
from dashboard.components.channels.choices import dot_colours
from dashboard.components.gallery import Tile, gallery
from dashboard.components.inspect.colouring import Arguing
from dashboard.queries import runs
from dashboard.queries.traces import Explained
from dashboard.text import literal

SHOWN = 9


def precedents(subject: Explained, found: Precedents, key: str) -> None:
    run, dataset, arguing = subject.run, runs.dataset(subject.run), Arguing(*subject.question)
    parts = arguing.of(found.parts)
    order = np.argsort(-np.abs(parts), kind="stable")
    indices, parts, similarities = found.graphs[order], parts[order], found.similarities[order]
    truths, whole = run.target.truths(dataset.targets[indices], subject.column), arguing.whole(subject)
    tiles = [Tile(subject.graph, subject.graph.name, "This graph", names=dataset.node_names)]
    for place, colour in enumerate(dot_colours(run, subject.column, indices[:SHOWN])):
        graph = dataset.graphs[indices[place]]
        note = f"{truths[place] or 'not measured'} · {similarities[place]:.0%} alike · {parts[place]:+.2g}"
        tiles.append(Tile(graph, graph.name, note, colour, names=dataset.node_names))

    def table() -> pd.DataFrame:
        names = [dataset.graphs[index].name for index in indices]
        return pd.DataFrame({"graph": names, "measured": truths, "similarity": similarities, f"part of {whole}": parts})

    def inspect(place: int) -> None:
        if place:  # the first is the graph itself
            layout.go("inspect", graph=indices[place - 1])

    gallery(
        tiles,
        key=f"{key}-precedents",
        title=subject.titled("The training graphs that weigh most"),
        caption=f"The kernel model compares this graph with {len(indices):,} training graphs. These move "
        f"{literal(whole)} most. Under each are its measurement, the share of substructures in common, "
        f"and what it adds. The others add {parts[SHOWN:].sum():+.2g} together. Click one to inspect it.",
        on_click=inspect,
        width=195,
        table=table,
    )
