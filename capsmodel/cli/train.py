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


DatasetHash = Annotated[
    str | None, typer.Option(metavar="HASH", help="Train on the very data that a run had, as its command says.")
]


def given_folds(
    splits: Path | None, scheme: str | None, dataset: "Dataset", whole: bool = True
) -> "tuple[Fold, ...] | None":
    """The folds in the file that `--splits` names, if it names one."""
    from capsmodel.data.splits import read_splits

    if splits is None:
        return None
    if scheme:
        raise InputError("--splits and --scheme both choose the folds. Give one of them.")
    limits.check(splits.stat().st_size, limits.UPLOAD_BYTES, "bytes in one file")
    return read_splits(splits.read_bytes(), dataset, whole)


@app.command()
def train(
    dataset: DatasetName,
    model: Annotated[str, typer.Option(help="capsgnn, patchycaps, a baseline, or a plugin's method.")] = "capsgnn",
    preset: Annotated[str | None, typer.Option(help="tuned (the default) or paper.")] = None,
    assignments: Assignments = None,
    seed: Annotated[int, typer.Option(help="Seeds the weights and the order of batches.")] = 0,
    repeats: Annotated[int, typer.Option(help="Train the same folds with so many seeds, from --seed on.")] = 1,
    metric: Annotated[
        str | None,
        typer.Option(help="Chooses epochs and settings, and is the score: accuracy, roc-auc, pr-auc, rmse or mae."),
    ] = None,
    folds: Annotated[int | None, typer.Option(help="How many folds. Default: the dataset's split, or ten.")] = None,
    split_seed: Annotated[int, typer.Option(help="Seeds the division into folds.")] = 0,
    scheme: Annotated[str | None, typer.Option(help="Folds by: random, cluster, scaffold, group or split.")] = None,
    splits: Annotated[Path | None, typer.Option(help="A JSON file of folds, such as published ones.")] = None,
    max_folds: Annotated[int | None, typer.Option(help="Train only the first so many folds.")] = None,
    device: Annotated[str, typer.Option(help="Where networks train: auto, cpu or cuda.")] = "auto",
    name: Annotated[str | None, typer.Option(help="What lists and pages call the run.")] = None,
    dataset_hash: DatasetHash = None,
    background: Background = False,
    as_json: Json = False,
) -> None:
    """Train a model on the folds of a dataset."""
    from capsmodel import registry
    from capsmodel.cli import report
    from capsmodel.data import schemes
    from capsmodel.execution import control
    from capsmodel.store import pinned

    method, overrides = registry.method(model), output.parse_assignments(assignments)
    if splits and folds is not None:
        raise InputError("--splits and --folds both choose the folds. Give one of them.")
    graphs = pinned.load(dataset, dataset_hash)
    run = control.submit(
        graphs,
        model,
        name=name,
        preset=preset,
        overrides=overrides,
        metric=metric,
        seed=seed,
        repeats=repeats,
        device=device,
        split_seed=split_seed,
        scheme=scheme,
        # A run's own folds, which may have come from Python, need not use every graph.
        folds=given_folds(splits, scheme, graphs, whole=dataset_hash is None) or folds,
        max_folds=max_folds,
    )
    slow = method.cost(graphs.statistics, method.configure(graphs.statistics, preset, overrides)).warning
    for warning in filter(None, [slow, *schemes.doubts(graphs, run.splits)]):
        output.note(f"Warning: {warning}")
    report.conclude(run, background, as_json)
