"""What one dimension of a class capsule encodes, read through the decoder."""

import numpy as np
import streamlit as st

from capsmodel.explain import channels as analysis
from capsmodel.plots.charts.channels import sweep_lines
from capsmodel.store.runs import Run
from dashboard import layout, selection
from dashboard.components.chart import chart
from dashboard.components.graph_picker import graph_titles
from dashboard.queries import runs
from dashboard.text import literal

LINES = 6
REACH = 0.5


def decoder(run: Run, fold: int) -> None:
    capsules = next(layer.values for layer in runs.layers(run, fold) if layer.role == "class")
    selected, offered = selection.among("graph", range(len(capsules))), run.folds[fold].test[:1000].tolist()
    with st.container(horizontal=True):
        titles = graph_titles(run, fold, offered if selected is None else [*offered, selected])
        graph = selection.picker("graph", "Start from this graph", titles, width=320)
        dimension = st.selectbox("Dimension", range(capsules.shape[-1]), format_func=lambda d: str(d + 1), width=120)
    model, target = runs.model(run, fold), int(runs.dataset(run).targets[graph])
    capsule = capsules[graph, target]
    if (own := model.reconstruct(capsule, target)) is None:
        layout.empty_state("This model has no decoder", "Train one with reconstruction on.", "train", "Train")
    decoded = analysis.sweep(model, capsule, target, dimension, capsule[dimension] + np.linspace(-REACH, REACH, 21))
    moving = (decoded - own.values).iloc[:, np.argsort(-np.ptp(decoded.to_numpy(), axis=0), kind="stable")[:LINES]]
    caption = (
        f"One number of the {literal(run.class_names[target])} capsule is moved while the others stay. "
        f"{literal(own.about)} The {moving.shape[1]} entries that change most are drawn."
    )
    chart(
        sweep_lines(moving, float(capsule[dimension])), decoded.reset_index(names="value"), key="sweep", caption=caption
    )
