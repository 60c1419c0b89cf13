"""Finished runs with scores of a test's choosing, written without a worker."""

import json

import numpy as np

from capsmodel import store, workspace
from capsmodel.execution import control
from capsmodel.store import datasets, provenance, results
from capsmodel.training.method import Fit, Job


def stage(dataset, method, wrong=(), finished=None, **choices):
    """A run that predicts the true class of every graph but those in `wrong`."""
    run, folds = control.draft(dataset, method, **choices)
    classes = len(dataset.class_names)
    predicted = (dataset.targets + np.isin(np.arange(len(dataset)), wrong)) % classes
    datasets.keep(dataset)
    splits = {"folds": [provenance.fold_lists(fold) for fold in folds]}
    workspace.write_atomically(run.folder / store.SPLITS, json.dumps(splits).encode())
    for number, fold in enumerate(folds[:finished]):
        files = results.fold_files(Job(dataset, {}, fold, None, 0), Fit(np.eye(classes)[predicted], tried=3), 2.0, 5.0)
        for name, content in files.items():
            run.path(number, name).write_bytes(content)
    workspace.write_atomically(run.folder / store.MANIFEST, run.model_dump_json().encode())
    return run
