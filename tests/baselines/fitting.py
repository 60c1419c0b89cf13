"""Fitting a baseline on a small dataset."""

from dataclasses import replace

import numpy as np

from capsmodel import registry
from capsmodel.baselines.specs import METHODS
from capsmodel.data.splits import Fold
from capsmodel.training.method import Job
from capsmodel.training.task import Task

EVERY = [method.name for method in METHODS]
NETWORKS = [method.name for method in METHODS if method.family == "network"]
KERNELS = [method.name for method in METHODS if method.family in ("kernel", "embedding")]
COUNTING = ["histogram", "fingerprint", "linear", *KERNELS]
_QUICK = {"trees": 20, "samples": 300}


def split(count):
    """Three fifths train, and the rest is halved."""
    return Fold(*np.split(np.arange(count), [3 * count // 5, 4 * count // 5]))


def job_for(name, dataset, fold=None, **overrides):
    method = registry.method(name)
    quick = {key: value for key, value in _QUICK.items() if key in method.settings.model_fields}
    settings = method.configure(dataset.statistics, overrides=quick | overrides)
    return Job(dataset, method.prepare(dataset, settings, Task()), fold or split(len(dataset)), settings, 0)


def fit(name, dataset, fold=None, metric=None, **overrides):
    job = job_for(name, dataset, fold, **overrides)
    return registry.method(name).fit(replace(job, target=dataset.target.scored_by(metric)))


def model_for(name, dataset, fold=None, **overrides):
    method, job = registry.method(name), job_for(name, dataset, fold, **overrides)
    return method.load(method.fit(job).weights, job.settings)


def score(scores, dataset, rows):
    return dataset.target.metric.measure(scores[rows], dataset.targets[rows])
