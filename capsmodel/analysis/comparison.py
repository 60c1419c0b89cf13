"""Runs arranged for comparison: repeated seeds pooled, and folds paired only where they are the same folds."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from capsmodel.analysis.contender import Contender
from capsmodel.arrays import Array
from capsmodel.data.targets import Metric, Target
from capsmodel.data.targets.metrics import mean_of
from capsmodel.store import provenance
from capsmodel.store.runs import Run

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Comparison:
    """The runs on one dataset and one list of folds, or on the first few of them."""

    runs: tuple[Run, ...]  # newest first
    asked: str | None = None  # the id of the run in question

    def _interest(self, run: Run) -> tuple[bool, bool, float]:
        return run.id == self.asked, run.has_capsules, run.created.timestamp()

    @cached_property
    def run(self) -> Run:
        """What the comparison is about: the run in question, or else the latest capsule model, or else the latest."""
        return max(self.runs, key=self._interest)

    @cached_property
    def fullest(self) -> Run:
        """The run whose folds, repeats and metric a new baseline takes."""
        return max(self.runs, key=lambda run: (len(run.split_keys), self._interest(run)))

    @property
    def target(self) -> Target:
        return self.run.target

    @property
    def fold_count(self) -> int:
        return len(self.fullest.split_keys)

    @property
    def folds_from(self) -> str:
        run = self.fullest
        fixed = {"given": "given folds", "split": "the dataset's split"}
        return fixed.get(run.scheme, f"{run.scheme} folds, split seed {run.split_seed}")

    @cached_property
    def contenders(self) -> list[Contender]:
        """Those with a finished fold, the best by the metric of `run` first."""
        return rank(pool(self.runs), self.target.metric)

    @property
    def subject(self) -> Contender:
        """The contender of `run`, or the nearest thing while that has no finished fold."""
        own = (contender for contender in self.contenders if contender.run.variant == self.run.variant)
        return next(own, None) or max(self.contenders, key=lambda each: max(map(self._interest, each.runs)))


def floor(contenders: Sequence[Contender], metric: Metric) -> float:
    """On the folds that these have finished, the score of one answer for all, learned from the training graphs."""
    trials = {key: seeds[0] for each in contenders for key, seeds in each.trials.items()}.values()
    return mean_of([floor_on(trial.run, trial.split.train, trial.split.test, metric) for trial in trials])


def floor_on(run: Run, train: Array, held_out: Array, metric: Metric) -> float:
    targets = run.dataset().targets
    scores = np.tile(run.target.floor(targets[train]), (len(held_out), 1))
    return metric.measure(scores, targets[held_out]) if len(held_out) else math.nan


def about_spread(contenders: Iterable[Contender]) -> str:
    """What ± means in a table of these."""
    counts = {len(contender.trials) for contender in contenders}
    if counts == {1}:
        return "± is the standard deviation over seeds."
    single = "; for a single fold, over seeds" * (1 in counts)
    return f"± is the standard deviation over folds, each averaged over its seeds{single}."


def rank(contenders: Iterable[Contender], metric: Metric) -> list[Contender]:
    """Best first, and last those for which the metric is undefined."""
    return sorted(contenders, key=lambda each: np.nan_to_num(-metric.sign * each.result(metric)[0], nan=math.inf))


def group(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """Items with equal keys together, in order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def comparisons(runs: Iterable[Run], asked: str | None = None) -> list[Comparison]:
    """Group runs, given newest first, so that of any two in a comparison one's folds begin with the other's."""
    found: list[Comparison] = []
    for related in group(runs, lambda run: run.fold_keys[0]):
        lists = sorted(dict.fromkeys(run.split_keys for run in related), key=len, reverse=True)
        longest = {short: next(keys for keys in lists if keys[: len(short)] == short) for short in lists}
        together = group(related, lambda run: longest[run.split_keys])  # noqa: B023
        found += [Comparison(tuple(same), asked) for same in together]
    return found


def pool(runs: Iterable[Run]) -> list[Contender]:
    """Contenders for one dataset's runs, given newest first. Only runs of equal settings and code are pooled."""
    pooled = (Contender.of(_label(same), same) for same in group(runs, lambda run: run.variant))
    contenders = [contender for contender in pooled if contender.trials]
    for detail in _DETAILS:
        twins = group(contenders, lambda each: each.label)
        unclear = {same[0].label for same in twins if len({detail(each.run) for each in same}) > 1}
        contenders = [
            replace(each, label=f"{each.label} [{detail(each.run)}]") if each.label in unclear else each
            for each in contenders
        ]
    methods = Counter(contender.run.method for contender in contenders)
    return [replace(contender, variants=methods[contender.run.method]) for contender in contenders]


# What tells contenders of one label apart, in order of its use to a reader.
_DETAILS: tuple[Callable[[Run], str], ...] = (
    lambda run: f"chosen by {run.target.metric.title}",
    lambda run: f"code {provenance.digest(run.code, run.plugin_hash)[:6]}",
    lambda run: run.id[-6:],
)


def _label(seeds: Sequence[Run]) -> str:
    return next((run.name for run in seeds if run.name), None) or method_label(seeds[0])


def method_label(run: Run) -> str:
    """The method and how it departs from its defaults: "CapsGNN (paper, routing=False)"."""
    details = [run.preset] * (run.preset != "tuned") + [f"{name}={value}" for name, value in run.overrides.items()]
    return f"{run.title} ({', '.join(details)})" if details else run.title
