"""`capsmodel datasets`: list them, add your own, remove it again."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from capsmodel.cli import read
from capsmodel.cli.output import Json, note, print_json, print_table, reporting_progress

if TYPE_CHECKING:
    from capsmodel.data.importing import Imported

app, datasets = typer.Typer(), typer.Typer()
app.add_typer(datasets, name="datasets")


@datasets.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: Json = False) -> None:
    """List the datasets, or add or remove one of your own."""
    if context.invoked_subcommand:
        return
    from capsmodel.store import catalogue

    entries = catalogue.entries()
    if as_json:
        print_json([asdict(entry) for entry in entries])
        return
    rows = ([entry.name, entry.source, "yes" if entry.available else "by download", entry.about] for entry in entries)
    print_table(["Dataset", "Source", "Here", "About"], rows)


def _of_target(*flags: str, **details: Any) -> Any:
    return typer.Option(*flags, rich_help_panel="Target", **details)


@datasets.command()
def add(
    files: read.Files,
    name: Annotated[str, typer.Option(help="The name to train it by.")],
    classes: Annotated[
        list[str] | None,
        _of_target(
            "--class", metavar="COLUMN", help="The column with the class. Repeat it, or use *, for yes/no labels."
        ),
    ] = None,
    values: Annotated[
        list[str] | None, _of_target("--value", metavar="COLUMN", help="A column of numbers to predict. Repeatable.")
    ] = None,
    threshold: Annotated[float | None, _of_target(help="Divide a numeric class column at this value.")] = None,
    logarithm: Annotated[bool, _of_target("--log", help="Predict the values' logarithm, to base 10.")] = False,
    wanted: Annotated[
        str | None,
        _of_target("--positive", "--wanted", help="The class or label that rankings seek; for numbers, high or low."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A column that says train, valid or test.")
    ] = None,
    group: Annotated[str | None, typer.Option(help="A column whose equal values must stay in one fold.")] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Keep these rows, as of one unit. Repeatable.")
    ] = None,
    attribute: Annotated[list[str] | None, typer.Option(help="A numeric node attribute to keep. Repeatable.")] = None,
    desalt: Annotated[bool, typer.Option("--desalt", help="Keep each molecule's largest organic fragment.")] = False,
    neutralise: Annotated[bool, typer.Option("--neutralise", help="Neutralise charges where possible.")] = False,
    drop_duplicates: Annotated[
        bool, typer.Option("--drop-duplicates", help="Keep one of each: none of two classes, the mean of two numbers.")
    ] = False,
    drop_small_classes: Annotated[
        bool, typer.Option("--drop-small-classes", help="Leave out classes with under ten graphs.")
    ] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an added dataset. Its runs stay.")] = False,
    label: read.Label = None,
    layout: read.Layout = None,
    header: read.Header = None,
    smiles: read.Smiles = None,
    encoding: read.Encoding = None,
    directed: read.Directed = False,
    weight: read.Weight = None,
    min_weight: read.MinWeight = None,
    strongest: read.Strongest = None,
    as_json: Json = False,
) -> None:
    """Check your own graphs and add them as a dataset."""
    from capsmodel.data import importing
    from capsmodel.data.readers import Options, read_paths
    from capsmodel.store import catalogue

    catalogue.check_name(name.strip(), replace)
    options = Options(
        label=label,
        layout=layout,
        header=header,
        smiles=smiles,
        attributes=tuple(attribute or ()),
        cleaning=("desalt",) * desalt + ("neutralise",) * neutralise,
        encoding=encoding,
        directed=directed,
        weight=weight,
        min_weight=min_weight,
        strongest=strongest,
    )
    choices = importing.Choices(
        classes=tuple(classes or ()),
        values=tuple(values or ()),
        threshold=threshold,
        logarithm=logarithm,
        wanted=wanted,
        split=split,
        group=group,
        only=tuple(only or ()),
        drop_duplicates=drop_duplicates,
        drop_small_classes=drop_small_classes,
    )
    with reporting_progress():
        imported = importing.build(read_paths(files, options), name, choices)
    catalogue.add(imported.dataset, replace)
    _report(imported, as_json)


def _report(imported: "Imported", as_json: bool) -> None:
    dataset, target = imported.dataset, imported.dataset.target
    counts = dict(zip(target.names, dataset.statistics.class_counts, strict=True))
    if as_json:
        described = {"name": dataset.name, "graphs": len(dataset), "classes": counts if target.exclusive else None}
        described |= {"target": target.kind, "columns": None if target.exclusive else counts}
        described |= {"ranked_by": target.ranked_by(target.wanted), "scheme": dataset.fold_scheme}
        print_json(described | {"notes": imported.notes, "warnings": imported.warnings})
        return
    note("\n".join([*imported.notes, *(f"Warning: {warning}" for warning in imported.warnings)]))
    typer.echo(f"Added {dataset.name}, with {len(dataset):,} graphs.")
    print_table([target.noun.capitalize(), "Graphs" if target.exclusive else "Graphs measured"], counts.items())


@datasets.command()
def remove(name: Annotated[str, typer.Argument(help="A dataset that you added.")]) -> None:
    """Remove a dataset that you added. Its runs stay as they are."""
    from capsmodel.store import catalogue

    catalogue.remove(name)
    note(f"Removed {name}.")
