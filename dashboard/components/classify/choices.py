"""The model that judges, and the download of what it says."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capsmodel.data.spreadsheet import csv_bytes
from capsmodel.store.predictors import judging_folds
from capsmodel.store.runs import Run
from dashboard import export, layout
from dashboard.components.run_picker import RUN, await_fold, pick_fold, pick_run, why_gone
from dashboard.queries import classify, runs
from dashboard.queries.classify import Batch


def pick_model(room: DeltaGenerator) -> tuple[Run, int]:
    """Any run, and the fold that explains and finds neighbours. Without a model the page ends here."""
    if not (offered := runs.all_runs()):
        if RUN.asked is not None:
            RUN.gone(why_gone())
        layout.empty_state("No model yet", "Training the first one takes one click.", "home", "Train a model")
    explaining_first = sorted(offered, key=lambda run: not run.has_capsules)
    with room:
        run = pick_run(offered, next((run for run in explaining_first if run.finished_folds()), None))
    await_fold(run)
    if not run.has_weights:
        advice = (
            "It was stored with the scores of its own dataset only. The same run trained again can judge new graphs."
        )
        layout.empty_state("This run kept no model", advice, "train", "Open it on Train")
    return run, pick_fold(run, room, final=True) if run.has_capsules else judging_folds(run)[0]


def download(run: Run, batch: Batch, column: int) -> None:
    """Every row and column of the user's file, with the results."""
    result = classify.ranked(run, batch, column)
    name = f"{export.file_name(export.titled(result.by, run))}.csv"
    st.download_button(
        "Download", lambda: csv_bytes(result.table()), name, "text/csv", on_click="ignore", icon=":material/download:"
    )
