"""Choosing among fitted models on a fold's validation graphs."""

import math
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from capsmodel.arrays import Array
from capsmodel.training.method import Job

T = TypeVar("T")


class Selection(Generic[T]):
    """Keeps the best of the candidates by the run's metric. Ties go to the lower squared error."""

    best: T
    chosen: Mapping[str, Any]

    def __init__(self, job: Job[Any], candidates: int) -> None:
        self.job, self.candidates, self.tried = job, candidates, 0
        self.rank = (-math.inf, 0.0)

    def offer(self, candidate: T, scores: Array, **settings: Any) -> None:
        """`scores` are those of the validation graphs. If there are none, the first candidate stays."""
        target, truth = self.job.target, self.job.dataset.targets[self.job.fold.validation]
        rank = (target.merit(scores, truth), -target.squared_error(scores, truth)) if len(truth) else self.rank
        if rank > self.rank or not self.tried:
            self.rank, self.best, self.chosen = rank, candidate, settings
        self.tried += 1
        self.job.task.progress(self.tried / self.candidates)
        self.job.task.stop_if_asked()


def candidates(job: Job[Any], options: tuple[T, ...]) -> tuple[T, ...]:
    """Without validation graphs nothing can be chosen, so only the first is fitted."""
    return options if len(job.fold.validation) else options[:1]
