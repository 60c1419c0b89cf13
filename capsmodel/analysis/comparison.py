"""Runs arranged for comparison: repeated seeds pooled, and folds paired only where they are the same folds."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import fmean, pstdev
from typing import TypeVar

import numpy as np

from capsmodel.arrays import Array
from capsmodel.evaluation.metrics import Metric, metrics_for
from capsmodel.evaluation.paired import Difference, corrected_difference
from capsmodel.store.results import FoldSummary
from capsmodel.store.runs import Run

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Trial:
    """One finished fold of one run."""

    run: Run
    fold: int
    summary: FoldSummary

    def value(self, metric: Metric) -> float:
        """The test figure. A headline metric is in the summary, so that a table of all runs reads no scores."""
        stored = {"accuracy": self.summary.test_accuracy, "pr_auc": self.summary.test_pr_auc}.get(metric.name)
        return _measure(self.run, self.fold)[metric.name] if stored is None else stored

    def test_scores(self) -> tuple[Array, Array]:
        """The test graphs and their scores."""
        test = self.run.folds[self.fold].test
        return test, self.run.result(self.fold).scores[test]


@lru_cache(maxsize=20_000)
def _measure(run: Run, fold: int) -> dict[str, float]:
    test = run.folds[fold].test
    scores, targets = run.result(fold).scores[test], run.dataset().targets[test]
    return {metric.name: metric.measure(scores, targets) for metric in metrics_for(run.rare)}


@dataclass(frozen=True, eq=False)
class Contender:
    """One method with one set of settings on one dataset, over all of its seeds."""

    label: str
    trials: Mapping[str, Sequence[Trial]]  # by fold key, then in order of seed
    variants: int = 1  # how many sets of settings of this method were run on these folds, this one included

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
        return len({run.seed for run in self.runs})

    @property
    def tried(self) -> int:
        """How many settings a fold chose among, on validation graphs."""
        return max(trial.summary.tried for trial in self.every_trial)

    @property
    def seconds(self) -> float:
        """Processor time a fold, with its share of the preparation."""
        return fmean(t.summary.train_seconds + t.summary.prepare_seconds / t.run.fold_count for t in self.every_trial)

    def values(self, metric: Metric) -> dict[str, float]:
        """By fold key, the mean over seeds. Folds where the metric is undefined are left out."""
        means = {key: fmean(trial.value(metric) for trial in trials) for key, trials in self.trials.items()}
        return {key: mean for key, mean in means.items() if not math.isnan(mean)}

    def result(self, metric: Metric) -> tuple[float, float]:
        """The mean and the standard deviation over folds."""
        values = self.values(metric).values()
        return (fmean(values), pstdev(values)) if values else (math.nan, math.nan)

    def spread(self, metric: Metric) -> str:
        mean, std = map(metric.text, self.result(metric))
        return {0: "undefined", 1: mean}.get(len(self.values(metric)), f"{mean} ± {std}")

    def shared_folds(self, other: "Contender") -> list[str]:
        return [key for key in self.trials if key in other.trials]

    def rival(self, ranked: Iterable["Contender"]) -> "Contender | None":
        """The best other entry among those that share the most folds with this one; a baseline if there is one."""
        paired = (entry for entry in ranked if entry is not self and self.shared_folds(entry))
        return max(paired, key=lambda entry: (not entry.run.has_capsules, len(self.shared_folds(entry))), default=None)

    def gaps(self, other: "Contender", metric: Metric) -> dict[str, float]:
        """This entry minus `other`, on each fold that both have."""
        theirs = other.values(metric)
        return {key: value - theirs[key] for key, value in self.values(metric).items() if key in theirs}

    def minus(self, other: "Contender", metric: Metric) -> Difference:
        gaps = self.gaps(other, metric)
        folds = [self.trials[key][0].run.folds[self.trials[key][0].fold] for key in gaps]
        test_to_train = sum(len(fold.test) for fold in folds) / max(sum(len(fold.train) for fold in folds), 1)
        return corrected_difference(list(gaps.values()), 0, test_to_train)

    def sentence(self, other: "Contender", metric: Metric) -> str:
        return self.minus(other, metric).sentence(self.label, other.label, metric)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The runs on one dataset and one list of folds, or on the first few of them."""

    runs: tuple[Run, ...]  # newest first

    @property
    def fullest(self) -> Run:
        """The run whose folds a new baseline takes."""
        return max(self.runs, key=lambda run: run.fold_count)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return metrics_for(self.runs[0].rare)

    @property
    def folds_from(self) -> str:
        run = self.fullest
        return "given folds" if run.scheme == "given" else f"{run.scheme} folds, split seed {run.split_seed}"

    @cached_property
    def entries(self) -> list[Contender]:
        """Those with a finished fold, the best by the headline metric first."""
        return rank(pool(self.runs), self.metrics[0])

    def subject(self, run_id: str | None = None) -> Contender:
        """What a comparison is about: this run, or else the latest capsule model, or else the latest run."""
        return max(self.entries, key=lambda e: max((run.id == run_id, run.has_capsules, run.created) for run in e.runs))


def rank(entries: Iterable[Contender], metric: Metric) -> list[Contender]:
    return sorted(entries, key=lambda entry: -np.nan_to_num(entry.result(metric)[0]))


def group(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """Items with equal keys together, in order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def boards(runs: Iterable[Run]) -> list[Comparison]:
    """Group runs, given newest first, so that of any two on a board one's folds begin with the other's."""
    found: list[Comparison] = []
    for related in group(runs, lambda run: run.fold_keys[0]):
        lists = sorted(dict.fromkeys(run.fold_keys for run in related), key=len, reverse=True)
        longest = {short: next(keys for keys in lists if keys[: len(short)] == short) for short in lists}
        found += [Comparison(tuple(same)) for same in group(related, lambda run: longest[run.fold_keys])]  # noqa: B023
    return found


def pool(runs: Iterable[Run]) -> list[Contender]:
    """Entries for one dataset's runs, given newest first. A fold that was run twice with one seed counts once."""
    entries = []
    for same in group(runs, lambda run: (run.method, tuple(run.settings.items()), run.plugin_hash)):
        by_fold: dict[str, dict[int, Trial]] = defaultdict(dict)
        for run in sorted(same, key=lambda run: run.seed):
            for fold, summary in run.summaries().items():
                by_fold[run.fold_keys[fold]].setdefault(run.seed, Trial(run, fold, summary))
        if by_fold:
            entries.append(Contender(_label(same[0]), {key: list(seeds.values()) for key, seeds in by_fold.items()}))
    labels, methods = Counter(entry.label for entry in entries), Counter(entry.run.method for entry in entries)
    return [
        replace(e, label=e.label + f" [{e.run.id[-6:]}]" * (labels[e.label] > 1), variants=methods[e.run.method])
        for e in entries
    ]


def _label(run: Run) -> str:
    details = [run.preset] * (run.preset != "tuned") + [f"{name}={value}" for name, value in run.overrides.items()]
    return f"{run.title} ({', '.join(details)})" if details else run.title
