"""A fold's capsule channels, and what is known of each."""

import pandas as pd
import streamlit as st

from capsmodel.explain import channels as analysis
from capsmodel.explain import faithfulness, maps
from capsmodel.explain.maps import Atlas, Channel
from capsmodel.store.runs import Run
from dashboard.queries import runs

DELETION_GRAPHS = 60  # test graphs a run
ABLATION_GRAPHS = 1000


@st.cache_resource(show_spinner=False)
def atlas() -> Atlas:
    return Atlas()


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
def accuracy_without(run: Run, fold: int, silenced: tuple[int, ...]) -> float:
    graphs = maps.sample(analysis.held_out(run.folds[fold]), ABLATION_GRAPHS)
    return analysis.accuracy_without(runs.model(run, fold), runs.dataset(run), graphs, silenced)


@st.cache_resource(max_entries=40, show_spinner="Deleting nodes from test graphs…", hash_funcs=runs.BY_RUN)
def deletion_curves(run: Run, fold: int) -> pd.DataFrame:
    """This fold's part of the run's curves."""
    chosen = maps.sample(run.folds[fold].test, max(1, DELETION_GRAPHS // run.fold_count))
    graphs = runs.dataset(run).graphs
    curves = faithfulness.deletion_curves(runs.model(run, fold), [graphs[index] for index in chosen])
    return curves.assign(graph=chosen[curves["graph"]], fold=fold + 1)
