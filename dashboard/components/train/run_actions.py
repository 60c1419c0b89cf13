"""What can be done with a run. Every key names it, so that a click never lands on one that has taken its place."""

from functools import partial

import streamlit as st

from capsmodel.errors import InputError
from capsmodel.execution import control
from capsmodel.execution.status import State
from capsmodel.store import archive
from capsmodel.store.runs import Run
from capsmodel.studies import records
from dashboard import actions
from dashboard.components.run_picker import RUN
from dashboard.components.train.new_run import clone
from dashboard.text import literal


def run_actions(run: Run, state: State) -> None:
    if state.busy:
        actions.button("Cancel", partial(control.cancel, run), on=run.id, icon=":material/stop:")
    elif state.status != "finished":
        _resume(run)
    elif not run.has_final and not control.obstacle(run):
        about = "Trains one more model on all the graphs. It then judges new graphs in place of the folds' models."
        fit = partial(control.fit_final, run)
        actions.button("Fit on all the data", fit, on=run.id, icon=":material/done_all:", help=about)
    _rename(run)
    actions.button("Clone", partial(clone, run), on=run.id, icon=":material/content_copy:", help="Fill the form above.")
    st.download_button(
        "Export run",
        partial(archive.export_run, run),
        f"{run.id}.zip",
        key=f"export-{run.id}",
        icon=":material/download:",
        help="The finished folds and the dataset, as one file for another workspace.",
        disabled=not state.finished,
    )
    _delete(run)


def _resume(run: Run) -> None:
    def train_again() -> None:
        RUN.set(control.train_again(run).id)

    if obstacle := control.obstacle(run):
        actions.button("Train again", train_again, on=run.id, icon=":material/replay:", help=literal(obstacle))
    else:
        actions.button("Resume", partial(control.resume, run), on=run.id, icon=":material/play_arrow:")


def _rename(run: Run) -> None:
    key = f"draft-name-{run.id}-{run.name}"  # a new name closes the menu

    def rename() -> None:
        try:
            control.rename(run, st.session_state[key].strip() or None)
        except InputError as error:
            st.toast(literal(error), icon=":material/error:")

    with st.popover("Rename", icon=":material/edit:", key=f"{key}-menu"):
        about = "Shown in every list and chart. Leave it empty to name the run by its settings."
        st.text_input("Name", run.name or "", key=key, on_change=rename, help=about, width=320)


def _delete(run: Run) -> None:
    def delete() -> None:
        RUN.set(None)  # first, since a rerun during the slow part would end this at its next call to Streamlit
        control.delete(run)

    question = f"Delete {literal(run.label)}? Its models and scores cannot be brought back."
    for study in records.relying_on(run):
        references = {variant.against for variant in study.design.variants}
        is_reference = any(study.run_ids.get(str(name)) == run.id for name in references)
        role = "compares other variants with it" if is_reference else "would lose a variant"
        question += f"\n\n**The study {literal(study.name)} {role}.**"
    actions.confirmed(
        "Delete", delete, on=run.id, question=question, answer="Delete this run", icon=":material/delete:"
    )
