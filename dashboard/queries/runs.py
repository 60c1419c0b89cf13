"""Runs and their finished folds. A finished fold never changes, so nothing here goes stale."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from capsmodel import store
from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.store.results import FoldResult
from capsmodel.store.runs import Run
from capsmodel.training.trace import CapsuleLayer, CapsuleModel

SPLITS = ("test", "validation", "train")
# The `hash_funcs` of any cached function of a run.
BY_RUN: dict[Any, Callable[[Any], Any]] = {Run: lambda run: (str(run.folder), run.created)}


def all_runs() -> list[Run]:
    """Newest first."""
    return _runs(frozenset(store.root().glob(f"*/{store.MANIFEST}")))


@st.cache_resource(max_entries=1, ttl=30, show_spinner=False, hash_funcs={frozenset: hash})
def _runs(manifests: frozenset[Path]) -> list[Run]:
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
    names = np.full(sum(run.class_counts), "unused", dtype=object)
    for split in SPLITS:
        names[getattr(run.folds[fold], split)] = split
    return names
