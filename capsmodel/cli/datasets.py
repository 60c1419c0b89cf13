"""`capsmodel datasets`: list them, add your own, remove it again."""

from dataclasses import asdict
from typing import Annotated

import typer

from capsmodel.cli.output import Json, note, print_json, print_table
from capsmodel.cli.read import Files, Header, Label, Layout, Smiles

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


@datasets.command()
def add(
    files: Files,
    name: Annotated[str, typer.Option(help="The name to train it by.")],
    class_column: Annotated[str | None, typer.Option("--class", help="The column or attribute with the class.")] = None,
    threshold: Annotated[float | None, typer.Option(help="Divide a numeric class column at this value.")] = None,
    group: Annotated[str | None, typer.Option(help="A column whose equal values must stay in one fold.")] = None,
    attribute: Annotated[list[str] | None, typer.Option(help="A numeric node attribute to keep. Repeatable.")] = None,
    desalt: Annotated[bool, typer.Option("--desalt", help="Keep each molecule's largest organic fragment.")] = False,
    neutralise: Annotated[bool, typer.Option("--neutralise", help="Neutralise charges where possible.")] = False,
    drop_duplicates: Annotated[
        bool, typer.Option("--drop-duplicates", help="Keep one of each, and none where their classes differ.")
    ] = False,
    drop_small_classes: Annotated[
        bool, typer.Option("--drop-small-classes", help="Leave out classes with under ten graphs.")
    ] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an added dataset. Its runs stay.")] = False,
    label: Label = None,
    layout: Layout = None,
    header: Header = None,
    smiles: Smiles = None,
    as_json: Json = False,
) -> None:
    """Check your own graphs and add them as a dataset."""
    from capsmodel.data import importing
    from capsmodel.data.readers import Options, read_paths
    from capsmodel.store import catalogue

    cleaning = ("desalt",) * desalt + ("neutralise",) * neutralise
    reading = read_paths(files, Options(label, layout, header, smiles, tuple(attribute or ()), cleaning))
    recipe = importing.Recipe(class_column, threshold, group, drop_duplicates, drop_small_classes)
    imported = importing.build(reading, name, recipe)
    catalogue.add(dataset := imported.dataset, replace)
    classes = dict(zip(dataset.class_names, dataset.statistics.class_counts, strict=True))
    if as_json:
        said = {"notes": imported.notes, "warnings": imported.warnings}
        print_json({"name": dataset.name, "graphs": len(dataset), "classes": classes, **said})
        return
    note("\n".join([*imported.notes, *(f"Warning: {warning}" for warning in imported.warnings)]))
    typer.echo(f"Added {dataset.name}, with {len(dataset):,} graphs.")
    print_table(["Class", "Graphs"], classes.items())


@datasets.command()
def remove(name: Annotated[str, typer.Argument(help="A dataset that you added.")]) -> None:
    """Remove a dataset that you added. Its runs stay as they are."""
    from capsmodel.store import catalogue

    catalogue.remove(name)
    note(f"Removed {name}.")
