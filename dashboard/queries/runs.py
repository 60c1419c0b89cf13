"""Runs and their finished folds. A finished fold never changes, so nothing here goes stale."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import streamlit as st

from capsmodel import store
from capsmodel.analysis import comparison
from capsmodel.arrays import Array
from capsmodel.data import schemes
from capsmodel.data.dataset import Dataset
from capsmodel.data.targets import Metric
from capsmodel.execution import status
from capsmodel.store.results import FoldResult
from capsmodel.store.runs import Run
from capsmodel.training.trace import CapsuleLayer, CapsuleModel

SPLITS = ("test", "validation", "train")
# The `hash_funcs` of any cached function of a run.
BY_RUN: dict[Any, Callable[[Any], Any]] = {Run: lambda run: (str(run.folder), run.created)}


def all_runs() -> list[Run]:
    """Newest first."""
    return _runs(store.version())


@st.cache_resource(max_entries=1, ttl=30, show_spinner=False, hash_funcs={tuple: hash})
def _runs(version: Hashable) -> list[Run]:
    return store.list_runs()


@st.cache_resource(max_entries=3, show_spinner="Loading the dataset…", hash_funcs=BY_RUN)
def dataset(run: Run) -> Dataset:
    return run.dataset()


@st.cache_resource(max_entries=256, show_spinner=False, hash_funcs=BY_RUN)
def result(run: Run, fold: int) -> FoldResult:
    return run.result(fold)


@st.cache_resource(max_entries=4, show_spinner=False, hash_funcs=BY_RUN)
def layers(run: Run, fold: int) -> tuple[CapsuleLayer, ...]:
    return run.layers(fold)


@st.cache_resource(max_entries=20, show_spinner="Loading the model…", hash_funcs=BY_RUN)
def model(run: Run, fold: int) -> CapsuleModel:
    return store.cached_model(run, fold)


def splits(run: Run, fold: int) -> Array:
    """(B,): "test", "validation" or "train" for each graph; "unused" if given folds leave it out."""
    names = np.full(run.graphs, "unused", dtype=object)
    for split in SPLITS:
        names[getattr(run.parts(fold), split)] = split
    return names


@st.cache_resource(max_entries=64, show_spinner=False, hash_funcs=BY_RUN)
def validation_floor(run: Run, fold: int) -> float:
    """The line that a fold's validation curve should cross."""
    split = run.folds[fold]
    return comparison.floor_on(run, split.train, split.validation, run.target.curve_metric)


@st.cache_resource(max_entries=64, show_spinner=False, hash_funcs=BY_RUN)
def doubts(run: Run) -> list[str]:
    return schemes.doubts(run.dataset(), run.splits)


def spread_over(run: Run) -> str:
    """What the standard deviation of `status.score` is over."""
    return "the seeds" if len(run.split_keys) == 1 else "the finished folds" + " and seeds" * (run.repeats > 1)


def figure(metric: Metric, mean: float, std: float | None = None) -> str:
    """Such as "81.5% ± 2.0" or "0.734"."""
    if math.isnan(mean):
        return "undefined"
    return status.figure_text(metric, mean) + ("" if std is None else f" ± {metric.text(std)}")
