"""What a study's finished folds say so far."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.evaluation import published
from capsmodel.evaluation.paired import Difference, corrected_difference
from capsmodel.execution import status
from capsmodel.execution.status import State
from capsmodel.store.results import FoldSummary
from capsmodel.store.runs import Run
from capsmodel.studies.designs import Variant
from capsmodel.studies.records import Study

PARTS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class Row:
    """One variant's results."""

    variant: Variant
    run: Run
    state: State
    figures: Mapping[str, Array]  # by part, for each fold; NaN where it is unfinished
    parameters: int | None
    fold_seconds: float | None
    quoted: published.Quoted | None

    def mean(self, part: str) -> float | None:
        return _finite(self.figures[part], np.mean)

    def std(self, part: str) -> float | None:
        return _finite(self.figures[part], np.std)


@dataclass(frozen=True)
class Choice:
    """A search's pick for one fold, and how that pick did on the fold's test graphs."""

    fold: int
    variant: str
    validation: float
    test: float | None  # None where a rare class has no test graph


@dataclass(frozen=True, eq=False)
class Findings:
    study: Study
    rows: tuple[Row, ...]

    @property
    def metric(self) -> str:
        return "PR-AUC" if any(row.run.rare is not None for row in self.rows) else "accuracy"

    @property
    def active(self) -> bool:
        return any(row.state.active for row in self.rows)

    @property
    def fits(self) -> tuple[int, int]:
        """How many are finished, and how many there are."""
        return sum(len(row.state.finished) for row in self.rows), sum(row.run.fold_count for row in self.rows)

    @property
    def parts(self) -> tuple[str, ...]:
        """The figures to show for each variant. A search keeps its losers' test figures out of sight."""
        return PARTS[:2] if self.study.design.is_search else PARTS

    def difference(self, row: Row) -> Difference | None:
        """`row` minus the variant that it is up against, on the folds that both have finished."""
        part = self.study.design.judged_on
        other = next((other for other in self.rows if other.variant.name == row.variant.against), None)
        if other is None or np.isnan(row.figures[part] - other.figures[part]).all():
            return None
        held_out = np.mean([len(getattr(fold, part)) / len(fold.train) for fold in row.run.folds])
        return corrected_difference(row.figures[part], other.figures[part], float(held_out))

    def choices(self) -> tuple[Choice, ...]:
        """A search's best variant on each fold's validation graphs; of equals, the first.

        A fold is decided once every variant has finished it. A variant that failed before it does not compete.
        """
        if not self.study.design.is_search or not self.rows:
            return ()
        choices = []
        for fold in range(self.rows[0].run.fold_count):
            awaited = any(fold not in row.state.finished and row.state.status != "failed" for row in self.rows)
            rivals = [row for row in self.rows if not math.isnan(row.figures["validation"][fold])]
            if rivals and not awaited:
                best = rivals[np.argmax([row.figures["validation"][fold] for row in rivals])]
                validation, test = (float(best.figures[part][fold]) for part in PARTS[1:])
                choices.append(Choice(fold, best.variant.name, validation, None if math.isnan(test) else test))
        return tuple(choices)

    def search_result(self) -> tuple[float, float, int] | None:
        """The mean and spread of the choices' test figures, and how many folds they cover."""
        tests = [choice.test for choice in self.choices() if choice.test is not None]
        return (float(np.mean(tests)), float(np.std(tests)), len(tests)) if tests else None


def findings(study: Study) -> Findings:
    runs, designed = study.runs(), {variant.name: variant for variant in study.design.variants}
    states = status.states(list(runs.values()))
    rows = (
        _row(designed.get(name, Variant(name, run.method)), run, states[run.id], study) for name, run in runs.items()
    )
    return Findings(study, tuple(rows))


def _row(variant: Variant, run: Run, state: State, study: Study) -> Row:
    summaries = {fold: summary for fold, summary in run.summaries().items() if fold in state.finished}
    metric = "accuracy" if run.rare is None else "pr_auc"  # which is not kept for the training graphs
    figures = {
        part: np.array(
            [getattr(summaries.get(fold), f"{part}_{metric}", None) for fold in range(run.fold_count)], float
        )
        for part in PARTS
    }
    return Row(variant, run, state, figures, *_size_and_time(list(summaries.values())), _quoted(variant, study))


def _size_and_time(summaries: Sequence[FoldSummary]) -> tuple[int | None, float | None]:
    if not summaries:
        return None, None
    parameters, seconds = np.mean([(summary.parameters, summary.train_seconds) for summary in summaries], axis=0)
    return round(parameters), float(seconds)


def _quoted(variant: Variant, study: Study) -> published.Quoted | None:
    dataset = "PTC" if study.dataset_name.startswith("PTC_") else study.dataset_name  # quoted as the mean of four sets
    wanted = (variant.published_as, dataset, study.design.judged_on == "test")
    return next((row for row in published.figures() if (row.title, row.dataset, row.is_test) == wanted), None)


def _finite(figures: Array, reduce: Callable[[Array], Any]) -> float | None:
    known = figures[~np.isnan(figures)]
    return float(reduce(known)) if len(known) else None
