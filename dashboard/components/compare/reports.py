"""Results to take away: the methods × datasets table, files, and the commands that reproduce runs."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from capsmodel.analysis.comparison import about_spread
from capsmodel.data.spreadsheet import csv_bytes
from capsmodel.store.runs import Run
from dashboard import export, view
from dashboard.components.compare.choices import Shown
from dashboard.components.compare.standings import show_table
from dashboard.components.report_button import report_button
from dashboard.queries import comparison as tables
from dashboard.queries import held_out

SOURCES = view.Flag("sources")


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
    table, note = tables.overview(cells), tables.about_cells(cells)
    show_table(table)
    st.caption(note)
    with st.container(horizontal=True):
        _csv("Table as CSV", "methods-by-datasets", lambda: cells, "A row per cell, with the runs that fill it.")
        _latex("methods-by-datasets", lambda: table, note)
    with SOURCES.expander("The runs that fill each cell"):
        show_table(cells)


def exports(shown: Shown) -> None:
    contenders, metrics = shown.contenders, shown.metrics

    def results() -> pd.DataFrame:
        return tables.results(contenders, metrics)

    def name(what: str) -> str:
        return export.file_name(shown.titled(what))

    with st.container(horizontal=True):
        report_button(shown.comparison.subject.run, shown.column)
        _csv("Table as CSV", name("results"), results)
        _latex(name("results"), results, f"{shown.titled('Test graphs')}. {about_spread(contenders)}")
        about = "Every metric of every fold, unrounded, with the settings chosen and the command."
        _csv("Every fold", name("folds"), lambda: tables.by_fold(contenders, metrics), about)
        about = "Each run's scores and prediction for each test graph."
        _csv("Every prediction", name("predictions"), lambda: held_out.every_prediction(contenders), about)
    st.caption("These commands train the same runs again, on the workspace's copy of the data that they had.")
    st.code("\n".join(run.command for contender in contenders for run in contender.runs), "bash")
