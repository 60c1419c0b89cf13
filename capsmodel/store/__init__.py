"""Runs and datasets on disk. No other package knows where they are."""

from capsmodel.store.listing import folder_of, list_runs, open_run, read_run, survey, version
from capsmodel.store.paths import cache, root, studies_folder
from capsmodel.store.runs import FORMAT, MANIFEST, MAX_FOLDS, SPLITS, Run, cached_model

__all__ = [
    "FORMAT",
    "MANIFEST",
    "MAX_FOLDS",
    "SPLITS",
    "Run",
    "cache",
    "cached_model",
    "folder_of",
    "list_runs",
    "open_run",
    "read_run",
    "root",
    "studies_folder",
    "survey",
    "version",
]
