"""A run as one HTML file, for someone without CapsLens. It has no script and asks nothing of a network."""

from importlib.resources import files
from os import PathLike
from pathlib import Path

from capsmodel import store
from capsmodel.analysis.comparison import comparisons
from capsmodel.analysis.report import findings, results
from capsmodel.analysis.report.markup import paragraph, section
from capsmodel.atomic import write_atomically
from capsmodel.plots.drawing.svg import element
from capsmodel.store.predictors import finished_folds
from capsmodel.store.runs import Run

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def report(run: Run, file: str | PathLike[str], target: str | None = None) -> None:
    """Write the data, protocol, results, patterns, maps, worked examples and commands of a run as one HTML file.

    Args:
        target: The class, label or number that patterns, maps and examples are about. Default: the wanted one.
    """
    write_atomically(Path(file), page(run, run.target.column_of(target)).encode())


def page(run: Run, column: int) -> str:
    folds = finished_folds(run)
    related = next(each for each in comparisons(store.list_runs(), run.id) if each.run.id == run.id)
    body = [
        element("h1", (), run.name or f"{run.title} on {run.dataset_name}"),
        paragraph(f"Run {run.id}, started on {run.created:%Y-%m-%d}. Made with CapsLens.", "aside"),
        section("Results", *results.standings(related)),
        section("Data", *results.data(run)),
        section("Protocol", *results.protocol(run, related.folds_from)),
    ]
    if run.has_capsules:
        body += [
            section("Patterns", *findings.patterns(run, folds, column)),
            section("Maps", *findings.maps(run, folds[0], column)),
            section("Worked examples", *findings.examples(run, folds[0], column)),
        ]
    body.append(section("To repeat this", *results.commands(related, column)))
    head = [
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        element("title", (), run.label),
        element("style", [(files(__package__) / "report.css").read_text("utf-8")]),
    ]
    return "<!doctype html>\n" + element("html", [element("head", head), element("body", body)], lang="en")
