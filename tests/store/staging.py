"""Finished runs with scores of a test's choosing, written without a worker."""

import numpy as np

from capsmodel.execution import control
from capsmodel.store import results, writing
from capsmodel.training.method import Fit, Job, Weights


def stage(dataset, method, wrong=(), finished=None, scores=None, **choices):
    """A run that gives `scores`; or else the truth for every graph but those in `wrong`, where it is off by one."""
    run, splits = control.draft(dataset, method, **choices)
    if scores is None:
        truth, off = np.nan_to_num(run.target.measured(dataset.targets)), np.isin(np.arange(len(dataset)), wrong)
        mistaken = (
            np.roll(truth, 1, axis=1) if run.target.exclusive else truth + 1 if run.target.continuous else 1 - truth
        )
        scores = np.where(off[:, None], mistaken, truth)
    with writing.creating(run, dataset, splits):
        writing.publish(run)
    fit = Fit(scores, tried=3, weights=Weights({}, {}))
    for number, fold in enumerate(run.folds[:finished]):
        job = Job(dataset, {}, fold, None, 0, target=run.target)
        writing.finish_fold(run, number, results.fold_files(job, fit, 2.0, 5.0))
    return run
