"""What trained models make of one graph."""

from dataclasses import dataclass, field

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.evaluation.calibration import Calibration


@dataclass(frozen=True, eq=False)
class Prediction:
    """The answer for one graph. Whatever does not apply to the target is None.

    Attributes:
        class_name: The predicted class; None for a graph that the models cannot judge.
        scores: Each class's, label's or number's score, averaged over the folds. They are not probabilities.
        probabilities: Of each class or label, calibrated on validation graphs.
        values: Each predicted number.
        intervals: Each number's 90% conformal interval; None where there were under nine validation graphs.
        agreeing: How many folds give the class on their own.
        warnings: What was changed in the graph, and why the answer may be doubted.
        objection: Why the models cannot judge the graph. The scores then mean nothing.
    """

    graph: Graph  # as the models saw it
    calibration: Calibration = field(repr=False)
    fold_lengths: Array  # (folds, K) scores; NaN for a graph over a model's limit
    warnings: tuple[str, ...]
    objection: str | None
    nearest: tuple[int, float] | None = None  # for a molecule: the most similar training compound, and how similar

    @property
    def target(self) -> Target:
        return self.calibration.target

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.target.names

    @property
    def lengths(self) -> Array:
        return self.fold_lengths.mean(axis=0)

    @property
    def scores(self) -> dict[str, float]:
        return dict(zip(self.class_names, self.lengths.tolist(), strict=True))

    @property
    def class_name(self) -> str | None:
        return None if self.objection or not self.target.exclusive else self.class_names[self.lengths.argmax()]

    @property
    def agreeing(self) -> int | None:
        if not self.target.exclusive:
            return None
        return int((self.fold_lengths.argmax(axis=1) == self.lengths.argmax()).sum())

    @property
    def probabilities(self) -> dict[str, float] | None:
        if self.objection or self.target.continuous:
            return None
        return {
            name: float(self.calibration.probabilities(self.fold_lengths, column).mean())
            for column, name in enumerate(self.class_names)
        }

    @property
    def values(self) -> dict[str, float] | None:
        return self.scores if self.target.continuous and not self.objection else None

    @property
    def intervals(self) -> dict[str, tuple[float, float] | None] | None:
        if (values := self.values) is None:
            return None
        halves = self.calibration.half_widths.tolist()
        return {
            name: None if np.isnan(half) else (value - half, value + half)
            for (name, value), half in zip(values.items(), halves, strict=True)
        }
