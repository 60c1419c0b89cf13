"""What commands share: options, and printing. Results go to standard output, all else to standard error."""

import json
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Annotated, Any

import typer

from capsmodel import progress
from capsmodel.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Background = Annotated[bool, typer.Option("--background", help="Return at once; the training goes on.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, as `capsmodel runs` lists it.")]
DatasetName = Annotated[str, typer.Argument(metavar="DATASET", help="A name that `capsmodel datasets` lists.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. Repeatable.")
]


def parse_assignments(assignments: Iterable[str] | None) -> dict[str, str]:
    pairs = [assignment.partition("=") for assignment in assignments or ()]
    for key, equals, _ in pairs:
        if not equals:
            raise InputError(f"--set takes KEY=VALUE. Got {key!r}.")
    return {key.strip(): value.strip() for key, _, value in pairs}


def print_json(document: Any) -> None:
    typer.echo(json.dumps(document, indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned plain text. No cell is cut or wrapped, so an id can always be copied."""
    lines = [list(columns), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        text = "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        typer.secho(text.rstrip(), bold=number == 0 or None)


def reporting_progress() -> AbstractContextManager[None]:
    return progress.watched(lambda what, share: note(f"{what}: {share:.0%}"))


def note(message: str) -> None:
    typer.echo(message, err=True)
