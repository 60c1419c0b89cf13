"""The PatchyCapsules paper's comparison: the input tensor, the CNN's inner layer and the primary capsules."""

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.execution import control, status
from capsmodel.explain import maps
from capsmodel.explain.channels import class_distances, held_out
from capsmodel.plots.charts.maps import cells
from capsmodel.store.runs import Run
from dashboard.components.chart import chart
from dashboard.components.maps import PERPLEXITY, await_tsne, by_class, maps_now, points_table
from dashboard.queries import channels, runs

COMPARATOR = "patchy-cnn"
_SAME_INPUT = ("ordering", "patch_size", "coverage")


def representations(run: Run, fold: int) -> None:
    same = {name: run.settings[name] for name in _SAME_INPUT if name in run.settings}
    twins = [
        other
        for other in runs.all_runs()
        if other.method == COMPARATOR
        and other.fold_keys[fold : fold + 1] == run.fold_keys[fold : fold + 1]
        and same.items() <= other.settings.items()
    ]
    twin = next((other for other in twins if fold in other.finished_folds()), None)
    first, *rest = (channel for channel in channels.channels(run, fold).values() if channel.role == "view")
    views = [first, *(channels.channels(twin, fold).values() if twin else ()), *rest]

    targets, judged = runs.dataset(run).targets, held_out(run.folds[fold])
    graphs = maps.sample(np.arange(len(targets)))
    drawn, colouring = maps_now({view.name: view.vectors[graphs] for view in views}, PERPLEXITY), by_class(run, graphs)
    chart(
        cells({name: each.points for name, each in drawn.items()}, colouring, columns=3, height=330),
        lambda: points_table(drawn, graphs, colouring),
        key="representations",
        caption="The same graphs before and after learning. Below, mean squared distances among held-out graphs; "
        "only their ratio compares across layers, and higher is better.",
    )
    distances = {view.name: class_distances(view.vectors[judged], targets[judged]) for view in views}
    table = pd.DataFrame(
        [(name, each.within, each.between, each.between / (each.within or np.nan)) for name, each in distances.items()],
        columns=["Representation", "Within a class", "Between classes", "Between ÷ within"],
    )
    st.dataframe(table, hide_index=True)
    await_tsne(list(drawn.values()), PERPLEXITY)
    if twin:
        return
    if training := next((other for other in twins if status.state(other).active), None):
        _await_fold(training, fold)
    elif st.button("Add Patchy CNN's inner layer", help="Trains Patchy CNN on the same folds and patches."):
        control.beside(run, COMPARATOR, preset=run.preset, overrides=same)
        st.rerun()


@st.fragment(run_every=2)
def _await_fold(twin: Run, fold: int) -> None:
    state = status.state(twin)
    if fold in twin.finished_folds() or not state.active:
        st.rerun()
    st.progress(state.progress, "Patchy CNN is training. Its map appears here when this fold is done.")
