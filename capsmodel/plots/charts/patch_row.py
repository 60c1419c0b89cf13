"""One patch as the model reads it: a slot per node, and a mark under that node's label."""

from collections.abc import Collection

import pandas as pd
import plotly.graph_objects as go

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.plots import palette
from capsmodel.plots.text import chart_text


def patch_row(graph: Graph, patch: Array, known_labels: Collection[str]) -> pd.DataFrame:
    """(k, kinds) of 0 and 1, over the labels; of many, only those that this graph has. Padding slots are all 0."""
    if graph.labels is None:
        kinds = [f"degree {degree}" for degree in graph.degrees]
    else:
        kinds = [label if label in known_labels else "unknown" for label in graph.labels]
    shown = {*kinds, *(known_labels if len(known_labels) <= 16 else ())}
    columns, ids = sorted(shown, key=lambda kind: (len(kind), kind)), graph.node_ids
    slots = [f"{slot}. " + ("padding" if node < 0 else f"node {ids[node]}") for slot, node in enumerate(patch, 1)]
    marks = [[int(node >= 0 and kinds[node] == kind) for kind in columns] for node in patch]
    return pd.DataFrame(marks, index=slots, columns=columns)


def patch_grid(row: pd.DataFrame) -> go.Figure:
    cells = go.Heatmap(
        z=row.to_numpy(),
        x=[chart_text(kind) for kind in row.columns],
        y=[chart_text(slot) for slot in row.index],
        colorscale=palette.sequential(),
        zmin=0,
        zmax=1,
        xgap=3,
        ygap=3,
        showscale=False,
        hovertemplate="%{y}, %{x}: %{z}<extra></extra>",
    )
    figure = go.Figure(cells).update_xaxes(
        type="category", side="top", fixedrange=True, constrain="domain", title="Label"
    )
    return figure.update_yaxes(
        autorange="reversed", fixedrange=True, showgrid=False, scaleanchor="x", constrain="domain"
    ).update_layout(height=420)
