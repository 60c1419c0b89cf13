"""`capsmodel study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capsmodel.cli import output
from capsmodel.cli.output import Assignments, Background, DatasetName, Json
from capsmodel.cli.train import DatasetHash, given_folds
from capsmodel.errors import InputError

if TYPE_CHECKING:
    from capsmodel.studies.findings import Findings

app = typer.Typer()


@app.command()
def study(
    kind: Annotated[
        str, typer.Argument(metavar="STUDY", help="modules, scalars, patchy-ablation, patchy-grid or search.")
    ],
    dataset: DatasetName,
    model: Annotated[str | None, typer.Option(help="The method that a search tunes; capsgnn by default.")] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUES", help="What a search tries: layers=2,3,4 or dropout=0..0.5. Repeatable."),
    ] = None,
    samples: Annotated[int | None, typer.Option(help="Search this many random points, not the whole grid.")] = None,
    preset: Annotated[str | None, typer.Option(help="paper for the papers' studies; tuned for a search.")] = None,
    assignments: Assignments = None,
    seed: Annotated[int, typer.Option(help="Seeds every run, and the points of a random search.")] = 0,
    repeats: Annotated[int, typer.Option(help="As for train.")] = 1,
    metric: Annotated[str | None, typer.Option(help="As for train. A search chooses by it.")] = None,
    folds: Annotated[int | None, typer.Option(help="As for train.")] = None,
    split_seed: Annotated[int, typer.Option(help="Seeds the folds, which all runs share.")] = 0,
    scheme: Annotated[str | None, typer.Option(help="As for train.")] = None,
    splits: Annotated[Path | None, typer.Option(help="As for train.")] = None,
    max_folds: Annotated[int | None, typer.Option(help="Train only the first so many folds of each run.")] = None,
    dataset_hash: DatasetHash = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the fits and estimate the time.")] = False,
    background: Background = False,
    as_json: Json = False,
) -> None:
    """Train a set of variants on the same folds. The same command again resumes it and reuses what is finished."""
    from capsmodel.cli import report
    from capsmodel.store import pinned
    from capsmodel.studies import designs, planning, records
    from capsmodel.studies.findings import findings

    designs.design(kind)  # refused before a dataset is fetched
    if unassigned := [axis for axis in vary or () if "=" not in axis]:
        raise InputError(f"--vary takes KEY=VALUES. Got {unassigned[0]!r}.")
    if splits and folds is not None:
        raise InputError("--splits and --folds both choose the folds. Give one of them.")
    graphs = pinned.load(dataset, dataset_hash)
    plan = planning.plan(
        kind,
        graphs,
        method=model,
        vary=output.parse_assignments(vary),
        samples=samples,
        preset=preset,
        overrides=output.parse_assignments(assignments),
        seed=seed,
        repeats=repeats,
        metric=metric,
        split_seed=split_seed,
        scheme=scheme,
        folds=given_folds(splits, scheme, graphs) or folds,
        max_folds=max_folds,
    )
    output.note(plan.forecast)
    if dry_run:
        if as_json:
            output.print_json({"study": kind, "runs": [], "fits": plan.fits, "seconds": plan.seconds})
        return
    started = records.start(plan)
    states = [] if background else report.follow(list(started.runs().values()), started.name)
    (_print_json if as_json else _print_tables)(findings(started))
    if any(state.status != "finished" for state in states):
        raise typer.Exit(1)


def _print_json(found: "Findings") -> None:
    from capsmodel.cli import report

    runs = [{"variant": row.variant.name, **report.document(row.run, row.state)} for row in found.rows]
    document: dict[str, object] = {"study": found.study.kind, "id": found.study.id, "runs": runs}
    if found.study.design.is_search:
        result = found.search_result()
        choices = list(map(vars, found.choices()))
        document |= {"metric": found.metric.word, "test": result and result[0], "choices": choices}
    output.print_json(document)


def _print_tables(found: "Findings") -> None:
    from capsmodel.studies import tables

    part, measure = found.study.design.judged_on, found.metric.word + found.metric.unit
    typer.echo(f"{found.study.name}. {tables.conditions(found)}\nMean {measure} ± standard deviation:")
    for table in filter(None, (tables.variants(found, part), tables.choices(found))):
        output.print_table(list(table[0]), [list(line.values()) for line in table])
    typer.echo(tables.verdict(found, part))
    if table := tables.paper(found):
        typer.echo(f"\n{tables.about_paper(found)}")
        output.print_table(list(table[0]), [list(line.values()) for line in table])
    for row in found.rows:
        if row.state.error:
            output.note(f"Error in {row.run.id}: {row.state.error}")
