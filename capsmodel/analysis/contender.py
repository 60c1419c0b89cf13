"""One method with one set of settings, over its folds and seeds, and its difference from another."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from statistics import fmean, pstdev
from typing import Self

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.splits import Fold
from capsmodel.data.targets import Metric, Target
from capsmodel.evaluation.paired import Difference, corrected_difference, split_difference
from capsmodel.store.results import FoldSummary
from capsmodel.store.runs import Run

JACKKNIFE_GROUPS = 20


def on_column(metric: Metric, target: Target, column: int) -> Metric:
    """The metric of one of several labels or numbers."""

    def measure(scores: Array, targets: Array) -> float:
        return metric.measure(scores[:, [column]], targets[:, [column]])

    name = target.names[column]
    return replace(metric, name=f"{metric.name}: {name}", title=f"{metric.title} of {name}", measure=measure)


@dataclass(frozen=True, eq=False)
class Trial:
    """One finished fold of one run. A `part` is "train", "validation" or "test"."""

    run: Run
    fold: int
    summary: FoldSummary

    @property
    def split(self) -> Fold:
        return self.run.folds[self.fold]

    def value(self, metric: Metric, part: str = "test") -> float:
        """NaN where it is undefined. What the summary holds is not measured again, as that reads the scores."""
        if part == "test" and metric.name in self.summary.test_metrics:
            stored = self.summary.test_metrics[metric.name]
        elif metric.name == self.run.target.metric.name:
            stored = getattr(self.summary, f"{part}_score")
        else:
            if (metric.name, part) not in (known := _measured(self.run, self.fold)):
                graphs, scores = self.scores(part)
                known[metric.name, part] = metric.measure(scores, self.run.dataset().targets[graphs])
            stored = known[metric.name, part]
        return math.nan if stored is None else stored

    def scores(self, part: str = "test") -> tuple[Array, Array]:
        """The part's graphs and their scores."""
        return getattr(self.split, part), _scores(self.run, self.fold, part)


@lru_cache(maxsize=20_000)
def _measured(run: Run, fold: int) -> dict[tuple[str, str], float]:
    return {}


@lru_cache(maxsize=256)
def _scores(run: Run, fold: int, part: str) -> Array:
    return run.result(fold).scores[getattr(run.folds[fold], part)]


@dataclass(frozen=True, eq=False)
class Contender:
    label: str
    trials: Mapping[str, Sequence[Trial]]  # by fold key, then in order of seed
    variants: int = 1  # how many sets of settings of this method were run on these folds, this one included
    _values: dict[tuple[str, str], dict[str, float]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, label: str, runs: Iterable[Run]) -> Self:
        """From runs that differ in their seeds, newest first. A fold that was run twice with one seed counts once."""
        by_fold: dict[str, dict[int, Trial]] = defaultdict(dict)
        for run in runs:
            for fold, summary in run.summaries().items():
                by_fold[run.fold_keys[fold]].setdefault(run.seed_of(fold), Trial(run, fold, summary))
        return cls(label, {key: [seeds[seed] for seed in sorted(seeds)] for key, seeds in by_fold.items()})

    @cached_property
    def every_trial(self) -> list[Trial]:
        return [trial for trials in self.trials.values() for trial in trials]

    @cached_property
    def runs(self) -> list[Run]:
        return list({trial.run.id: trial.run for trial in self.every_trial}.values())

    @property
    def run(self) -> Run:
        return self.runs[0]

    @property
    def seeds(self) -> int:
        return len({trial.run.seed_of(trial.fold) for trial in self.every_trial})

    @property
    def tried(self) -> int:
        """How many settings a fold chose among, on validation graphs."""
        return max(trial.summary.tried for trial in self.every_trial)

    @property
    def seconds(self) -> float:
        """CPU time a fold, with its share of the preparation."""
        return fmean(t.summary.train_seconds + t.summary.prepare_seconds / t.run.fold_count for t in self.every_trial)

    def values(self, metric: Metric, part: str = "test") -> dict[str, float]:
        """By fold key, the mean over seeds. Folds where the metric is undefined are left out."""
        if (metric.name, part) not in self._values:
            means = {key: fmean(trial.value(metric, part) for trial in seeds) for key, seeds in self.trials.items()}
            self._values[metric.name, part] = {key: mean for key, mean in means.items() if not math.isnan(mean)}
        return self._values[metric.name, part]

    def figures(self, metric: Metric, part: str = "test") -> list[float]:
        """One for each fold; where there is a single fold, one for each seed."""
        if len(values := self.values(metric, part)) == 1:
            return [trial.value(metric, part) for trial in self.trials[next(iter(values))]]
        return list(values.values())

    def result(self, metric: Metric, part: str = "test") -> tuple[float, float]:
        """The mean and standard deviation of the `figures`, each NaN where there are too few."""
        figures = self.figures(metric, part)
        return fmean(figures) if figures else math.nan, pstdev(figures) if len(figures) > 1 else math.nan

    def spread(self, metric: Metric, part: str = "test") -> str:
        known = (metric.text(figure) for figure in self.result(metric, part) if not math.isnan(figure))
        return " ± ".join(known) or "undefined"

    def shared_folds(self, other: "Contender") -> list[str]:
        return [key for key in self.trials if key in other.trials]

    def rival(self, ranked: Iterable["Contender"]) -> "Contender | None":
        """The best other among those that share the most folds with this one; a baseline if there is one."""
        paired = (other for other in ranked if other is not self and self.shared_folds(other))
        return max(paired, key=lambda other: (not other.run.has_capsules, len(self.shared_folds(other))), default=None)

    def gaps(self, other: "Contender", metric: Metric, part: str = "test") -> dict[str, float]:
        """This one minus `other`, on each fold that both have."""
        theirs = other.values(metric, part)
        return {key: value - theirs[key] for key, value in self.values(metric, part).items() if key in theirs}

    def minus(self, other: "Contender", metric: Metric, part: str = "test") -> Difference:
        if len(gaps := self.gaps(other, metric, part)) == 1:
            (key,) = gaps
            return _on_one_split(self.trials[key], other.trials[key], metric, part).within(metric)
        splits = [self.trials[key][0].split for key in gaps]
        held_out = sum(len(getattr(split, part)) for split in splits) / max(sum(len(s.train) for s in splits), 1)
        return corrected_difference(list(gaps.values()), 0, held_out).within(metric)

    def sentence(self, other: "Contender", metric: Metric) -> str:
        return self.minus(other, metric).sentence(self.label, other.label, metric)


def _on_one_split(first: Sequence[Trial], second: Sequence[Trial], metric: Metric, part: str) -> Difference:
    targets = first[0].run.dataset().targets[first[0].scores(part)[0]]
    groups = np.random.RandomState(0).permutation(len(targets)) % JACKKNIFE_GROUPS

    def mean(trials: Sequence[Trial], kept: Array) -> float:
        return fmean(metric.measure(trial.scores(part)[1][kept], targets[kept]) for trial in trials)

    subsets = (groups != group for group in np.unique(groups) if len(targets) > 1 and len(first) + len(second) > 2)
    ours, theirs = ([trial.value(metric, part) for trial in trials] for trials in (first, second))
    return split_difference(ours, theirs, [mean(first, kept) - mean(second, kept) for kept in subsets])
