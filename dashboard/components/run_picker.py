"""The run, fold, graph and target, which follow the user from page to page, and the capsule channel."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capsmodel import store
from capsmodel.execution import status
from capsmodel.store.runs import Run
from dashboard import layout, view
from dashboard.components.progress import wait_for_first_fold
from dashboard.queries import runs

RUN = view.Choice("run", follows=True)
FOLD = view.Choice("fold", within=RUN, follows=True)  # counts from 0, as `graph` does
GRAPH = view.Choice("graph", within=RUN, follows=True)
TARGET = view.Choice("target", within=RUN, follows=True)  # the name of a label or number
CHANNEL = view.Choice("channel", within=RUN, adapts=True)
_FINAL = "final"


def why_gone() -> str:
    """What to say of the URL's run, where a page does not offer it."""
    readable, damaged = store.survey()
    if run := next((run for run in readable if run.id == RUN.asked), None):
        return f"{run.label} has no capsules to show. Compare has its results."
    asked = str(RUN.asked)
    return damaged.get(asked, f"There is no run {asked[:80]!r} in this workspace. It may have been deleted.")


def pick_run(offered: Sequence[Run], default: Run | None = None, on_change: Callable[[], object] = lambda: None) -> Run:
    """A select box. Between runs on one dataset the graph stays."""
    by_id, graph, before = {run.id: run for run in offered}, GRAPH.recent, RUN.recent

    def keep_graph(run_id: str) -> None:
        if before in by_id and run_id in by_id and by_id[before].dataset_hash == by_id[run_id].dataset_hash:
            GRAPH.set(graph)
        on_change()

    titles = store.labels(offered)
    gone = "" if RUN.asked in (None, *by_id) else why_gone()
    usual = default.id if default else None
    run = by_id[RUN.selectbox("Run", titles, usual, gone=gone, on_change=keep_graph, width=320)]
    before = run.id
    return run


def require_model(room: DeltaGenerator, on_change: Callable[[], object] = lambda: None) -> Run:
    """The chosen capsule model, which has a finished fold, with its picker in `room`.

    Without such a model the page ends here, with what to do about it. `on_change` is called for another model.
    """
    models = [run for run in runs.all_runs() if run.has_capsules]
    if not models:
        if RUN.asked is not None:
            RUN.gone(why_gone())
        layout.empty_state("No capsule model yet", "Training the first one takes one click.", "home", "Train a model")
    with room:
        run = pick_run(models, next((run for run in models if run.finished_folds()), None), on_change)
    await_fold(run)
    return run


def require_run(
    room: DeltaGenerator, on_change: Callable[[], object] = lambda: None, final: bool = False
) -> tuple[Run, int]:
    """The same with one of its finished folds. `final` offers the final model too."""
    run = require_model(room, on_change)
    fold = pick_fold(run, room, on_change, final)
    asked = f"This link asks for graph={str(GRAPH.asked)[:20]}"
    GRAPH.optional(range(run.graphs), f"{asked}, and the run's graphs go from 0 to {run.graphs - 1}.")
    return run, fold


def pick_fold(
    run: Run, room: DeltaGenerator, on_change: Callable[[], object] = lambda: None, final: bool = False
) -> int:
    """A select box of the finished folds, and with `final` of the final model."""
    folds = {str(fold): _fold_title(run, fold) for fold in run.finished_folds()}
    folds |= {_FINAL: "Final model"} if final and run.has_final else {}
    with room:
        about = "Each fold is a separate model, with its own test graphs and its own capsule space."
        look: dict[str, Any] = {"width": 160 if run.repeats > 1 or _FINAL in folds else 120, "help": about}
        fold = FOLD.selectbox("Fold", folds, gone=_why_no_fold(run), on_change=lambda _: on_change(), **look)
    return store.FINAL if fold == _FINAL else int(fold)


def pick_target(run: Run, on_change: Callable[[], object] = lambda: None) -> int:
    """The label or number to look at, by its column. There is a select box only where there are several."""
    target = run.target
    if target.exclusive or len(target.names) == 1:
        return target.wanted
    return target.column_of(
        TARGET.selectbox(
            target.noun.capitalize(),
            target.names,
            target.names[target.wanted],
            on_change=lambda _: on_change(),
            width=200,
        )
    )


def _fold_title(run: Run, fold: int) -> str:
    count = len(run.split_keys)
    return f"{fold % count + 1} of {count}" + f", seed {run.seed_of(fold)}" * (run.repeats > 1)


def _why_no_fold(run: Run) -> str:
    if FOLD.asked == _FINAL:
        return (
            "This page needs held-out graphs, and a final model has none."
            if run.has_final
            else "This run has no final model."
        )
    if str(FOLD.asked) in map(str, range(run.fold_count)):
        return f"{run.fold_title(int(str(FOLD.asked)))} of this run has not finished."
    return f"This link asks for fold={str(FOLD.asked)[:20]}, and the run's folds go from 0 to {run.fold_count - 1}."


def await_fold(run: Run) -> None:
    """The page ends here until the run has a finished fold."""
    if run.finished_folds():
        return
    if not (state := status.state(run)).active:
        layout.empty_state("This run has no finished fold", f"Its status is {state.status}.", "train", "Resume it")
    wait_for_first_fold(run)
    st.stop()
