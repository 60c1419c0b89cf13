"""The time of scikit-learn's metrics on one fold's test graphs, over that of ours."""

import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics as reference

from capsmodel.data.targets import metrics

GRAPHS = 100


def main() -> None:
    random = np.random.default_rng(0)
    scores, targets = random.random((GRAPHS, 2)), random.integers(2, size=GRAPHS)
    predicted, margins = scores.argmax(axis=1), metrics.margins(scores, 1)
    pairs: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "Accuracy": (lambda: reference.accuracy_score(targets, predicted), lambda: metrics.accuracy(scores, targets)),
        "Macro F1": (
            lambda: reference.f1_score(targets, predicted, average="macro"),
            lambda: metrics.macro_f1(scores, targets),
        ),
        "ROC AUC": (lambda: reference.roc_auc_score(targets, margins), lambda: metrics.roc_auc(scores, targets)),
        "PR-AUC": (
            lambda: reference.average_precision_score(targets, margins),
            lambda: metrics.pr_auc(scores, targets, 1),
        ),
    }
    print("| Metric | scikit-learn's time over ours |\n|---|---|")
    for name, calls in pairs.items():
        theirs, ours = (min(timeit.repeat(call, timer=time.process_time, number=100, repeat=3)) for call in calls)
        print(f"| {name} | {theirs / ours:.0f} |")


if __name__ == "__main__":
    main()
