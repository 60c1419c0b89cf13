"""A run's patterns and the names of its capsules. Each is None, with a progress bar, until it is ready."""

import streamlit as st

from capsmodel.analysis import patterns as analysis
from capsmodel.explain.patterns.capsules import Source
from capsmodel.explain.patterns.evidence import Pattern
from capsmodel.store.runs import Run
from dashboard import background
from dashboard.queries import runs


def surveyed(run: Run, folds: tuple[int, ...]) -> int | None:
    """How many graphs the patterns are from."""
    key = "survey", str(run.folder), run.created, folds
    return background.result(key, lambda: len(analysis.survey(run, folds).graphs), "looking for patterns")


@st.cache_resource(max_entries=16, show_spinner="Weighing the patterns…", hash_funcs=runs.BY_RUN)
def weighed(run: Run, folds: tuple[int, ...], column: int, smarts: str | None = None) -> list[Pattern]:
    """For folds that have been `surveyed`."""
    return analysis.weigh(run, folds, column, smarts)


def sources(run: Run, fold: int) -> dict[str, list[Source]] | None:
    key = "sources", str(run.folder), run.created, fold
    return background.result(key, lambda: analysis.capsule_sources(run, fold), "naming the capsules")
