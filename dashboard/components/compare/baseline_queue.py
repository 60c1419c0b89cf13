"""Starting baselines on a comparison's folds, and watching them run."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any, get_args

import streamlit as st

from capsmodel import registry
from capsmodel.analysis.comparison import Comparison, group
from capsmodel.baselines.specs import QUICK
from capsmodel.errors import InputError
from capsmodel.execution import control, status
from capsmodel.execution.status import State
from capsmodel.store.runs import Run
from capsmodel.training.method import Cost, Family
from dashboard import actions
from dashboard.queries import runs
from dashboard.text import literal


def baseline_buttons(comparison: Comparison, states: Mapping[str, State]) -> None:
    """One click for the quick baselines that are missing, and a choice of all the others."""
    fullest = comparison.fullest
    alike = (run for run in comparison.runs if _can_stand_beside(run, fullest))
    present = {run.method for run in alike if states[run.id].active or states[run.id].status == "finished"}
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
        look: Any = {"type": "primary", "icon": ":material/bolt:", "help": about}
        actions.button("Run the quick baselines", partial(_start, fullest, quick), on=fullest.id, **look)
    key = f"draft-baselines-{fullest.id}-{len(present)}"  # starting some closes the menu
    menu = st.popover("More baselines", icon=":material/add:", disabled=not (costs or refused), key=key)
    with menu, st.container(width=540, key="draft-baselines"):
        _choice(fullest, costs, refused)


def _can_stand_beside(run: Run, model: Run) -> bool:
    same = (run.split_keys, run.target.metric.name) == (model.split_keys, model.target.metric.name)
    return same and run.repeats >= model.repeats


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
    reasons = {title: why.replace(f"{title} predicts", "Each predicts") for title, why in refused.items()}
    for titles in group(reasons, reasons.get):
        why = refused[titles[0]] if len(titles) == 1 else reasons[titles[0]]
        st.caption(literal(f"Not available: {', '.join(titles)}. {why}"))
    for name in chosen:
        if warning := costs[name].warning:
            st.warning(literal(f"{methods[name].title}: {warning}"), icon=":material/hourglass_top:")
    total = f", about {status.duration(sum(map(seconds.__getitem__, chosen)))} of one core" if chosen else ""
    start = partial(_start, beside, chosen)
    actions.button(f"Run on these folds{total}", start, on=f"{beside.id}-{'-'.join(chosen)}", disabled=not chosen)


def _start(beside: Run, methods: Iterable[str]) -> None:
    for method in methods:
        control.beside(beside, method)


def _cancel(runs: Iterable[Run]) -> None:
    for run in runs:
        control.cancel(run)


def unfinished(comparison: Comparison, states: Mapping[str, State]) -> None:
    """Progress while runs are training, and why a method's latest run failed."""
    for run in {run.method: run for run in reversed(comparison.runs)}.values():
        if states[run.id].status == "failed":
            st.warning(literal(f"{run.title} failed: {states[run.id].error}"), icon=":material/error:")
    if active := [run for run in comparison.runs if states[run.id].active]:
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
        if baselines:
            look: Any = {"type": "tertiary", "icon": ":material/stop_circle:"}
            actions.button("Cancel the baselines", partial(_cancel, baselines), on=baselines[0].id, **look)
