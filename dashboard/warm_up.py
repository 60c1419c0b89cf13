"""What the first visit to Inspect or Channels would wait for is loaded as soon as the server starts."""

import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st

from capsmodel import store
from capsmodel.errors import CapsError
from capsmodel.store.runs import Run

_MODULES = ("dashboard.components.inspect", "dashboard.components.channels.atlas", "pyvis.network")
_LOADING = threading.Lock()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    _LOADING.acquire()
    threading.Thread(target=_load, daemon=True).start()
    yield


def wait() -> None:
    """scikit-learn and Plotly look into other libraries in `sys.modules`, and fail on one that is half imported."""
    if _LOADING.locked():
        with st.spinner("Loading the latest model…"), _LOADING:
            pass


def _load() -> None:
    try:
        with suppress(CapsError, OSError):  # the page that needs it will say what is wrong
            if run := next((run for run in store.list_runs() if run.has_capsules and run.finished_folds()), None):
                _rehearse(run)
    finally:
        _LOADING.release()


def _rehearse(run: Run) -> None:
    from capsmodel.explain.tsne import tsne

    for module in _MODULES:
        importlib.import_module(module)
    fold = run.finished_folds()[0]
    store.cached_model(run, fold).trace(run.dataset().graphs[0])
    tsne(run.result(fold).scores[:10])
