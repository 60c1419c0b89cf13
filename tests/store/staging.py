"""Finished runs with scores of a test's choosing, written without a worker."""

import numpy as np

from capsmodel.execution import control
from capsmodel.store import results, writing
from capsmodel.studies import planning, records
from capsmodel.training.method import Fit, Job, Weights
from tests.support import toy_dataset


def stage(dataset, method, wrong=(), finished=None, scores=None, **choices):
    """A run that gives `scores`, or `scores(fold)`; or else the truth, but off by one for the graphs in `wrong`."""
    run, splits = control.draft(dataset, method, **choices)
    if scores is None:
        truth, off = np.nan_to_num(run.target.measured(dataset.targets)), np.isin(np.arange(len(dataset)), wrong)
        mistaken = (
            np.roll(truth, 1, axis=1) if run.target.exclusive else truth + 1 if run.target.continuous else 1 - truth
        )
        scores = np.where(off[:, None], mistaken, truth)
    with writing.creating(run, dataset, splits):
        writing.publish(run)
    for number, fold in enumerate(run.folds[:finished]):
        fit = Fit(scores(number) if callable(scores) else scores, tried=3, weights=Weights({}, {}))
        job = Job(dataset, {}, fold, None, 0, target=run.target)
        writing.finish_fold(run, number, results.fold_files(job, fit, 2.0, 5.0))
    return run


def stage_study(kind, **request):
    """A finished study, whose last variant gets nearly every graph wrong."""
    plan = planning.plan(kind, toy_dataset(), **request)
    for variant in plan.variants:
        wrong = range(1, 60) if variant is plan.variants[-1] else ()
        stage(plan.dataset, variant.method, wrong, overrides=variant.overrides, **plan.choices)
    return records.start(plan)
