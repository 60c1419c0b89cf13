"""What the Compare page is asked to show: which folds, target, metric and methods."""

from collections.abc import Sequence
from dataclasses import dataclass

from capsmodel.analysis.comparison import Comparison, comparisons, rank
from capsmodel.analysis.contender import Contender, on_column
from capsmodel.data.targets import Metric, Target
from capsmodel.store.runs import Run
from dashboard import view
from dashboard.components.run_picker import RUN, why_gone

CROWD = 8  # more variants than this, as from a search, are hidden at first

TARGET = view.Choice("target", "", within=RUN)
METRIC = view.Choice("metric", within=RUN)
VARIANTS = view.Flag("variants")
# A method is named by one of its runs.
METHOD = view.Choice("method", within=RUN)
AGAINST = view.Choice("against", within=(RUN, METHOD))


@dataclass(frozen=True, eq=False)
class Shown:
    comparison: Comparison
    contenders: Sequence[Contender]  # best first
    metric: Metric
    picked: int | None  # one of several labels or numbers; None is their mean

    @property
    def target(self) -> Target:
        return self.comparison.target

    @property
    def column(self) -> int:
        """For a view that needs a single one."""
        return self.target.wanted if self.picked is None else self.picked

    @property
    def metrics(self) -> list[Metric]:
        return [_measuring(metric, self.target, self.picked) for metric in self.target.metrics]

    def titled(self, what: str) -> str:
        """For an export."""
        return f"{what} · {self.comparison.run.dataset_name} · {self.comparison.folds_from}"


def pick_comparison(runs: Sequence[Run]) -> Comparison:
    """That of the selected run. Picking another selects one of its runs, a capsule model if it has one."""
    by_run = {comparison.run.id: comparison for comparison in comparisons(runs, RUN.recent)}
    titles = {run_id: f"{each.run.dataset_name} · {each.folds_from}" for run_id, each in by_run.items()}
    if len(set(titles.values())) < len(titles):
        titles = {run_id: f"{title} · {_size(by_run[run_id])}" for run_id, title in titles.items()}
    about = "Only runs on the very same folds are compared. Runs on other folds are another choice in this list."
    gone = "" if RUN.asked in (None, *by_run) else why_gone()
    return by_run[RUN.selectbox("Dataset and folds", titles, gone=gone, width=380, help=about)]


def _size(comparison: Comparison) -> str:
    count = comparison.fold_count
    return f"{count} fold{'s' * (count > 1)} of {comparison.run.graphs:,} graphs"


def has_columns(target: Target) -> bool:
    return not target.exclusive and len(target.names) > 1


def pick_column(target: Target) -> int | None:
    if not has_columns(target):
        return None
    titles = {"": f"All {len(target.names)}, averaged"} | {name: name for name in target.names}
    name = TARGET.selectbox(target.noun.capitalize(), titles, width=180)
    return target.names.index(name) if name else None


def pick_metric(target: Target, column: int | None) -> Metric:
    metrics = {metric.flag: metric for metric in target.metrics}
    about = "\n".join(f"- **{metric.title}**: {metric.about}" for metric in target.metrics)
    flag = METRIC.selectbox("Metric", {flag: metric.title for flag, metric in metrics.items()}, width=160, help=about)
    return _measuring(metrics[flag], target, column)


def _measuring(metric: Metric, target: Target, column: int | None) -> Metric:
    return metric if column is None else on_column(metric, target, column)


def shown(comparison: Comparison, metric: Metric, column: int | None) -> Shown:
    """A crowd of variants waits behind a switch."""
    contenders, asked = comparison.contenders, (comparison.subject.run.id, METHOD.asked, AGAINST.asked)
    crowd = [each for each in contenders if each.run.changed and not any(run.id in asked for run in each.runs)]
    if len(crowd) > CROWD and not VARIANTS.toggle(f"Show {len(crowd)} more with changed settings"):
        contenders = [each for each in contenders if each not in crowd]
    return Shown(comparison, rank(contenders, metric), metric, column)


def pick_contender(param: view.Choice, label: str, among: Sequence[Contender], default: Contender) -> Contender:
    # The list is sorted by name, so that it holds still while new folds change the ranking.
    by_run = {
        max(each.runs, key=lambda run: run.id == param.asked).id: each
        for each in sorted(among, key=lambda each: each.label.lower())
    }
    usual = next(run_id for run_id, each in by_run.items() if each is default)
    gone = "This link asks for a run that has no results on these folds. It may have been deleted."
    titles = {run_id: each.label for run_id, each in by_run.items()}
    return by_run[param.selectbox(label, titles, usual, gone=gone, width=280)]
