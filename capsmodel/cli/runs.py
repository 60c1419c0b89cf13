"""The commands that list, show, stop, resume, finish, name, remove and move runs."""

from pathlib import Path
from typing import Annotated

import typer

from capsmodel.cli import output
from capsmodel.cli.output import Background, Json, RunId

app = typer.Typer()


@app.command()
def runs(as_json: Json = False) -> None:
    """List the runs, newest first."""
    from capsmodel import store
    from capsmodel.cli import report

    found, unreadable = store.survey()
    for cause in unreadable.values():
        output.note(f"Warning: {cause}")
    report.print_runs(found, as_json)


@app.command()
def show(run_id: RunId, as_json: Json = False) -> None:
    """Show a run's status, settings and folds."""
    from capsmodel import store
    from capsmodel.cli import report

    run = store.open_run(run_id)
    for fold in run.stored_models():
        run.verify(fold)
    report.print_run(run, as_json)


@app.command()
def resume(run_id: RunId, background: Background = False, as_json: Json = False) -> None:
    """Go on with a run that was cancelled, interrupted or has failed."""
    from capsmodel import store
    from capsmodel.cli import report
    from capsmodel.execution import control

    control.resume(run := store.open_run(run_id))
    report.conclude(run, background, as_json)


@app.command()
def final(run_id: RunId, background: Background = False, as_json: Json = False) -> None:
    """Fit one more model of a finished run on all of its data. Predictions then use that one."""
    from capsmodel import store
    from capsmodel.cli import report
    from capsmodel.execution import control

    control.fit_final(run := store.open_run(run_id))
    report.conclude(run, background, as_json)


@app.command()
def rename(
    run_id: RunId, name: Annotated[str, typer.Argument(help="An empty one takes the name away.")], as_json: Json = False
) -> None:
    """Name a run. Its id stays."""
    from capsmodel import store
    from capsmodel.cli import report
    from capsmodel.execution import control

    report.print_run(control.rename(store.open_run(run_id), name), as_json)


@app.command()
def cancel(run_id: RunId, as_json: Json = False) -> None:
    """Stop a run. Its finished folds stay, and it can be resumed."""
    from capsmodel import store
    from capsmodel.cli import report
    from capsmodel.execution import control

    control.cancel(run := store.open_run(run_id))
    report.print_run(run, as_json)


@app.command()
def delete(run_id: RunId, as_json: Json = False) -> None:
    """Remove a run for good."""
    from capsmodel.execution import control

    control.delete(run_id)
    if as_json:
        output.print_json({"run": run_id})
    else:
        typer.echo(f"Deleted {run_id}.")


@app.command()
def export(
    run_id: RunId,
    file: Annotated[Path | None, typer.Argument(help="Default: RUN.zip in this folder.")] = None,
    as_json: Json = False,
) -> None:
    """Write a run and its dataset to one file."""
    from capsmodel import store
    from capsmodel.atomic import write_atomically
    from capsmodel.store import archive

    file = file or Path(f"{run_id}.zip")
    write_atomically(file, archive.export_run(store.open_run(run_id)))
    if as_json:
        output.print_json({"run": run_id, "file": str(file)})
    else:
        typer.echo(f"Wrote {file}.")


@app.command("import")
def import_run(file: Annotated[Path, typer.Argument(help="A file from `export`.")], as_json: Json = False) -> None:
    """Add an exported run to this workspace."""
    from capsmodel.cli import report
    from capsmodel.store import archive

    with file.open("rb") as content:
        report.print_run(archive.import_run(content), as_json)
