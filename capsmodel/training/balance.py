"""What changes when one of two classes is rare: the loss is weighted and PR-AUC replaces accuracy."""

import numpy as np

from capsmodel.arrays import Array

RARE_SHARE = 0.2


def rare_class(targets: Array) -> int | None:
    """The class that holds under a fifth of a two-class dataset, if there is one."""
    counts = np.bincount(targets, minlength=2)
    if len(counts) == 2 and counts.min() < RARE_SHARE * counts.sum():
        return int(counts.argmin())
    return None


def class_weights(targets: Array, classes: int) -> Array:
    """A weight per class that averages 1 over `targets`: balancing if a class is rare, else all 1."""
    counts = np.bincount(targets, minlength=classes)
    if classes != 2 or rare_class(targets) is None:
        return np.ones(classes)
    return counts.sum() / (classes * np.maximum(counts, 1))


def margins(scores: Array, target: int) -> Array:
    """How far each graph's score for `target` is ahead of its best other score."""
    return scores[:, target] - np.delete(scores, target, axis=1).max(axis=1)


def selection_score(scores: Array, targets: Array, rare: int | None) -> float:
    """What epochs and settings are chosen by, on validation graphs: accuracy, or the `rare` class's PR-AUC."""
    if rare is None or not (targets == rare).any():
        return float((scores.argmax(axis=1) == targets).mean())
    from sklearn.metrics import average_precision_score  # a second to import, and seldom needed

    return float(average_precision_score(targets == rare, margins(scores, rare)))
