"""Runs on the terminal: their JSON, their tables and their progress. Commands import this when they need it."""

import time
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from capsmodel import store
from capsmodel.cli import output
from capsmodel.execution import status
from capsmodel.execution.status import State
from capsmodel.store.runs import Run


def document(run: Run, state: State) -> dict[str, Any]:
    """A run as the JSON of `train`, `show`, `runs`, `resume` and `cancel`."""
    summaries, score = run.summaries(), status.score(run)
    accuracies = [summary.test_accuracy for summary in summaries.values() if summary.test_accuracy is not None]
    facts = {
        "run": run.id,
        "name": run.name,
        "status": state.status,
        "metric": run.metric,
        "score": score and score.mean,
        "std": score and score.std,
        "accuracy": fmean(accuracies) if accuracies else None,
        "model": run.method,
        "dataset": run.dataset_name,
        "preset": run.preset,
        "settings": run.settings,
        "seed": run.seed,
        "repeats": run.repeats,
        "device": run.device,
        "progress": state.progress,
        "final": state.final and state.final.status,
        "folds": [{"fold": fold, "seed": run.seed_of(fold), **vars(summary)} for fold, summary in summaries.items()],
    }
    if precisions := [summary.test_pr_auc for summary in summaries.values() if summary.test_pr_auc is not None]:
        facts |= {"pr_auc": fmean(precisions), "pr_auc_floor": run.class_counts[run.rare or 0] / run.graphs}
    latest = _latest(state)
    return facts | {name: value for name in ("worker_pid", "error") if (value := getattr(latest, name))}


def _latest(state: State) -> State:
    """That of the folds, or once they are finished, of the final model if there is one."""
    return state.final if state.final and state.status == "finished" else state


def print_runs(runs: Sequence[Run], as_json: bool) -> None:
    states = status.states(runs)
    if as_json:
        output.print_json([document(run, states[run.id]) for run in runs])
    elif runs:
        labels = store.labels(runs)
        rows = [
            (
                run.id,
                now.status,
                f"{len(now.finished)}/{run.fold_count}",
                status.score(run),
                labels[run.id],
            )
            for run, now in zip(runs, states.values(), strict=True)
        ]
        output.print_table(["Run", "Status", "Folds", "Test", "What"], rows)
    else:
        typer.echo("No runs yet. Start one with `capsmodel train ChEMBL`.")


def print_run(run: Run, as_json: bool) -> None:
    state, summaries = status.state(run), run.summaries()
    if as_json:
        output.print_json(document(run, state))
    else:
        typer.echo(f"{run.id}: {store.labels([run])[run.id]}, {state.status}\n{run.command}")
        _print_folds(run)
        if state.final:
            typer.echo(f"Final model, on all {run.graphs:,} graphs: {state.final.status}")
    if run.family != "floor" and (stuck := [fold for fold, summary in summaries.items() if summary.one_class]):
        same = "one class" if run.target.exclusive else "the same"
        output.note(f"Warning: the model predicts {same} for every graph in fold {', '.join(map(str, stuck))}.")
    for note in dict.fromkeys(summary.device_note for summary in summaries.values() if summary.device_note):
        output.note(f"Warning: {note}")
    if details := _latest(state).details:
        output.note(details.rstrip())
    if error := _latest(state).error:
        output.note(f"Error: {error}")


def _print_folds(run: Run) -> None:
    def text(figure: float | None) -> str:
        return "undefined" if figure is None else status.figure_text(run.target.metric, figure)

    if rows := [
        (fold, run.seed_of(fold), text(s.validation_score), text(s.test_score), s.epochs, f"{s.train_seconds:.1f}")
        for fold, s in run.summaries().items()
    ]:
        output.print_table(["Fold", "Seed", "Validation", "Test", "Epochs", "Seconds"], rows)
    if score := status.score(run):
        floor = f"{run.target.floor_title.lower()}: {text(score.floor)}"
        typer.echo(f"Test: {score} over {score.folds} of {run.fold_count} folds ({floor})")


def follow(runs: Sequence[Run], title: str) -> list[State]:
    """Wait for the runs, with a bar on a terminal and otherwise a line for each finished fold."""
    console, total, told = Console(stderr=True), sum(run.fold_count for run in runs), -1
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(title, total=total)
        try:
            while (states := list(status.states(runs).values())) and any(now.busy for now in states):
                finished = sum(len(now.finished) for now in states)
                line = f"{title}: " + (f"{finished} of {total} folds" if finished < total else "the final model")
                if len(runs) == 1 and (left := _latest(states[0]).seconds_left):
                    line += f", about {status.duration(left)} left"
                done = sum(_latest(now).progress * run.fold_count for run, now in zip(runs, states, strict=True))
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
    unfinished = not background and _latest(follow([run], run.id)[0]).status != "finished"
    print_run(run, as_json)
    if unfinished:
        raise typer.Exit(1)
