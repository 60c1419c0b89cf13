"""Runs and datasets on disk. No other package knows where they are."""

from capsmodel.store.listing import folder_of, list_runs, open_run, read_run, survey, version
from capsmodel.store.manifest import FORMAT, MAX_FOLDS
from capsmodel.store.naming import labels
from capsmodel.store.paths import cache, root, studies_folder
from capsmodel.store.runs import FINAL, MANIFEST, SPLITS, Run, cached_model

__all__ = [
    "FINAL",
    "FORMAT",
    "MANIFEST",
    "MAX_FOLDS",
    "SPLITS",
    "Run",
    "cache",
    "cached_model",
    "folder_of",
    "labels",
    "list_runs",
    "open_run",
    "read_run",
    "root",
    "studies_folder",
    "survey",
    "version",
]
