"""The `capsmodel` command. Its modules import the library inside their commands, so that it starts quickly."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from capsmodel.cli import compare, dashboard, datasets, findings, predict, read, runs, study, train
from capsmodel.cli.output import note
from capsmodel.errors import CapsError

app = typer.Typer(help="Train capsule networks on graphs and see what they learned.", add_completion=False)
for module in (dashboard, datasets, train, runs, compare, read, predict, findings, study):
    app.add_typer(module.app)


def _name_plugins(files: list[Path] | None) -> None:
    if files:
        from capsmodel import plugins, registry

        os.environ[plugins.VARIABLE] = os.pathsep.join([*plugins.named(), *(str(file.resolve()) for file in files)])
        if errors := registry.plugin_errors():
            raise errors[0]


def _name_scheduler(address: str | None) -> None:
    if address:
        os.environ["CAPSMODEL_SCHEDULER"] = address


def _environment(
    plugin: Annotated[
        list[Path] | None,
        typer.Option(callback=_name_plugins, expose_value=False, help="A Python file with methods of your own."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(callback=_name_scheduler, expose_value=False, help="Work on the Dask cluster at this address."),
    ] = None,
) -> None:
    """Options that set the environment, which carries them to the library and to the dashboard's process."""


def command() -> Any:
    """The whole command, with `--plugin` and `--scheduler` on each subcommand that they affect."""
    shared = typer.Typer(add_completion=False)
    shared.command()(_environment)
    plugin, scheduler = typer.main.get_command(shared).params
    group: Any = typer.main.get_command(app)
    for name, subcommand in group.commands.items():
        if name in ("dashboard", "train", "resume", "final", "study", "predict"):
            subcommand.params += [plugin, scheduler]
        elif name in ("explain", "patterns", "report"):
            subcommand.params += [plugin]
    return group


def run(arguments: list[str]) -> int:
    """Run the command and return its exit code. Bad input gives 2, and one line that names the cause."""
    try:
        return command().main(arguments or ["--help"], "capsmodel", standalone_mode=False) or 0
    except typer.TyperException as error:
        cause = error.format_message()
    except CapsError as error:
        from capsmodel.plugins import own_traceback

        if details := own_traceback(error):
            note(details.rstrip())
        cause = str(error)
    except OSError as error:
        cause = f"{error.strerror or error}" + (f": {error.filename}" if error.filename else ".")
    note(f"Error: {' '.join(cause.splitlines())}")
    return 2


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # its encoding, cp1252 say, may lack a letter of a user's name
            stream.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))
