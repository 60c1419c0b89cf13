"""What takes a while to work out about a dataset."""

from collections import Counter
from itertools import chain
from typing import Any

import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data import duplicates, schemes, storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold
from capsmodel.store.runs import Run
from dashboard.queries.runs import BY_RUN

_KEYS: dict[Any, Any] = {**BY_RUN, Dataset: storage.digest}


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs=_KEYS)
def label_counts(dataset: Dataset) -> Counter[str]:
    return Counter(filter(None, chain.from_iterable(graph.labels or () for graph in dataset.graphs)))


@st.cache_resource(max_entries=8, show_spinner="Looking for equal graphs…", hash_funcs=_KEYS)
def duplicate_groups(dataset: Dataset) -> list[list[int]]:
    return duplicates.duplicates(dataset.graphs)


@st.cache_resource(max_entries=8, show_spinner="Comparing the molecules…", hash_funcs=_KEYS)
def similarity_by_scheme(dataset: Dataset, scheme: str) -> Array:
    return _held_out(dataset, schemes.folds_for(dataset, 0, scheme))


@st.cache_resource(max_entries=8, show_spinner="Comparing the molecules…", hash_funcs=_KEYS)
def similarity_in_run(run: Run) -> Array:
    return _held_out(run.dataset(), run.folds)


def _held_out(dataset: Dataset, folds: tuple[Fold, ...]) -> Array:
    from capsmodel.data import similarity  # imports RDKit

    return similarity.held_out(dataset.graphs, folds)
