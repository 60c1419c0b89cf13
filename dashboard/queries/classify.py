"""What a run makes of a user's graphs."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from capsmodel.analysis import predict, ranking
from capsmodel.arrays import Array
from capsmodel.data.readers import Options, Reading
from capsmodel.estimators.prediction import Prediction
from capsmodel.store.runs import Run
from dashboard.queries.runs import BY_RUN


@dataclass(frozen=True, eq=False)
class Batch:
    """Graphs to judge. `key` stands for them in caches."""

    key: Hashable
    reading: Reading


# An answer is renewed when one more fold, or the final model, finishes.
_KEYS: dict[Any, Any] = {Run: lambda run: (BY_RUN[Run](run), run.stored_models()), Batch: lambda batch: hash(batch.key)}


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs=BY_RUN)
def options_for(run: Run) -> Options:
    return predict.options_for(run)


@st.cache_resource(max_entries=4, show_spinner="Asking the model…", show_time=True, hash_funcs=_KEYS)
def predictions(run: Run, batch: Batch) -> list[Prediction]:
    return predict.predict(run, batch.reading.graphs)


@st.cache_resource(max_entries=4, show_spinner="Ranking…", show_time=True, hash_funcs=_KEYS)
def ranked(run: Run, batch: Batch, column: int) -> ranking.Ranking:
    return ranking.rank(run, batch.reading, predictions(run, batch), column)


@st.cache_resource(max_entries=4, show_spinner="Explaining…", hash_funcs=_KEYS)
def contributions(run: Run, batch: Batch, column: int, count: int) -> list[Array]:
    """Those of the nodes of the `count` best graphs, averaged over the models that judge."""
    best = (predictions(run, batch)[k].graph for k in ranked(run, batch, column).order[:count])
    return [ranking.mean_contributions(run, graph, column) for graph in best]
