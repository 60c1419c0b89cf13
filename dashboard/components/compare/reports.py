"""Results to take away: the methods × datasets table, files, and the commands that reproduce runs."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from capsmodel.analysis.comparison import Comparison, Contender
from capsmodel.data.spreadsheet import csv_bytes
from capsmodel.store.runs import Run
from dashboard.components.compare.standings import show_table
from dashboard.queries import comparison as tables

SPREAD = "± is the standard deviation over folds, after averaging each fold over its seeds."


def _csv(label: str, name: str, table: Callable[[], pd.DataFrame], about: str | None = None) -> None:
    st.download_button(
        label,
        lambda: csv_bytes(table()),
        f"{name}.csv",
        "text/csv",
        help=about,
        on_click="ignore",
        icon=":material/download:",
    )


def _latex(name: str, table: Callable[[], pd.DataFrame], note: str) -> None:
    st.download_button(
        "Table as LaTeX",
        lambda: tables.latex(table(), note),
        f"{name}.tex",
        on_click="ignore",
        icon=":material/download:",
    )


def all_datasets(runs: Sequence[Run]) -> None:
    cells = tables.cells(runs)
    table = tables.overview(cells)
    note = (
        f"Test accuracy in percent over ten folds, or PR-AUC where the heading says so. {SPREAD} "
        "Each split seed adds its folds. † marks a cell on other folds than most of its column."
    )
    show_table(table)
    st.caption(note)
    with st.container(horizontal=True):
        _csv("Table as CSV", "methods-by-datasets", lambda: cells, "A row per cell, with the runs that fill it.")
        _latex("methods-by-datasets", lambda: table, note)
    with st.expander("The runs that fill each cell"):
        show_table(cells)


def exports(board: Comparison, entries: Sequence[Contender]) -> None:
    def results() -> pd.DataFrame:
        return tables.results(entries, board.metrics)

    with st.container(horizontal=True):
        _csv("Table as CSV", "results", results)
        _latex("results", results, f"{board.fullest.dataset_name}, {board.folds_from}. Test graphs. {SPREAD}")
        about = "Every metric of every fold, unrounded, with the settings chosen and the command."
        _csv("Every fold", "folds", lambda: tables.by_fold(entries, board.metrics), about)
        about = "Each run's scores and prediction for each test graph."
        _csv("Every prediction", "predictions", lambda: tables.every_prediction(entries), about)
    st.caption("These commands train the same runs again.")
    st.code("\n".join(run.command for entry in entries for run in entry.runs), "bash")
