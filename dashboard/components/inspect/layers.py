"""Every channel of the node measure, side by side on one scale."""

import pandas as pd

from capsmodel.plots.drawing.scene import lay_out
from capsmodel.plots.drawing.shading import on_one_scale, relative
from dashboard.components.gallery import MAX_TILE_NODES, Tile, gallery
from dashboard.components.inspect.colouring import Looking
from dashboard.queries.traces import Explained, importance


def layers(subject: Explained, key: str) -> None:
    graph, measure = subject.graph, subject.trace.measure
    figure = lay_out(graph, importance(subject.trace), MAX_TILE_NODES)
    shadings = on_one_scale([relative(measure.name, shares) for shares in measure.values.T])
    tiles = [
        Tile(figure, name, f"Peak {shading.describe(shading.values.max())}", shading=shading)
        for name, shading in zip(measure.channels, shadings, strict=True)
    ]

    def table() -> pd.DataFrame:
        return pd.DataFrame({"node": graph.node_ids} | dict(zip(measure.channels, measure.values.T, strict=True)))

    gallery(
        tiles,
        key=f"{key}-channels",
        width=240 if len(tiles) > 8 else 290,
        table=table,
        caption=Looking().caption(subject),
    )
