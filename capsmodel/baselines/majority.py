"""The lowest floor: every graph gets the class shares of the training graphs."""

from typing import Any

import numpy as np

from capsmodel.training.method import Fit, Job


def fit(job: Job[Any]) -> Fit:
    counts = np.bincount(job.dataset.targets[job.fold.train], minlength=len(job.dataset.class_names))
    return Fit(np.tile(counts / counts.sum(), (len(job.dataset), 1)).astype(np.float32))
