"""What a study's finished folds say so far. A `part` is one of `PARTS`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, pstdev

from capsmodel.analysis.comparison import group
from capsmodel.analysis.contender import Contender, Trial
from capsmodel.data.targets import Metric
from capsmodel.data.targets.classes import ACCURACY
from capsmodel.evaluation import published
from capsmodel.evaluation.paired import Difference
from capsmodel.execution import status
from capsmodel.execution.status import State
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
    results: Contender

    @cached_property
    def trials(self) -> Mapping[int, Trial]:
        """By the run's fold."""
        return {trial.fold: trial for trial in self.results.every_trial}

    @property
    def parameters(self) -> int | None:
        return round(fmean(trial.summary.parameters for trial in self.trials.values())) if self.trials else None

    @property
    def fold_seconds(self) -> float | None:
        return fmean(trial.summary.train_seconds for trial in self.trials.values()) if self.trials else None


@dataclass(frozen=True)
class Choice:
    """A search's pick for one fold, and how that pick did on the fold's test graphs."""

    fold: int
    variant: str
    validation: float
    test: float | None  # None where the metric is undefined on them


@dataclass(frozen=True, eq=False)
class Findings:
    study: Study
    rows: tuple[Row, ...]

    @property
    def metric(self) -> Metric:
        return self.rows[0].run.target.metric if self.rows else ACCURACY

    @property
    def active(self) -> bool:
        return any(row.state.active for row in self.rows)

    @property
    def fits(self) -> tuple[int, int]:
        """How many are finished, and how many there are."""
        return sum(len(row.trials) for row in self.rows), sum(row.run.fold_count for row in self.rows)

    @property
    def lost(self) -> list[str]:
        """The variants whose runs were deleted or cannot be read."""
        present = {row.variant.name for row in self.rows}
        return [name for name in self.study.run_ids if name not in present]

    @property
    def parts(self) -> tuple[str, ...]:
        """The figures to show for each variant. A search keeps its losers' test figures out of sight."""
        return PARTS[:2] if self.study.design.is_search else PARTS

    def difference(self, row: Row, part: str) -> Difference | None:
        """`row` minus the variant that it is up against, on the folds that both have finished."""
        other = next((other for other in self.rows if other.variant.name == row.variant.against), None)
        difference = other and row.results.minus(other.results, self.metric, part)
        return difference if difference and difference.folds else None

    def paper(self, name: str | None) -> dict[str, published.Quoted]:
        """By dataset, the paper's figures for a variant. They are accuracies on the part that the study judges."""
        design = self.study.design
        title = next((variant.published_as for variant in design.variants if variant.name == name), None)
        wanted = title, design.judged_on == "test"
        return {row.dataset: row for row in published.figures() if (row.title, row.is_test) == wanted}

    def quoted(self, name: str | None, part: str) -> published.Quoted | None:
        """The paper's figure for a variant, where it reports the same measure on this dataset."""
        alike = (part, self.metric.name) == (self.study.design.judged_on, ACCURACY.name)
        return self.paper(name).get(published.paper_name(self.study.dataset_name)) if alike else None

    def choices(self) -> tuple[Choice, ...]:
        """A search's best variant on each fold's validation graphs; of equals, the first.

        A fold is decided once every variant has finished it. A variant that failed before it does not compete.
        """
        if not self.study.design.is_search or not self.rows:
            return ()
        choices, metric = [], self.metric
        for fold in range(self.rows[0].run.fold_count):
            awaited = any(fold not in row.trials and row.state.status != "failed" for row in self.rows)
            figures = {row: row.trials[fold].value(metric, "validation") for row in self.rows if fold in row.trials}
            if not awaited and (rivals := [row for row, figure in figures.items() if not math.isnan(figure)]):
                best = max(rivals, key=lambda row: metric.sign * figures[row])
                test = best.trials[fold].value(metric)
                choices.append(Choice(fold, best.variant.name, figures[best], None if math.isnan(test) else test))
        return tuple(choices)

    def search_result(self) -> tuple[float, float, int] | None:
        """The mean and spread (NaN for one figure) of the choices' test figures, and how many folds they cover."""
        tests = [(choice.fold, choice.test) for choice in self.choices() if choice.test is not None]
        splits = [[test for _, test in seeds] for seeds in group(tests, lambda t: self.rows[0].run.fold_keys[t[0]])]
        if not splits:
            return None
        figures = splits[0] if len(splits) == 1 else list(map(fmean, splits))
        return fmean(figures), pstdev(figures) if len(figures) > 1 else math.nan, len(splits)


def findings(study: Study) -> Findings:
    runs, designed = study.runs(), {variant.name: variant for variant in study.design.variants}
    states = status.states(list(runs.values()))
    rows = (
        Row(designed.get(name, Variant(name, run.method)), run, states[run.id], Contender.of(name, [run]))
        for name, run in runs.items()
    )
    return Findings(study, tuple(rows))
