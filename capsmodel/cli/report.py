"""Runs on the terminal: their JSON, their tables and their progress. Commands import this when they need it."""

import time
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from capsmodel.cli import output
from capsmodel.execution import status
from capsmodel.execution.status import State
from capsmodel.store.runs import Run


def document(run: Run, state: State) -> dict[str, Any]:
    """A run as the JSON of `train`, `show`, `runs`, `resume` and `cancel`."""
    summaries, score = run.summaries(), status.score(run)
    facts = {
        "run": run.id,
        "status": state.status,
        "accuracy": fmean(summary.test_accuracy for summary in summaries.values()) if summaries else None,
        "model": run.method,
        "dataset": run.dataset_name,
        "preset": run.preset,
        "settings": run.settings,
        "seed": run.seed,
        "progress": state.progress,
        "folds": [{"fold": fold, **vars(summary)} for fold, summary in summaries.items()],
    }
    if score and run.rare is not None:
        facts |= {"pr_auc": score.mean, "pr_auc_floor": score.floor}
    return facts | {name: value for name in ("worker_pid", "error") if (value := getattr(state, name))}


def print_runs(runs: Sequence[Run], as_json: bool) -> None:
    states = status.states(runs)
    if as_json:
        output.print_json([document(run, states[run.id]) for run in runs])
    elif runs:
        rows = [
            (
                run.id,
                run.method,
                run.dataset_name,
                now.status,
                f"{len(now.finished)}/{run.fold_count}",
                status.score(run),
            )
            for run, now in zip(runs, states.values(), strict=True)
        ]
        output.print_table(["Run", "Model", "Dataset", "Status", "Folds", "Test"], rows)
    else:
        typer.echo("No runs yet. Start one with `capsmodel train ChEMBL`.")


def print_run(run: Run, as_json: bool) -> None:
    state, summaries = status.state(run), run.summaries()
    if as_json:
        output.print_json(document(run, state))
    else:
        typer.echo(f"{run.id}: {run.title} on {run.dataset_name}, {state.status}\n{run.command}")
        if summaries:
            rows = [
                (fold, f"{s.validation_accuracy:.1%}", f"{s.test_accuracy:.1%}", s.epochs, f"{s.train_seconds:.1f}")
                for fold, s in summaries.items()
            ]
            output.print_table(["Fold", "Validation", "Test", "Epochs", "Seconds"], rows)
        if score := status.score(run):
            floor = f"{score.floor:.1%}" if run.rare is None else f"{score.floor:.2f}"
            typer.echo(f"Test: {score} over {score.folds} of {run.fold_count} folds (largest class always: {floor})")
    if run.family != "floor" and (stuck := [fold for fold, summary in summaries.items() if summary.one_class]):
        output.note(f"Warning: the model predicts one class for every graph in fold {', '.join(map(str, stuck))}.")
    if state.details:
        output.note(state.details.rstrip())
    if state.error:
        output.note(f"Error: {state.error}")


def follow(runs: Sequence[Run], title: str) -> list[State]:
    """Wait for the runs, with a bar on a terminal and otherwise a line for each finished fold."""
    console, total, told = Console(stderr=True), sum(run.fold_count for run in runs), -1
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(title, total=total)
        try:
            while (states := list(status.states(runs).values())) and any(now.active for now in states):
                finished = sum(len(now.finished) for now in states)
                line = f"{title}: {finished} of {total} folds"
                if len(runs) == 1 and (left := states[0].seconds_left):
                    line += f", about {status.duration(left)} left"
                done = sum(now.progress * run.fold_count for run, now in zip(runs, states, strict=True))
                progress.update(bar, completed=done, description=line)
                if finished != told and not console.is_terminal:
                    output.note(line)
                told = finished
                time.sleep(0.3)
        except KeyboardInterrupt:
            output.note("The training goes on in the background. `capsmodel cancel RUN` stops it.")
            raise
    return states


def conclude(run: Run, background: bool, as_json: bool) -> None:
    """Print the run, after waiting for it unless it is to go on in the background."""
    unfinished = not background and follow([run], run.id)[0].status != "finished"
    print_run(run, as_json)
    if unfinished:
        raise typer.Exit(1)
