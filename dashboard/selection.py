"""The one selection that every page answers to. It lives in the URL, and follows the user from page to page.

`run` is a run's id, `fold` and `graph` count from 0, and `channel` is a channel's name.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capsmodel import store
from capsmodel.execution import status
from capsmodel.store.runs import Run
from dashboard import layout, navigation
from dashboard.components.progress import wait_for_first_fold
from dashboard.queries import runs
from dashboard.text import literal

T = TypeVar("T")
_NAMES = ("run", "fold", "graph", "channel")


def restore() -> None:
    """Take up what the URL says, and put back what a change of page has dropped from it."""
    choose(**{name: st.query_params[name] for name in _NAMES if name in st.query_params})


def get(name: str) -> str | None:
    return st.session_state.get("selection", {}).get(name)


def among(name: str, options: Sequence[T]) -> T | None:
    """The option that is selected as `name`, if any is."""
    selected = get(name)
    return next((option for option in options if str(option) == selected), None)


def choose(**values: object) -> None:
    """Change part of the selection; None clears a part. Another run clears all that is not given."""
    kept = st.session_state.get("selection", {})
    if "run" in values and values["run"] != kept.get("run"):
        kept = {}
    chosen = {name: str(value) for name, value in (kept | values).items() if value is not None}
    st.session_state["selection"] = chosen
    others = {name: value for name, value in st.query_params.items() if name not in _NAMES}
    if st.query_params.to_dict() != chosen | others:
        st.query_params.from_dict(chosen | others)


def go(page: str, **values: object) -> NoReturn:
    """Change the selection and open a page: `go("inspect", graph=7)`. Not for callbacks."""
    choose(**values)
    st.switch_page(navigation.page(page), query_params=st.session_state["selection"])


def picker(name: str, label: str, options: Mapping[T, str], **appearance: Any) -> T:
    """A select box for one part of the selection, over values and their titles. The first is the default."""
    return _picker(name, label, options, lambda value: choose(**{name: value}), **appearance)


def _picker(name: str, label: str, options: Mapping[T, str], on_pick: Callable[[T], None], **appearance: Any) -> T:
    key, values = f"pick-{name}", list(options)
    selected = among(name, values)
    st.session_state[key] = value = values[0] if selected is None else selected
    st.selectbox(
        label,
        values,
        format_func=options.__getitem__,
        key=key,
        on_change=lambda: on_pick(st.session_state[key]),
        **appearance,
    )
    return value


def require_run(room: DeltaGenerator) -> tuple[Run, int]:
    """The selected capsule model and one of its finished folds, with their pickers in `room`.

    Without such a model the page ends here, with what to do about it.
    """
    known = {run.id: run for run in runs.all_runs()}
    models = {run.id: run for run in known.values() if run.has_capsules}
    if (asked := get("run")) and asked not in known:
        why = store.survey()[1].get(asked, f"There is no run {asked!r} in this workspace.")
        st.warning(literal(why), icon=":material/link_off:")
    if not models:
        layout.empty_state("No capsule model yet", "Training the first one takes one click.", "home", "Train a model")
    if asked not in models:
        usable = (run for run in models.values() if run.finished_folds())
        choose(run=next(usable, next(iter(models.values()))).id)

    def keep_graph(run_id: str) -> None:
        same_graphs = models[run_id].dataset_hash == run.dataset_hash
        choose(run=run_id, graph=get("graph") if same_graphs else None)

    with room:
        titles = {run.id: run.label for run in models.values()}
        run = models[_picker("run", "Run", titles, keep_graph, width=320)]
        folds = {fold: f"{fold + 1} of {run.fold_count}" for fold in run.finished_folds()}
    if not folds:
        _wait(run)
    with room:
        about = "Each fold is a separate model, with its own test graphs and its own capsule space."
        fold = picker("fold", "Fold", folds, width=120, help=about)
    choose(fold=fold)
    return run, fold


def _wait(run: Run) -> None:
    if not (state := status.state(run)).active:
        layout.empty_state("This run has no finished fold", f"Its status is {state.status}.", "train", "Resume it")
    wait_for_first_fold(run)
    st.stop()
