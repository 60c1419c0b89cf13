"""`capsmodel patterns` and `capsmodel report`."""

from pathlib import Path
from typing import Annotated

import typer

from capsmodel.cli.output import Json, RunId, note, print_json, print_table, reporting_progress
from capsmodel.errors import InputError

app = typer.Typer()
For = Annotated[str | None, typer.Option("--for", help="The class, label or number. Default: the wanted one.")]


@app.command()
def patterns(
    run_id: RunId,
    target: For = None,
    smarts: Annotated[str | None, typer.Option(help="Weigh this one group in place of the search.")] = None,
    as_json: Json = False,
) -> None:
    """Rank the substructures that drive a capsule model's answers, beside what was measured."""
    from capsmodel import store
    from capsmodel.analysis.patterns import patterns as find
    from capsmodel.plots import patterns as words

    run = store.open_run(run_id)
    with reporting_progress():
        found, column = find(run, target, smarts=smarts), run.target.column_of(target)
    if as_json:
        print_json({"patterns": [each.to_json() for each in found], "for": run.target.names[column]})
    elif not found:
        note("No test graph has that group." if smarts else "No substructure occurs in enough test graphs.")
    else:
        note(words.about_effects(run.target, column, run.dataset()))
        measured = f"{words.measured_title(run.target, column)} with"
        print_table(
            ["Pattern", "Graphs", "Effect (95%)", "Folds agreeing", measured, "without", "Supported", "SMARTS"],
            (
                [
                    *(each.name, each.graphs, words.effect_text(each), f"{each.folds_agreeing} of {each.folds}"),
                    *(words.measured_text(value, run.target) for value in (each.measured_with, each.measured_without)),
                    *("yes" if each.supported else "no", each.smarts),
                ]
                for each in found
            ),
        )


@app.command()
def report(
    run_id: RunId,
    file: Annotated[Path, typer.Argument(help="Where to write it, such as report.html.")],
    target: For = None,
    as_json: Json = False,
) -> None:
    """Write a run's data, protocol, results, patterns, maps and examples as one HTML file that opens offline."""
    from capsmodel import store
    from capsmodel.analysis.report import report as write

    run = store.open_run(run_id)
    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so its file must end in .html. Got {file.name!r}.")
    with reporting_progress():
        write(run, file, target)
    if as_json:
        print_json({"run": run.id, "file": str(file)})
    else:
        note(f"Wrote {file}.")
