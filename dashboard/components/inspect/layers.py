"""Every channel of the node measure, side by side on one scale."""

import pandas as pd

from capsmodel.plots.drawing.figure import MAX_TILE_NODES, lay_out
from capsmodel.plots.drawing.shading import on_one_scale
from dashboard.components.gallery import Tile, gallery
from dashboard.components.inspect.colouring import is_flat, weights_caption, weights_shading
from dashboard.queries import runs
from dashboard.queries.traces import Explained, importance


def layers(subject: Explained, key: str) -> None:
    graph, measure = subject.graph, subject.trace.measure
    figure = lay_out(graph, importance(subject.trace), MAX_TILE_NODES, runs.dataset(subject.run).node_names)
    flat = is_flat(measure.values)
    shadings = on_one_scale([weights_shading(measure.name, shares, flat) for shares in measure.values.T])
    tiles = [
        Tile(
            figure,
            name,
            "Flat" if is_flat(shares) else f"Peak {shading.describe(shading.values.max())}",
            shading=shading,
        )
        for name, shares, shading in zip(measure.channels, measure.values.T, shadings, strict=True)
    ]

    def table() -> pd.DataFrame:
        columns = {f"{name} (× uniform)": each.values for name, each in zip(measure.channels, shadings, strict=True)}
        return pd.DataFrame({"graph": graph.name, "node": graph.node_ids} | columns)

    gallery(
        tiles,
        key=f"{key}-channels",
        title=subject.titled(f"{measure.name} in every channel"),
        width=240 if len(tiles) > 8 else 290,
        table=table,
        caption=weights_caption(subject, measure.values),
    )
