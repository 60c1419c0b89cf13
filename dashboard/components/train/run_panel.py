"""One run as it trains and afterwards: progress, curves and its folds."""

from functools import partial

import pandas as pd
import streamlit as st

from capsmodel.analysis.comparison import method_label
from capsmodel.errors import CapsError
from capsmodel.execution import control, status
from capsmodel.execution.status import State
from capsmodel.plots.charts.curves import curves, curves_table
from capsmodel.store.runs import Run
from dashboard import actions, export, layout, view
from dashboard.components.chart import chart
from dashboard.components.train.fields import show_failure
from dashboard.components.train.run_actions import run_actions
from dashboard.queries import runs
from dashboard.text import literal

_BADGES = {"running": "primary", "finished": "green", "failed": "red", "interrupted": "orange"}


def run_panel(run: Run) -> None:
    state, what = status.state(run), f"{method_label(run)} on {run.dataset_name}"
    with st.container(border=True):
        # Not a card's header, which cuts off what does not fit a narrow screen.
        with st.container(horizontal=True, vertical_alignment="center"):
            badge = f":{_BADGES.get(state.status, 'gray')}-badge[{state.status}]"
            details = f" :gray[{literal(what)}]" if run.name else ""
            st.markdown(f"**{literal(run.name or what)}**{details} &nbsp; {badge}", width="content")
            st.space("stretch")
            with st.container(horizontal=True, width="content", gap="xsmall"):
                run_actions(run, state)
        st.fragment(_live, run_every=2 if state.busy else None)(run, state)


def _live(run: Run, before: State) -> None:
    state = status.state(run)
    if not run.exists or _stage(state) != _stage(before):
        st.rerun()  # other buttons apply now
    try:
        _headline(run, state)
        _notices(run, state)
        drawn = _curves(run, state)
        with view.Flag("details", bool(state.finished) and not drawn).expander("Folds and command", type="compact"):
            if state.finished:
                _folds(run)
            st.code(run.command, language=None, wrap_lines=True)
    except view.GoneError:
        raise
    except CapsError as error:
        show_failure(str(error))
        repair = partial(control.resume, run)
        actions.button("Train the damaged folds again", repair, on=run.id, icon=":material/build:")


def _stage(state: State) -> tuple[object, ...]:
    return state.status, bool(state.finished), state.busy


def _headline(run: Run, state: State) -> None:
    target, metric = run.target, run.target.metric
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        if score := status.score(run):
            over = runs.spread_over(run)
            about = metric.about + f" Mean ± standard deviation over {over}." * (score.std is not None)
            st.metric(f"Test {metric.word}", runs.figure(metric, score.mean, score.std), help=about, width="content")
            about = "One answer for every graph, learned from the training graphs and tested on the same folds."
            label = f"Floor: {target.floor_title.lower()}"
            st.metric(label, runs.figure(metric, score.floor), help=about, width="content")
        fits, noun = f"{len(state.finished)} of {run.fold_count}", "fits" if run.repeats > 1 else "folds"
        if state.active:
            st.progress(min(state.progress, 1.0), f"{fits} {noun} finished. {_outlook(state)}")
        else:
            st.metric(noun.title(), fits, width="content")
            st.space("stretch")
        if state.finished:
            with st.container(horizontal=True, width="content"):
                if run.has_capsules:
                    layout.link("inspect", "Inspect", run=run.id)
                layout.link("compare", "Compare", run=run.id)
                if run.has_weights:
                    layout.link("classify", "Classify", run=run.id)


def _outlook(state: State) -> str:
    if state.seconds_left is None:
        return "Waiting for its turn."
    preparing = [fold.done for fold in state.live if fold.preparing]
    stage = f"Preparing the graphs ({preparing[0]:.0%}). " if preparing and not state.finished else ""
    return f"{stage}About {status.duration(state.seconds_left)} left. You can close this page."


def _notices(run: Run, state: State) -> None:
    if state.error:
        show_failure(state.error, state.details)
    elif state.status != "finished" and not state.active and (obstacle := control.obstacle(run)):
        st.info(literal(obstacle))
    elif state.status == "interrupted":
        st.info("Training stopped before the end. Resume gives the result of an undisturbed run.")
    for note in {summary.device_note for summary in run.summaries().values()} - {None}:
        st.info(literal(note), icon=":material/memory:")
    for doubt in runs.doubts(run):
        st.warning(literal(doubt), icon=":material/warning:")
    if run.has_final:
        st.caption(f"A final model has learned from all {run.graphs:,} graphs, and judges new ones.")
    elif state.final and state.final.active:
        st.progress(min(state.final.progress, 1.0), f"Fitting the final model. {_outlook(state.final)}")
    elif state.final and state.final.error:
        show_failure(f"The final model failed. {state.final.error}", state.final.details)
    if run.family != "floor" and (
        stuck := [_fold(run, fold) for fold, its in run.summaries().items() if its.one_class]
    ):
        answer = "predicts only one class" if run.target.exclusive else "gives every graph the same answer"
        advice = "Try more epochs or another learning rate." if "epochs" in run.settings else "Try other settings."
        folds = ("; " if run.repeats > 1 else ", ").join(stuck)
        st.warning(f"The model {answer} in fold {folds}. {advice}", icon=":material/warning:")


def _fold(run: Run, fold: int) -> str:
    return run.fold_title(fold).removeprefix("Fold ")


def _curves(run: Run, state: State) -> bool:
    """Whether the method has any."""
    by_fold = {fold: runs.result(run, fold).history for fold in state.finished}
    by_fold |= {fold.fold: fold.history for fold in reversed(state.live)}
    if not (by_fold := {fold: history for fold, history in by_fold.items() if history}):
        return False
    histories = {_fold(run, fold): history for fold, history in by_fold.items()}
    epochs = max(int(run.settings.get("epochs") or 0), *map(len, histories.values()))
    target, metric = run.target, run.target.curve_metric
    floor = runs.validation_floor(run, next(reversed(by_fold)))
    chart(
        curves(histories, epochs, metric, floor, target.floor_title),
        lambda: curves_table(histories, metric),
        key="learning-curves",
        title=export.titled("Learning curves", run),
        caption="Training is healthy while both losses fall. Faint lines are other folds; test graphs play no part.",
    )
    return True


def _folds(run: Run) -> None:
    metric = run.target.metric
    rows = [
        {
            "Fold": _fold(run, fold),
            "Validation": summary.validation_score,
            "Test": summary.test_score,
            "Chosen on validation graphs": ", ".join(f"{name} {value}" for name, value in summary.chosen.items()),
            "CPU seconds": round(summary.train_seconds, 2),
        }
        for fold, summary in run.summaries().items()
    ]
    shown = st.column_config.NumberColumn(format="percent" if metric.scale == 100 else f"%.{metric.digits}f")
    config = dict.fromkeys(("Validation", "Test"), shown)
    st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=config, placeholder="")
