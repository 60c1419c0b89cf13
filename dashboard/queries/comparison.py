"""The tables of the Compare page."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from capsmodel.analysis.comparison import Comparison, floor, group, pool
from capsmodel.analysis.contender import Contender, on_column
from capsmodel.data.splits import FOLDS
from capsmodel.data.targets import Metric, Target
from capsmodel.data.targets.classes import ACCURACY
from capsmodel.evaluation import published
from capsmodel.store.runs import Run


def _provenance(contender: Contender) -> dict[str, object]:
    return {
        "Folds": len(contender.trials),
        "Seeds": contender.seeds,
        "Settings tried": contender.tried,
        "Variants run": contender.variants,
    }


def results(contenders: Sequence[Contender], metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row per contender, as text for reading and for LaTeX."""
    return pd.DataFrame(
        {"Method": contender.label, **{m.title: contender.spread(m) for m in metrics}, **_provenance(contender)}
        for contender in contenders
    )


def by_fold(contenders: Sequence[Contender], metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row per run and fold, unrounded, with the command that reproduces it."""
    return pd.DataFrame(
        {"method": contender.label, "dataset": trial.run.dataset_name, "run": trial.run.id}
        | {"seed": trial.run.seed_of(trial.fold), "fold": trial.fold}
        | {metric.name: trial.value(metric) for metric in metrics}
        | {"train_seconds": trial.summary.train_seconds, "settings_tried": trial.summary.tried}
        | {"chosen": ", ".join(f"{name}={value}" for name, value in trial.summary.chosen.items())}
        | {"command": trial.run.command}
        for contender in contenders
        for trial in contender.every_trial
    )


def as_drawn(contenders: Sequence[Contender], metric: Metric) -> pd.DataFrame:
    """A row per run and fold, in the units of a chart."""
    return pd.DataFrame(
        {"method": contender.label, "run": trial.run.id, "seed": trial.run.seed_of(trial.fold)}
        | {"fold": trial.run.split_keys.index(key) + 1, metric.title + metric.unit: metric.scale * trial.value(metric)}
        for contender in contenders
        for key, trials in contender.trials.items()
        for trial in trials
    )


def by_column(contenders: Sequence[Contender], target: Target, metric: Metric) -> pd.DataFrame:
    """A row per label or number, and a column per contender."""
    metrics = {name: on_column(metric, target, column) for column, name in enumerate(target.names)}
    rows = [
        [name, *(contender.spread(own) for contender in contenders), own.text(floor(contenders, own))]
        for name, own in metrics.items()
    ]
    return pd.DataFrame(rows, columns=[target.noun.capitalize(), *(each.label for each in contenders), "Floor"])


def quoted(dataset: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Method": row.title,
            "Quoted accuracy": row.spread,
            "Source": row.source,
            "Protocol": row.protocol,
        }
        for row in published.quoted(dataset)
    )


def cells(runs: Sequence[Run]) -> pd.DataFrame:
    """The methods × datasets table in long form. Split seeds are pooled; other ways to make folds get own columns."""
    rows, titles = [], set()
    for same in group(runs, lambda run: run.fold_keys[0] if run.scheme == "given" else (run.dataset_hash, run.scheme)):
        run, metric = same[0], Comparison(tuple(same)).target.metric
        folds_from = {"random": "", "split": "its split"}.get(run.scheme, f"{run.scheme} folds")
        notes = ", ".join(filter(None, [folds_from, metric.title * (metric.name != ACCURACY.name)]))
        title = f"{run.dataset_name} ({notes})" if notes else run.dataset_name
        titles.add(title := f"{title} [{run.fold_keys[0][:6]}]" if title in titles else title)
        contenders = pool(same)
        coverage = [frozenset(contender.trials) for contender in contenders]
        usual = max(Counter(coverage).items(), key=lambda pair: (pair[1], len(pair[0])), default=[None])[0]
        for contender, folds in zip(contenders, coverage, strict=True):
            count = f" ({len(folds)} fold{'s' * (len(folds) > 1)})" * (len(folds) != FOLDS)
            result = contender.spread(metric) + count + " †" * (folds != usual)
            cell = {"Method": contender.label, "Dataset": title, "Result": result}
            rows.append(cell | _provenance(contender) | {"Runs": ", ".join(run.id for run in contender.runs)})
    return pd.DataFrame(rows)


def about_cells(long: pd.DataFrame) -> str:
    """What the table holds, true of its numbers of folds."""
    counts = sorted(set(long["Folds"]))
    folds = f"{counts[0]} fold{'s' * (counts[0] > 1)}"
    if len(counts) > 1:
        folds = "the number of folds in brackets" + f", otherwise {FOLDS}" * (FOLDS in counts)
    over = (
        "seeds"
        if counts == [1]
        else "folds, each averaged over its seeds" + "; for one fold, over seeds" * (1 in counts)
    )
    marked = " † marks a cell on other folds than most of its column." * bool(long["Result"].str.contains("†").any())
    return (
        f"Test accuracy in percent, or the metric in the heading, over {folds}. ± is the standard deviation over "
        f"{over}. Each split seed adds its folds.{marked}"
    )


def overview(long: pd.DataFrame) -> pd.DataFrame:
    wide = long.pivot(index="Method", columns="Dataset", values="Result")
    return wide.sort_index(key=lambda labels: labels.str.lower()).fillna("").rename_axis(columns=None).reset_index()


def latex(table: pd.DataFrame, note: str) -> str:
    """A `tabular` for the booktabs package, under a comment that says what it holds."""
    columns = "l" + "r" * (table.shape[1] - 1)
    body = table.to_latex(index=False, escape=True, column_format=columns)
    return f"% {' '.join(note.split())}\n" + body.replace("±", r"$\pm$").replace("†", r"$^\dagger$")
