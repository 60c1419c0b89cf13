"""A fold's capsule channels, and what is known of each."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel import store
from capsmodel.arrays import Array
from capsmodel.explain import channels as analysis
from capsmodel.explain import faithfulness, maps
from capsmodel.explain import selectivity as selection
from capsmodel.explain.faithfulness import Claim
from capsmodel.explain.maps import Atlas, Channel
from capsmodel.store.runs import Run
from capsmodel.training.trace import AttendingModel
from dashboard.queries import runs

DELETION_GRAPHS, SELECTIVITY_GRAPHS = 60, 400  # test graphs a run
ABLATION_GRAPHS = 1000


@st.cache_resource(show_spinner=False)
def atlas() -> Atlas:
    return Atlas(store.cache("maps"))


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs=runs.BY_RUN)
def channels(run: Run, fold: int) -> dict[str, Channel]:
    return maps.channels_of(runs.layers(run, fold))


@st.cache_resource(max_entries=3, show_spinner="Measuring the graphs…", hash_funcs=runs.BY_RUN)
def statistics(run: Run) -> pd.DataFrame:
    return analysis.graph_statistics(runs.dataset(run))


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs=runs.BY_RUN)
def flags(run: Run, fold: int) -> dict[str, str]:
    return analysis.flags([channel for channel in channels(run, fold).values() if channel.role == "voting"])


@st.cache_resource(max_entries=256, show_spinner="Scoring held-out graphs…", hash_funcs=runs.BY_RUN)
def score_without(run: Run, fold: int, column: int, silenced: tuple[int, ...]) -> float:
    """The run's metric on held-out graphs: over all classes, or for one label or number."""
    dataset, chosen = runs.dataset(run), maps.sample(analysis.held_out(run.folds[fold]), ABLATION_GRAPHS)
    scores = runs.model(run, fold).capsules([dataset.graphs[index] for index in chosen], silenced).lengths
    if run.target.exclusive:
        return run.target.metric.measure(scores, dataset.targets[chosen])
    return run.target.metric.measure(scores[:, [column]], dataset.targets[chosen][:, [column]])


def claim(run: Run, fold: int, column: int, scores: Array) -> Claim:
    return Claim.of(run.target, scores, column, run.target.floor(runs.dataset(run).targets[run.parts(fold).train]))


@st.cache_resource(max_entries=40, show_spinner="Withholding attention…", hash_funcs=runs.BY_RUN)
def selectivity(run: Run, fold: int, column: int) -> Array:
    """(graphs, 2): this fold's part of the run's spreads and standing verdicts. Empty for a model without attention."""
    if not isinstance(model := runs.model(run, fold), AttendingModel):
        return np.empty((0, 2))
    chosen = maps.sample(run.folds[fold].test, max(1, SELECTIVITY_GRAPHS // run.fold_count))
    graphs = [runs.dataset(run).graphs[index] for index in chosen]
    return np.column_stack(selection.selectivity(model, graphs, partial(claim, run, fold, column)))


@st.cache_resource(max_entries=40, show_spinner="Deleting nodes from test graphs…", hash_funcs=runs.BY_RUN)
def deletion_curves(run: Run, fold: int, column: int) -> pd.DataFrame:
    """This fold's part of the run's curves."""
    chosen = maps.sample(run.folds[fold].test, max(1, DELETION_GRAPHS // run.fold_count))
    graphs = [runs.dataset(run).graphs[index] for index in chosen]
    curves = faithfulness.deletion_curves(runs.model(run, fold), graphs, partial(claim, run, fold, column))
    return curves.assign(
        graph=chosen[curves["graph"]], name=[graphs[row].name for row in curves["graph"]], fold=fold + 1
    )
