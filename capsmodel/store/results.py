"""What is kept of a fitted fold."""

import json
from dataclasses import asdict, astuple, dataclass

import numpy as np

from capsmodel.arrays import Array, pack
from capsmodel.errors import CapsError
from capsmodel.training import balance
from capsmodel.training.method import Fit, Job
from capsmodel.training.task import Epoch

SCORES, LAYERS, WEIGHTS = "scores.safetensors", "layers.safetensors", "weights.safetensors"
VOCABULARY, SUMMARY, CHECKPOINT = "vocabulary.json", "summary.json", "checkpoint.safetensors"
FILES = (SCORES, LAYERS, WEIGHTS, VOCABULARY, SUMMARY)  # in the order of writing: the summary finishes a fold


@dataclass(frozen=True, eq=False)
class FoldSummary:
    """The figures of a finished fold, which are quick to read."""

    train_accuracy: float
    validation_accuracy: float
    test_accuracy: float
    validation_pr_auc: float | None  # only where a class is rare, and these graphs have some of it
    test_pr_auc: float | None
    one_class: bool  # every graph of the dataset got the same prediction
    epochs: int
    chosen: dict[str, int | float | str]
    tried: int
    parameters: int
    train_seconds: float  # processor time
    prepare_seconds: float  # processor time of the preparation that all folds share


@dataclass(frozen=True, eq=False)
class FoldResult(FoldSummary):
    scores: Array  # (B, K) for every graph of the dataset
    history: tuple[Epoch, ...]

    @property
    def predictions(self) -> Array:
        return self.scores.argmax(axis=1)


def fold_files(job: Job, fit: Fit, seconds: float, prepare_seconds: float) -> dict[str, bytes]:
    """A fit as the files of a finished fold."""
    targets, fold = job.dataset.targets, job.fold
    scores, shape = np.asarray(fit.scores, dtype=np.float32), (len(targets), len(job.dataset.class_names))
    if scores.shape != shape:
        raise CapsError(f"The scores must have a row for each graph of the dataset, {shape}. Got {scores.shape}.")
    if not np.isfinite(scores).all():
        raise CapsError("Some class scores are NaN or infinite.")
    rare = balance.rare_class(targets)

    def accuracy(part: Array) -> float:
        return balance.selection_score(scores[part], targets[part], None)

    def pr_auc(part: Array) -> float | None:
        defined = rare is not None and rare in targets[part]
        return balance.selection_score(scores[part], targets[part], rare) if defined else None

    summary = FoldSummary(
        train_accuracy=accuracy(fold.train),
        validation_accuracy=accuracy(fold.validation),
        test_accuracy=accuracy(fold.test),
        validation_pr_auc=pr_auc(fold.validation),
        test_pr_auc=pr_auc(fold.test),
        one_class=len(np.unique(scores.argmax(axis=1))) == 1,
        epochs=len(fit.history),
        chosen=dict(fit.chosen),
        tried=fit.tried,
        parameters=fit.parameters,
        train_seconds=seconds + fit.resumed_seconds,
        prepare_seconds=prepare_seconds,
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
