"""What one dimension of a class capsule encodes, read through the decoder."""

import numpy as np
import streamlit as st

from capsmodel.explain import channels as analysis
from capsmodel.plots.charts.channels import sweep_lines
from capsmodel.store.runs import Run
from dashboard import layout, view
from dashboard.components.chart import chart
from dashboard.components.graph_picker import graph_titles
from dashboard.components.run_picker import GRAPH, RUN
from dashboard.export import titled
from dashboard.queries import runs
from dashboard.text import literal

LINES = 6
REACH = 0.5
DIMENSION = view.Choice("dimension", default=1, within=RUN)


def decoder(run: Run, fold: int, column: int) -> None:
    capsules = next(layer.values for layer in runs.layers(run, fold) if layer.role == "class")
    recent = [index for index in range(len(capsules)) if str(index) == GRAPH.recent]
    with st.container(horizontal=True):
        titles = graph_titles(run, fold, column, dict.fromkeys([*run.folds[fold].test[:1000].tolist(), *recent]))
        graph = GRAPH.selectbox("Start from this graph", titles, width=320)
        dimension = DIMENSION.selectbox("Dimension", range(1, capsules.shape[-1] + 1), width=120) - 1
    model, target = runs.model(run, fold), int(runs.dataset(run).targets[graph])
    capsule = capsules[graph, target]
    if (own := model.reconstruct(capsule, target)) is None:
        layout.empty_state("This model has no decoder", "Train one with reconstruction on.", "train", "Train")
    decoded = analysis.sweep(model, capsule, target, dimension, capsule[dimension] + np.linspace(-REACH, REACH, 21))
    moving = (decoded - own.values).iloc[:, np.argsort(-np.ptp(decoded.to_numpy(), axis=0), kind="stable")[:LINES]]
    caption = (
        f"One number of the {literal(run.target.names[target])} capsule is moved while the others stay. "
        f"{literal(own.about)} The {moving.shape[1]} entries that change most are drawn."
    )
    chart(
        sweep_lines(moving, float(capsule[dimension])),
        (decoded - own.values).add_prefix("change in ").reset_index(names="value"),
        key="sweep",
        title=titled(f"Decoder, dimension {dimension + 1}", run, fold, graph=runs.dataset(run).graphs[graph]),
        caption=caption,
    )
