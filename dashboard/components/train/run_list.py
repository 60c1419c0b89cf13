"""All runs of the workspace in a table, and the way in for a run from elsewhere."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from capsmodel import store
from capsmodel.errors import CapsError
from capsmodel.execution import control, status
from capsmodel.store import archive
from capsmodel.store.runs import Run
from dashboard import selection
from dashboard.components.train.new_run import show_failure
from dashboard.text import literal

_COLUMNS = {
    "Progress": st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent", width="small"),
    "Test": st.column_config.TextColumn(help="Accuracy, or PR-AUC where a class is rare: mean ± standard deviation."),
    "Started": st.column_config.DatetimeColumn(format="distance"),
}


def run_list(runs: Sequence[Run], selected: Run) -> None:
    """Ticking a row selects its run."""
    states = status.states(runs)
    training = any(state.active for state in states.values())
    fresh = [states]

    @st.fragment(run_every=3 if training else None)
    def table() -> None:
        states = fresh.pop() if fresh else status.states(runs)
        if training and not any(state.active for state in states.values()):
            st.rerun()
        rows = [_row(run, states[run.id]) for run in runs if run.exists]
        ids = [row["Run"] for row in rows]
        event = st.dataframe(
            pd.DataFrame(rows),
            hide_index=True,
            column_config=_COLUMNS,
            key=f"runs-{selected.id}-{hash(tuple(ids))}",  # a tick is a row number, which holds for this list only
            on_select="rerun",
            selection_mode="single-row",
            selection_default={"selection": {"rows": [ids.index(selected.id)] if selected.id in ids else []}},
        )
        if (ticked := event["selection"]["rows"]) and ids[ticked[0]] != selected.id:
            selection.choose(run=ids[ticked[0]])
            st.rerun()

    with st.card("All runs", caption="Tick one to show it above.", height="content"):
        table()


def _row(run: Run, state: status.State) -> dict[str, object]:
    changes = [f"{name}={value}" for name, value in run.overrides.items()] + [f"seed {run.seed}"] * bool(run.seed)
    return {
        "Model": run.title,
        "Dataset": run.dataset_name,
        "Settings": ", ".join([run.preset, *changes]),
        "Status": state.status,
        "Progress": state.progress,
        "Test": str(status.score(run) or ""),
        "Started": run.created,
        "Run": run.id,
    }


def unreadable_runs(causes: dict[str, str]) -> None:
    for run_id, cause in causes.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(literal(cause), icon=":material/broken_image:")
            if st.button("Try to repair", key=f"repair-{run_id}", help="Trains the damaged folds again."):
                control.resume(store.open_run(run_id))
                st.rerun()
            st.button("Remove", key=f"remove-{run_id}", on_click=control.delete, args=(run_id,))


def import_menu() -> None:
    imports = st.session_state.get("imports", 0)  # a new key empties the uploader and closes the menu
    with st.popover("Import run", icon=":material/upload:", key=f"import-menu-{imports}"):
        if file := st.file_uploader("A run exported from CapsLens", "zip", key=f"import-{imports}"):
            try:
                selection.choose(run=archive.import_run(file).id)
            except CapsError as error:
                show_failure(str(error))
            else:
                st.session_state["imports"] = imports + 1
                st.rerun()
