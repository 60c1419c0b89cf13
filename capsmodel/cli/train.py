"""`capsmodel train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capsmodel import limits
from capsmodel.cli import output
from capsmodel.cli.output import Assignments, Background, DatasetName, Json
from capsmodel.errors import InputError

if TYPE_CHECKING:
    from capsmodel.data.dataset import Dataset
    from capsmodel.data.splits import Fold

app = typer.Typer()


def given_folds(splits: Path | None, scheme: str | None, dataset: "Dataset") -> "tuple[Fold, ...] | None":
    """The folds in the file that `--splits` names, if it names one."""
    from capsmodel.data.splits import read_splits

    if splits is None:
        return None
    if scheme:
        raise InputError("--splits and --scheme both choose the folds. Give one of them.")
    limits.check(splits.stat().st_size, limits.UPLOAD_BYTES, "bytes in one file")
    return read_splits(splits.read_bytes(), dataset)


@app.command()
def train(
    dataset: DatasetName,
    model: Annotated[str, typer.Option(help="capsgnn, patchycaps, a baseline, or a plugin's method.")] = "capsgnn",
    preset: Annotated[str | None, typer.Option(help="tuned (the default) or paper.")] = None,
    assignments: Assignments = None,
    seed: Annotated[int, typer.Option(help="Seeds the weights and the order of batches.")] = 0,
    split_seed: Annotated[int, typer.Option(help="Seeds the division into folds.")] = 0,
    scheme: Annotated[str | None, typer.Option(help="Folds by: random, cluster, scaffold or group.")] = None,
    splits: Annotated[Path | None, typer.Option(help="A JSON file of folds, such as published ones.")] = None,
    max_folds: Annotated[int | None, typer.Option(help="Train only the first so many folds.")] = None,
    background: Background = False,
    as_json: Json = False,
) -> None:
    """Train a model on the ten folds of a dataset."""
    from capsmodel import registry
    from capsmodel.cli import report
    from capsmodel.execution import control
    from capsmodel.store import catalogue

    method, overrides = registry.method(model), output.parse_assignments(assignments)
    graphs = catalogue.load(dataset)
    folds = given_folds(splits, scheme, graphs)
    if warning := method.cost(graphs.statistics, method.configure(graphs.statistics, preset, overrides)).warning:
        output.note(f"Warning: {warning}")
    run = control.submit(
        graphs,
        model,
        preset=preset,
        overrides=overrides,
        seed=seed,
        split_seed=split_seed,
        scheme=scheme,
        folds=folds,
        max_folds=max_folds,
    )
    report.conclude(run, background, as_json)
