"""`capsmodel compare`: a dataset's measured results, and the published ones apart from them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import typer

from capsmodel.cli.output import DatasetName, Json, note, print_json, print_table
from capsmodel.errors import InputError

if TYPE_CHECKING:
    from capsmodel.analysis.comparison import Comparison, Contender
    from capsmodel.evaluation.published import Quoted

app = typer.Typer()


@app.command()
def compare(dataset: DatasetName, as_json: Json = False) -> None:
    """Compare the runs on a dataset. Only runs on the same folds are set against each other."""
    from capsmodel import store
    from capsmodel.analysis import comparison
    from capsmodel.evaluation import published
    from capsmodel.store import catalogue

    name = entry.name if (entry := catalogue.find(dataset)) else dataset
    found = comparison.boards(run for run in store.list_runs() if run.dataset_name == name)
    boards, quoted = [board for board in found if board.entries], published.quoted(name)
    if not (entry or found or quoted):
        raise InputError(f"There is no dataset {dataset!r}, and no run on one.")
    if not boards:
        note(f"No run on {name} has a finished fold.")
    if as_json:
        measured = [_measured(board, entry) for board in boards for entry in board.entries]
        print_json({"dataset": name, "rows": measured + [_quoted(row) for row in quoted]})
    else:
        _print(boards, quoted)


def _measured(board: "Comparison", entry: "Contender") -> dict[str, Any]:
    results = {m.name: [None if math.isnan(value) else value for value in entry.result(m)] for m in board.metrics}
    return {
        "method": entry.run.method,
        "title": entry.label,
        "accuracy": results["accuracy"][0],
        "std": results["accuracy"][1],
        "folds": len(entry.trials),
        "measured": True,
        "folds_from": board.folds_from,
        "metrics": {name: {"mean": mean, "std": std} for name, (mean, std) in results.items()},
        "seconds": entry.seconds,
        "settings_tried": entry.tried,
        "runs": [run.id for run in entry.runs],
    }


def _quoted(row: "Quoted") -> dict[str, Any]:
    figures = {"accuracy": row.accuracy, "std": row.std, "folds": None, "measured": False}
    return {"method": row.method, "title": row.title, **figures, "source": row.source, "protocol": row.protocol}


def _print(boards: Sequence["Comparison"], quoted: Sequence["Quoted"]) -> None:
    for board in boards:
        typer.echo(f"Measured on {board.folds_from} (± is the standard deviation over folds)")
        print_table(
            ["Method", *(metric.title for metric in board.metrics), "Folds", "Seconds a fold"],
            ([e.label, *map(e.spread, board.metrics), len(e.trials), f"{e.seconds:.2f}"] for e in board.entries),
        )
        subject, headline = board.subject(), board.metrics[0]
        if rival := subject.rival(board.entries):
            typer.echo(f"{headline.title}: {subject.sentence(rival, headline)}")
        typer.echo()
    if quoted:
        typer.echo("Quoted from papers, not measured here")
        print_table(
            ["Method", "Accuracy", "Source", "Protocol"], ([r.title, r.spread, r.source, r.protocol] for r in quoted)
        )
