"""Starting baselines on a board's folds, and watching them run."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import get_args

import streamlit as st

from capsmodel import registry
from capsmodel.analysis.comparison import Comparison
from capsmodel.baselines.specs import QUICK
from capsmodel.errors import InputError
from capsmodel.execution import control, status
from capsmodel.execution.status import State
from capsmodel.store.runs import Run
from capsmodel.training.method import Cost, Family
from dashboard.queries import runs
from dashboard.text import literal


def baseline_buttons(board: Comparison, states: Mapping[str, State]) -> None:
    """One click for the quick baselines that are missing, and a choice of all the others."""
    fullest = board.fullest
    present = {
        run.method
        for run in board.runs
        if run.fold_count == fullest.fold_count and (states[run.id].active or states[run.id].status == "finished")
    }
    statistics = runs.dataset(fullest).statistics
    costs: dict[str, Cost] = {}
    refused: dict[str, str] = {}
    for name, method in registry.methods().items():
        if not method.has_capsules and name not in present:
            try:
                costs[name] = method.cost(statistics, method.configure(statistics))
            except InputError as error:
                refused[method.title] = str(error)
    if quick := [name for name in QUICK if name in costs and not costs[name].warning]:
        about = f"{', '.join(registry.method(name).title for name in quick)}, on these folds."
        if st.button("Run the quick baselines", type="primary", icon=":material/bolt:", help=about):
            _start(fullest, quick)
    with st.popover("More baselines", icon=":material/add:", disabled=not (costs or refused)), st.container(width=540):
        _choice(fullest, costs, refused)


@st.fragment
def _choice(beside: Run, costs: Mapping[str, Cost], refused: Mapping[str, str]) -> None:
    seconds = {name: cost.prepare_seconds + beside.fold_count * cost.fold_seconds for name, cost in costs.items()}
    methods, chosen = registry.methods(), []
    for family in sorted({methods[name].family for name in costs}, key=get_args(Family).index):
        names = [name for name in costs if methods[name].family == family]
        chosen += st.pills(
            f"{family.capitalize()}s",
            names,
            selection_mode="multi",
            format_func=lambda name: f"{literal(methods[name].title)} :gray[{status.duration(seconds[name])}]",
            help="\n".join(f"- **{literal(methods[name].title)}**: {literal(methods[name].summary)}" for name in names),
        )
    for title, why in refused.items():
        st.caption(literal(f"Not available: {title}. {why}"))
    for name in chosen:
        if warning := costs[name].warning:
            st.warning(literal(f"{methods[name].title}: {warning}"), icon=":material/hourglass_top:")
    total = f", about {status.duration(sum(map(seconds.__getitem__, chosen)))} of one core" if chosen else ""
    if st.button(f"Run on these folds{total}", disabled=not chosen):
        _start(beside, chosen)


def _start(beside: Run, methods: Iterable[str]) -> None:
    for method in methods:
        control.beside(beside, method)
    st.rerun()


def unfinished(board: Comparison, states: Mapping[str, State]) -> None:
    """Progress while runs are training, and why a method's latest run failed."""
    for run in {run.method: run for run in reversed(board.runs)}.values():
        if states[run.id].status == "failed":
            st.warning(literal(f"{run.title} failed: {states[run.id].error}"), icon=":material/error:")
    if active := [run for run in board.runs if states[run.id].active]:
        _progress(active, [states[run.id].finished for run in active])


@st.fragment(run_every=3)
def _progress(active: Sequence[Run], shown: Sequence[tuple[int, ...]]) -> None:
    """Reloads the page when it has new folds to show."""
    states = list(status.states(active).values())
    if [state.finished for state in states] != shown or not all(state.active for state in states):
        st.rerun()
    titles = literal(", ".join(dict.fromkeys(run.title for run in active)))
    baselines = [run for run in active if not run.has_capsules]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(fmean(state.progress for state in states), 1.0), f"Still training: {titles}")
        if baselines and st.button("Cancel the baselines", type="tertiary", icon=":material/stop_circle:"):
            for run in baselines:
                control.cancel(run)
            st.rerun()
