"""What is kept of a fitted fold."""

import json
import math
from dataclasses import asdict, astuple, dataclass, field
from typing import Any

import numpy as np

from capsmodel.arrays import Array, pack
from capsmodel.data.splits import Fold
from capsmodel.data.targets import Metric, Target
from capsmodel.errors import CapsError
from capsmodel.training.method import Fit, Job
from capsmodel.training.task import Epoch

SCORES, LAYERS, WEIGHTS = "scores.safetensors", "layers.safetensors", "weights.safetensors"
VOCABULARY, SUMMARY, CHECKPOINT = "vocabulary.json", "summary.json", "checkpoint.safetensors"
FILES = (SCORES, LAYERS, WEIGHTS, VOCABULARY, SUMMARY)  # in the order of writing: the summary finishes a fold


@dataclass(frozen=True, eq=False)
class FoldSummary:
    """The figures of a finished fold, which are quick to read. A figure is None where it is undefined."""

    train_score: float | None  # on the run's metric
    validation_score: float | None
    test_score: float | None
    test_floor: float | None  # not in format 1: ask `Run.floor`
    test_metrics: dict[str, float | None]  # every metric of the target by its name; none in format 1
    train_accuracy: float | None  # for classes, and for labels that are scored by it
    validation_accuracy: float | None
    test_accuracy: float | None
    validation_pr_auc: float | None  # only where a class is rare, and these graphs have some of it
    test_pr_auc: float | None
    one_class: bool  # every graph of the dataset got the same prediction
    epochs: int
    chosen: dict[str, int | float | str]
    tried: int
    parameters: int
    train_seconds: float  # CPU time
    prepare_seconds: float  # CPU time of the preparation that all folds share
    device: str | None  # "cpu", or the card's name; not in format 1
    device_note: str | None = field(default=None, kw_only=True)  # why a card was passed over


@dataclass(frozen=True, eq=False)
class FoldResult(FoldSummary):
    scores: Array  # (B, K) for every graph of the dataset
    history: tuple[Epoch, ...]

    @property
    def predictions(self) -> Array:
        """Where the target is one class, each graph's."""
        return self.scores.argmax(axis=1)


def _measure(metric: Metric | None, scores: Array, targets: Array) -> float | None:
    figure = metric.measure(scores, targets) if metric and len(targets) else math.nan
    return None if math.isnan(figure) else figure


def floor(target: Target, targets: Array, fold: Fold) -> float | None:
    """The test score of the best guess that the fold's training targets allow, the same for every graph."""
    guess = np.tile(target.floor(targets[fold.train]), (len(fold.test), 1))
    return _measure(target.metric, guess, targets[fold.test])


def figures(target: Target, scores: Array, targets: Array, fold: Fold) -> dict[str, Any]:
    """The fields of a summary that follow from the scores."""
    offered = {metric.name: metric for metric in target.metrics}
    accuracy = offered["accuracy"] if target.exclusive or target.metric.name == "accuracy" else None
    pr_auc = None if target.rare is None else offered["pr_auc"]
    found: dict[str, Any] = {
        f"{part}_{name}": _measure(metric, scores[graphs], targets[graphs])
        for name, metric in {"score": target.metric, "accuracy": accuracy, "pr_auc": pr_auc}.items()
        for part, graphs in vars(fold).items()
        if (part, name) != ("train", "pr_auc")
    }
    tested = scores[fold.test], targets[fold.test]
    return found | {
        "test_floor": floor(target, targets, fold),
        "test_metrics": {name: _measure(metric, *tested) for name, metric in offered.items()},
        "one_class": not np.ptp(scores.argmax(axis=1) if target.exclusive else scores, axis=0).any(),
    }


def fold_files(
    job: Job[Any], fit: Fit, seconds: float, prepare_seconds: float, device: str = "cpu", device_note: str | None = None
) -> dict[str, bytes]:
    """A fit as the files of a finished fold."""
    scores, shape = np.asarray(fit.scores, dtype=np.float32), (len(job.dataset), len(job.target.names))
    if scores.shape != shape:
        raise CapsError(f"The scores must have a row for each graph of the dataset, {shape}. Got {scores.shape}.")
    if not np.isfinite(scores).all():
        raise CapsError("Some scores are NaN or infinite.")
    summary = FoldSummary(
        **figures(job.target, scores, job.dataset.targets, job.fold),
        epochs=len(fit.history),
        chosen=dict(fit.chosen),
        tried=fit.tried,
        parameters=fit.parameters,
        train_seconds=seconds + fit.resumed_seconds,
        prepare_seconds=prepare_seconds,
        device=device,
        device_note=device_note,
    )
    files = {
        SCORES: pack({"scores": scores, "history": np.reshape([astuple(epoch) for epoch in fit.history], (-1, 4))}),
        SUMMARY: json.dumps(asdict(summary), default=lambda number: number.item(), indent=1).encode(),
    }
    if fit.layers:
        files[LAYERS] = pack(
            {str(index): layer.values for index, layer in enumerate(fit.layers)},
            [(layer.name, layer.role, layer.channels) for layer in fit.layers],
        )
    if fit.weights:
        files |= {WEIGHTS: pack(fit.weights.tensors), VOCABULARY: json.dumps(fit.weights.vocabulary).encode()}
    return files
