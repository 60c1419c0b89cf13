"""The tables of the Compare page."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from capsmodel.analysis.comparison import Comparison, Contender, Trial, group, pool
from capsmodel.data.splits import FOLDS
from capsmodel.evaluation import published
from capsmodel.evaluation.metrics import Metric
from capsmodel.store.runs import Run


def _provenance(entry: Contender) -> dict[str, object]:
    return {
        "Folds": len(entry.trials),
        "Seeds": entry.seeds,
        "Settings tried": entry.tried,
        "Variants run": entry.variants,
    }


def results(entries: Sequence[Contender], metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row per entry, as text for reading and for LaTeX."""
    return pd.DataFrame(
        {"Method": entry.label, **{m.title: entry.spread(m) for m in metrics}, **_provenance(entry)}
        for entry in entries
    )


def by_fold(entries: Sequence[Contender], metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row per run and fold, unrounded, with the command that reproduces it."""
    return pd.DataFrame(
        {"method": entry.label, "dataset": trial.run.dataset_name, "run": trial.run.id, "seed": trial.run.seed}
        | {"fold": trial.fold, **{metric.name: trial.value(metric) for metric in metrics}}
        | {"train_seconds": trial.summary.train_seconds, "settings_tried": trial.summary.tried}
        | {"chosen": ", ".join(f"{name}={value}" for name, value in trial.summary.chosen.items())}
        | {"command": trial.run.command}
        for entry in entries
        for trial in entry.every_trial
    )


def _predictions(trial: Trial) -> pd.DataFrame:
    (graphs, scores), run = trial.test_scores(), trial.run
    columns = {"run": run.id, "fold": trial.fold, "graph": graphs, "true": run.dataset().targets[graphs]}
    named = {f"score: {name}": scores[:, k] for k, name in enumerate(run.class_names)}
    return pd.DataFrame({**columns, "predicted": scores.argmax(axis=1), **named})


def predictions(entry: Contender, folds_of: Contender | None = None) -> pd.DataFrame:
    """The test graphs of each fold under its lowest seed; only on the folds shared with `folds_of`, if given."""
    shared = sorted(entry.shared_folds(folds_of or entry))
    return pd.concat([_predictions(entry.trials[key][0]) for key in shared], ignore_index=True)


def named(table: pd.DataFrame, run: Run) -> pd.DataFrame:
    """A table of predictions with the names of its graphs and classes."""
    graphs, classes = run.dataset().graphs, dict(enumerate(run.class_names))
    table = table.assign(**{column: table[column].map(classes) for column in table.filter(regex="^(true|predicted)")})
    table.insert(list(table).index("graph") + 1, "name", [graphs[index].name for index in table["graph"]])
    return table


def every_prediction(entries: Sequence[Contender]) -> pd.DataFrame:
    parts = [_predictions(trial).assign(method=entry.label) for entry in entries for trial in entry.every_trial]
    table = pd.concat(parts, ignore_index=True)
    return named(table[["method", *table.columns[:-1]]], entries[0].run)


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
    columns: dict[str, list[Run]] = {}
    for same in group(runs, lambda run: run.fold_keys[0] if run.scheme == "given" else (run.dataset_hash, run.scheme)):
        run = same[0]
        notes = [f"{run.scheme} folds"] * (run.scheme != "random") + ["PR-AUC"] * (run.rare is not None)
        title = f"{run.dataset_name} ({', '.join(notes)})" if notes else run.dataset_name
        columns[f"{title} [{run.fold_keys[0][:6]}]" if title in columns else title] = same
    rows = []
    for title, same in columns.items():
        entries, headline = pool(same), Comparison(tuple(same)).metrics[0]
        coverage = [frozenset(entry.trials) for entry in entries]
        usual = max(Counter(coverage).items(), key=lambda pair: (pair[1], len(pair[0])), default=[None])[0]
        for entry, folds in zip(entries, coverage, strict=True):
            result = entry.spread(headline) + f" ({len(folds)} folds)" * (len(folds) != FOLDS) + " †" * (folds != usual)
            cell = {"Method": entry.label, "Dataset": title, "Result": result.replace("(1 folds)", "(1 fold)")}
            rows.append(cell | _provenance(entry) | {"Runs": ", ".join(run.id for run in entry.runs)})
    return pd.DataFrame(rows)


def overview(long: pd.DataFrame) -> pd.DataFrame:
    wide = long.pivot(index="Method", columns="Dataset", values="Result")
    return wide.sort_index(key=lambda labels: labels.str.lower()).fillna("").rename_axis(columns=None).reset_index()


def latex(table: pd.DataFrame, note: str) -> str:
    """A `tabular` for the booktabs package, under a comment that says what it holds."""
    columns = "l" + "r" * (table.shape[1] - 1)
    body = table.to_latex(index=False, escape=True, column_format=columns)
    return f"% {' '.join(note.split())}\n" + body.replace("±", r"$\pm$").replace("†", r"$^\dagger$")
