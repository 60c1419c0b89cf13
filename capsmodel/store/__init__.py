"""Runs and datasets on disk. No other package knows where they are."""

from capsmodel.store.runs import (
    FORMAT,
    MANIFEST,
    MAX_FOLDS,
    SPLITS,
    Run,
    cached_model,
    exclusive,
    folder_of,
    list_runs,
    open_run,
    read_run,
    root,
    survey,
)

__all__ = [
    "FORMAT",
    "MANIFEST",
    "MAX_FOLDS",
    "SPLITS",
    "Run",
    "cached_model",
    "exclusive",
    "folder_of",
    "list_runs",
    "open_run",
    "read_run",
    "root",
    "survey",
]
