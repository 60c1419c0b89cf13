"""The PatchyCapsules paper's comparison: the input tensor, the CNN's inner layer and the primary capsules."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.execution import control, status
from capsmodel.explain import maps
from capsmodel.explain.channels import class_distances, held_out
from capsmodel.explain.maps import Channel
from capsmodel.plots.charts.maps import cells
from capsmodel.plots.targets import by_target
from capsmodel.store.runs import Run
from dashboard import actions
from dashboard.components.chart import chart
from dashboard.components.graph_picker import truths
from dashboard.components.maps import USUAL_PERPLEXITY, await_tsne, maps_now, points_table
from dashboard.export import titled
from dashboard.queries import channels, runs

COMPARATOR = "patchy-cnn"
_SAME_INPUT = ("ordering", "patch_size", "coverage")


def representations(run: Run, fold: int, column: int) -> None:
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

    graphs = maps.sample(np.arange(run.graphs))
    drawn = maps_now({view.name: view.vectors[graphs] for view in views}, USUAL_PERPLEXITY)
    colouring = by_target(run.target, runs.dataset(run).targets[graphs], column)
    chart(
        cells({name: each.points for name, each in drawn.items()}, colouring, columns=3, height=330, whole_titles=True),
        points_table(run, drawn, graphs, colouring),
        key="representations",
        title=titled("Representations", run, fold),
        caption="The same graphs before and after learning.",
    )
    if not run.target.continuous:
        _distances(views, truths(run, column), held_out(run.folds[fold]))
    await_tsne(list(drawn.values()), USUAL_PERPLEXITY)
    if twin:
        return
    if training := next((other for other in twins if status.state(other).active), None):
        _await_fold(training, fold)
    else:
        add = partial(control.beside, run, COMPARATOR, preset=run.preset, overrides=same)
        about = "Trains Patchy CNN on the same folds and patches."
        actions.button("Add Patchy CNN's inner layer", add, on=run.id, help=about)


def _distances(views: Sequence[Channel], classes: Array, graphs: Array) -> None:
    if not len(graphs := graphs[classes[graphs] != ""]):
        return
    distances = {view.name: class_distances(view.vectors[graphs], classes[graphs]) for view in views}
    table = pd.DataFrame(
        [(name, each.within, each.between, each.between / (each.within or np.nan)) for name, each in distances.items()],
        columns=["Representation", "Within a class", "Between classes", "Between ÷ within"],
    )
    st.dataframe(table, hide_index=True)
    st.caption(
        "Mean squared distances among held-out graphs. Only their ratio compares across layers, and higher is better."
    )


@st.fragment(run_every=2)
def _await_fold(twin: Run, fold: int) -> None:
    if not twin.exists or fold in twin.finished_folds() or not (state := status.state(twin)).active:
        st.rerun()
    st.progress(state.progress, "Patchy CNN is training. Its map appears here when this fold is done.")
