"""`capsmodel compare`: a dataset's measured results, and the published ones apart from them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import typer

from capsmodel.cli.output import DatasetName, Json, note, print_json, print_table
from capsmodel.errors import InputError

if TYPE_CHECKING:
    from capsmodel.analysis.comparison import Comparison
    from capsmodel.analysis.contender import Contender
    from capsmodel.data.targets import Metric
    from capsmodel.evaluation.published import Quoted

app = typer.Typer()


@app.command()
def compare(dataset: DatasetName, as_json: Json = False) -> None:
    """Compare the runs on a dataset. Only runs on the same folds are set against each other."""
    from capsmodel import store
    from capsmodel.analysis.comparison import comparisons
    from capsmodel.evaluation import published
    from capsmodel.store import catalogue

    name = listing.name if (listing := catalogue.find(dataset)) else dataset
    found = comparisons(run for run in store.list_runs() if run.dataset_name == name)
    measured, quoted = [comparison for comparison in found if comparison.contenders], published.quoted(name)
    if not (listing or found or quoted):
        raise InputError(f"There is no dataset {dataset!r}, and no run on one.")
    if not measured:
        note(f"No run on {name} has a finished fold.")
    if as_json:
        rows = [_measured(comparison, contender) for comparison in measured for contender in comparison.contenders]
        print_json({"dataset": name, "rows": rows + [_quoted(row) for row in quoted]})
    else:
        _print(measured, quoted)


def _measured(comparison: "Comparison", contender: "Contender") -> dict[str, Any]:
    from capsmodel.analysis.comparison import floor
    from capsmodel.analysis.contender import on_column

    def result(metric: "Metric") -> dict[str, float | None]:
        return dict(zip(("mean", "std"), map(_known, contender.result(metric)), strict=True))

    target = comparison.target
    results = {metric.name: result(metric) for metric in target.metrics}
    headline = results[target.metric.name]
    accuracy = results["accuracy"] if target.exclusive else None
    columns = [] if target.exclusive else list(enumerate(target.names))
    return {
        "method": contender.run.method,
        "title": contender.label,
        "accuracy": accuracy and accuracy["mean"],
        "std": (accuracy or headline)["std"],
        "folds": len(contender.trials),
        "measured": True,
        "metric": target.metric.flag,
        "score": headline["mean"],
        "floor": _known(floor([contender], target.metric)),
        "seeds": contender.seeds,
        "folds_from": comparison.folds_from,
        "metrics": results,
        **({"columns": {name: result(on_column(target.metric, target, k)) for k, name in columns}} if columns else {}),
        "seconds": contender.seconds,
        "settings_tried": contender.tried,
        "runs": [run.id for run in contender.runs],
    }


def _known(figure: float) -> float | None:
    return None if math.isnan(figure) else figure


def _quoted(row: "Quoted") -> dict[str, Any]:
    figures = {"accuracy": row.accuracy, "std": row.std, "folds": None, "measured": False}
    return {"method": row.method, "title": row.title, **figures, "source": row.source, "protocol": row.protocol}


def _print(comparisons: Sequence["Comparison"], quoted: Sequence["Quoted"]) -> None:
    from capsmodel.analysis.comparison import about_spread, floor

    for comparison in comparisons:
        contenders, target = comparison.contenders, comparison.target
        typer.echo(f"Measured on {comparison.folds_from}. {about_spread(contenders)}")
        print_table(
            ["Method", *(metric.title for metric in target.metrics), "Folds", "Seeds", "Seconds a fold"],
            (
                [each.label, *map(each.spread, target.metrics), len(each.trials), each.seeds, f"{each.seconds:.2f}"]
                for each in contenders
            ),
        )
        if not math.isnan(figure := floor(contenders, target.metric)):
            typer.echo(f"Floor ({target.floor_title.lower()}): {target.metric.title} {target.metric.text(figure)}")
        if rival := comparison.subject.rival(contenders):
            typer.echo(f"{target.metric.title}: {comparison.subject.sentence(rival, target.metric)}")
        typer.echo()
    if quoted:
        typer.echo("Quoted from papers, not measured here")
        print_table(
            ["Method", "Accuracy", "Source", "Protocol"], ([r.title, r.spread, r.source, r.protocol] for r in quoted)
        )
