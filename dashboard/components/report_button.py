"""The download of a run's report."""

import streamlit as st

from capsmodel.store.runs import Run
from dashboard import export


def report_button(run: Run, column: int) -> None:
    def build() -> str:
        from capsmodel.analysis.report import page  # loads RDKit and t-SNE

        return page(run, column)

    st.download_button(
        "Report",
        build,
        f"{export.file_name(export.titled('Report', run))}.html",
        "text/html",
        help="One HTML file with the data, protocol, results, patterns, maps and examples. It takes a few seconds.",
        on_click="ignore",
        icon=":material/download:",
    )
