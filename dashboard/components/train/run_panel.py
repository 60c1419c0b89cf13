"""One run as it trains and afterwards: progress, curves, its folds, and what can be done with it."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capsmodel.errors import CapsError
from capsmodel.execution import control, status
from capsmodel.execution.status import State
from capsmodel.plots.charts.curves import curves, curves_table
from capsmodel.store import archive
from capsmodel.store.runs import Run
from dashboard import layout, selection
from dashboard.components.chart import chart
from dashboard.components.train.new_run import clone, show_failure
from dashboard.queries import runs
from dashboard.text import literal

_BADGES = {"running": "primary", "finished": "green", "failed": "red", "interrupted": "orange"}


def run_panel(run: Run) -> None:
    state = status.state(run)
    card = st.card(literal(f"{run.title} on {run.dataset_name}"), height="content")
    with card.header_extras:
        st.markdown(f":{_BADGES.get(state.status, 'gray')}-badge[{state.status}]", width="content")
    with card:
        try:
            _actions(run, state, card.header_extras)
            st.fragment(_live, run_every=2 if state.active else None)(run, state)
        except CapsError as error:
            show_failure(str(error))
            if st.button("Train the damaged folds again", icon=":material/build:"):
                control.resume(run)
                st.rerun()


def _actions(run: Run, state: State, room: DeltaGenerator) -> None:
    """The keys name the run, so that a click never lands on another one that has taken its place."""
    if state.active:
        room.button("Cancel", f"cancel-{run.id}", icon=":material/stop:", on_click=control.cancel, args=(run,))
    elif state.status != "finished" and room.button("Resume", f"resume-{run.id}", icon=":material/play_arrow:"):
        try:
            control.resume(run)
            st.rerun()
        except CapsError as error:
            show_failure(str(error))
    room.button("Clone", icon=":material/content_copy:", on_click=clone, args=(run,), help="Fill the form above.")
    room.download_button(
        "Export run",
        lambda: archive.export_run(run),
        f"{run.id}.zip",
        on_click="ignore",
        icon=":material/download:",
        help="The finished folds and the dataset, as one file for another workspace.",
        disabled=not state.finished,
    )
    with room.popover("Delete", icon=":material/delete:", key=f"delete-{run.id}"):
        st.caption("Its models and scores cannot be brought back.")
        if st.button("Delete this run", f"confirm-{run.id}"):
            control.delete(run)
            selection.choose(run=None)
            st.rerun()


def _live(run: Run, before: State) -> None:
    state = status.state(run)
    if (state.status, bool(state.finished)) != (before.status, bool(before.finished)):
        st.rerun()  # other buttons apply now
    _headline(run, state)
    if state.error:
        show_failure(state.error, state.details)
    elif state.status == "interrupted":
        st.info("Training stopped before the end. Resume gives the result of an undisturbed run.")
    if run.family != "floor" and (stuck := [str(fold + 1) for fold, its in run.summaries().items() if its.one_class]):
        advice = "Try more epochs or another learning rate." if "epochs" in run.settings else "Try other settings."
        st.warning(f"The model predicts only one class in fold {', '.join(stuck)}. {advice}", icon=":material/warning:")
    histories = {fold: runs.result(run, fold).history for fold in state.finished}
    histories |= {fold.fold: fold.history for fold in reversed(state.live)}
    if histories := {fold: history for fold, history in histories.items() if history}:
        epochs = max(int(run.settings.get("epochs") or 0), *map(len, histories.values()))
        majority = max(run.class_counts) / sum(run.class_counts)
        reading = (
            "Training is healthy while both losses fall. Faint lines are the other folds; test graphs play no part."
        )
        figure = curves(histories, next(reversed(histories)), epochs, majority)
        chart(figure, lambda: curves_table(histories), key="learning-curves", caption=reading)
    with st.expander("Folds and command", expanded=bool(state.finished) and not histories, type="compact"):
        if state.finished:
            _folds(run)
        st.code(run.command, language=None, wrap_lines=True)


def _headline(run: Run, state: State) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        if score := status.score(run):
            floor = f"{score.floor:.1%}" if run.rare is None else f"{score.floor:.2f}"
            about = "Mean ± standard deviation over the finished folds."
            about += "" if run.rare is None else " One class is rare, so accuracy would flatter any model."
            value = str(score).removeprefix("PR-AUC ")
            st.metric(f"Test {score.metric}", value, help=about, width="content")
            st.metric("Always the largest class", floor, help="The floor that a model must beat.", width="content")
        folds = f"{len(state.finished)} of {run.fold_count}"
        if state.active:
            st.progress(min(state.progress, 1.0), f"{folds} folds finished. {_outlook(state)}")
        else:
            st.metric("Folds", folds, width="content")
            st.space("stretch")
        if state.finished:
            with st.container(horizontal=True, width="content"):
                if run.has_capsules:
                    layout.link("inspect", "Inspect", run=run.id)
                layout.link("compare", "Compare", run=run.id)


def _outlook(state: State) -> str:
    if state.seconds_left is None:
        return "Waiting for its turn."
    preparing = [fold.done for fold in state.live if fold.preparing]
    stage = f"Preparing the graphs ({preparing[0]:.0%}). " if preparing and not state.finished else ""
    return f"{stage}About {status.duration(state.seconds_left)} left. You can close this page."


def _folds(run: Run) -> None:
    metric, shown = ("accuracy", "percent") if run.rare is None else ("pr_auc", "%.2f")
    rows = [
        {
            "Fold": fold + 1,
            "Validation": getattr(summary, f"validation_{metric}"),
            "Test": getattr(summary, f"test_{metric}"),
            "Chosen on validation graphs": ", ".join(f"{name} {value}" for name, value in summary.chosen.items()),
            "Processor seconds": round(summary.train_seconds, 2),
        }
        for fold, summary in run.summaries().items()
    ]
    config = dict.fromkeys(("Validation", "Test"), st.column_config.NumberColumn(format=shown))
    st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=config, placeholder="")
