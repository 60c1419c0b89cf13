"""All runs of the workspace in a table, and the way in for a run from elsewhere."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from capsmodel import store
from capsmodel.errors import CapsError
from capsmodel.execution import control, status
from capsmodel.store import archive
from capsmodel.store.runs import Run
from dashboard import actions
from dashboard.components.run_picker import RUN
from dashboard.components.train.fields import show_failure
from dashboard.text import literal

_COLUMNS = {
    "Progress": st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent", width="small"),
    "Test": st.column_config.TextColumn(help="Mean ± standard deviation of accuracy, or of the metric that is named."),
    "Started": st.column_config.DatetimeColumn(format="distance"),
}


def run_list(runs: Sequence[Run], selected: Run) -> None:
    """Ticking a row selects its run."""
    states, labels = status.states(runs), store.labels(runs)
    training = any(state.active for state in states.values())
    fresh = [states]

    @st.fragment(run_every=3 if training else None)
    def table() -> None:
        states = fresh.pop() if fresh else status.states(runs)
        if training and not any(state.active for state in states.values()):
            st.rerun()
        present = [run for run in runs if run.exists]
        rows = pd.DataFrame(_row(run, labels[run.id], states[run.id]) for run in present)
        RUN.table(rows, [run.id for run in present], selected.id, column_config=_COLUMNS)

    with st.card("All runs", caption="Tick one to show it above.", height="content"):
        table()


def _row(run: Run, label: str, state: status.State) -> dict[str, object]:
    changes = [f"{name}={value}" for name, value in run.overrides.items()] + [f"seed {run.seed}"] * bool(run.seed)
    return {
        "Run": label,
        "Settings": ", ".join([run.preset, *changes]),
        "Status": state.status,
        "Progress": state.progress,
        "Test": str(status.score(run) or ""),
        "Started": run.created,
        "Id": run.id,
    }


def unreadable_runs(causes: dict[str, str]) -> None:
    def repair(run_id: str) -> None:
        control.resume(store.open_run(run_id))

    for run_id, cause in causes.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(literal(cause), icon=":material/broken_image:")
            actions.button("Try to repair", partial(repair, run_id), on=run_id, help="Trains the damaged folds again.")
            question = f"Remove {literal(run_id)}? Its files cannot be brought back."
            actions.confirmed("Remove", partial(control.delete, run_id), on=run_id, question=question)


def import_menu() -> None:
    imports = st.session_state.get("imports", 0)  # a new key empties the uploader and closes the menu
    with st.popover("Import run", icon=":material/upload:", key=f"draft-import-menu-{imports}"):
        if file := st.file_uploader("A run exported from CapsLens", "zip", key=f"draft-import-{imports}"):
            try:
                RUN.set(archive.import_run(file).id)
            except CapsError as error:
                show_failure(str(error))
            else:
                st.session_state["imports"] = imports + 1
                st.rerun()
