"""What takes a while to work out about a dataset."""

from collections import Counter
from itertools import chain
from typing import Any

import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data import duplicates, importing, schemes, storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.importing.sheet import Sheet
from capsmodel.data.splits import Fold
from capsmodel.store.runs import Run
from dashboard.queries import files
from dashboard.queries.runs import BY_RUN

_KEYS: dict[Any, Any] = {
    **BY_RUN,
    Dataset: storage.digest,
    files.Request: lambda asked: (asked.source.key, hash(asked.options)),
}


@st.cache_resource(max_entries=4, show_spinner=False, hash_funcs=_KEYS)
def sheet(request: files.Request) -> Sheet:
    return Sheet.of(files.reading(request))


@st.cache_resource(max_entries=2, show_spinner="Checking the dataset…", show_time=True, hash_funcs=_KEYS)
def imported(request: files.Request, choices: importing.Choices) -> importing.Imported:
    return importing.build(files.reading(request), "", choices)


@st.cache_resource(max_entries=8, show_spinner="Dividing the graphs…", show_time=True, hash_funcs=_KEYS)
def default_folds(dataset: Dataset) -> tuple[Fold, ...]:
    return schemes.folds_for(dataset, 0)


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
