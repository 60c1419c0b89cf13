"""Choosing among fitted classifiers on a fold's validation graphs."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.training import balance
from capsmodel.training.method import Fit, Job


class Selection:
    """Keeps the best of the candidates that it is offered. Ties go to the lower Brier score."""

    def __init__(self, job: Job[Any], candidates: int) -> None:
        self.job, self.candidates, self.tried = job, candidates, 0
        self.classes = len(job.dataset.class_names)
        self.targets = job.dataset.targets[job.fold.train]
        self.rare = balance.rare_class(self.targets) if self.classes == 2 else None
        self.weights = balance.class_weights(self.targets, self.classes)
        self.rank = (-math.inf, 0.0)
        self.scores: Array = np.empty(0)
        self.chosen: Mapping[str, Any] = {}

    def offer(self, known_scores: Array, **settings: Any) -> bool:
        """Judge every graph's scores for the classes that occur in training. True if they are the best so far."""
        scores = np.zeros((len(known_scores), self.classes), dtype=np.float32)
        scores[:, np.unique(self.targets)] = known_scores
        held_out, truth = scores[self.job.fold.validation], self.job.dataset.targets[self.job.fold.validation]
        brier = self.weights[truth] @ np.square(held_out - np.eye(self.classes)[truth]).sum(axis=1)
        rank = (balance.selection_score(held_out, truth, self.rare), -brier)
        if better := rank > self.rank:
            self.rank, self.scores, self.chosen = rank, scores, settings
        self.tried += 1
        self.job.task.progress(self.tried / self.candidates)
        self.job.task.stop_if_asked()
        return better

    def fit(self) -> Fit:
        return Fit(self.scores, chosen=self.chosen, tried=self.tried)
