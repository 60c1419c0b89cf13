"""Users' files: what is read from them, and what a run makes of that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from capsmodel.analysis import predict, ranking
from capsmodel.arrays import Array
from capsmodel.data import readers
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Options, Reading
from capsmodel.errors import InputError
from capsmodel.store.runs import Run
from dashboard.queries.runs import BY_RUN


@dataclass(frozen=True)
class Source:
    """Files by name. `key` stands for their content, which would be slow to hash at every click."""

    files: Mapping[str, bytes]
    key: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Request:
    """A source with the options that settle how it is read."""

    source: Source
    options: Options


_KEYS: dict[Any, Any] = {**BY_RUN, Request: lambda request: (request.source.key, hash(request.options))}


@st.cache_resource(max_entries=6, show_spinner="Reading the file…", hash_funcs=_KEYS)
def _attempt(request: Request) -> Reading | InputError:
    try:
        return readers.read_files(request.source.files, request.options)
    except InputError as error:  # kept too: a large file may end in a question
        return error


def reading(request: Request) -> Reading:
    if isinstance(result := _attempt(request), InputError):
        raise result.with_traceback(None)
    return result


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs=_KEYS)
def options_for(run: Run) -> Options:
    return predict.options_for(run)


# These take the finished `folds`, so that the answer is renewed when one more finishes.


@st.cache_resource(max_entries=4, show_spinner="Asking every fold…", hash_funcs=_KEYS)
def predictions(run: Run, folds: tuple[int, ...], request: Request) -> list[predict.Prediction]:
    return predict.predict(run, reading(request).graphs)


@st.cache_resource(max_entries=4, show_spinner="Ranking…", hash_funcs=_KEYS)
def ranked(run: Run, folds: tuple[int, ...], request: Request, target: int) -> ranking.Ranking:
    return ranking.rank(run, reading(request), predictions(run, folds, request), target)


@st.cache_resource(max_entries=4, show_spinner="Explaining with every fold…", hash_funcs=_KEYS)
def top(run: Run, folds: tuple[int, ...], request: Request, target: int, count: int) -> list[tuple[Graph, Array]]:
    """The best graphs, each with its nodes' contributions averaged over the folds."""
    graphs = (predictions(run, folds, request)[k].graph for k in ranked(run, folds, request, target).order[:count])
    return [(graph, ranking.mean_contributions(run, graph, target)) for graph in graphs]
