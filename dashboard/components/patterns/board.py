"""The leading patterns as drawings, one of them in detail, and all of them as a table."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from capsmodel.analysis.patterns import takes_smarts
from capsmodel.errors import InputError
from capsmodel.explain.patterns.evidence import Pattern
from capsmodel.plots import patterns as pictures
from capsmodel.store.runs import Run
from dashboard import view
from dashboard.components.gallery import gallery
from dashboard.components.patterns.choices import PATTERN, SMARTS, chosen, is_named
from dashboard.components.patterns.detail import detail, matches
from dashboard.export import titled
from dashboard.queries import patterns, runs
from dashboard.text import literal

DRAWN = 12
SUPPORTED = view.Flag("supported")
ALL = view.Flag("all")
_SUPPORT = (
    "The model's effect and the measured difference point the same way, and both are beyond chance. The false "
    "discovery rate is held at 5%, and close analogues count as one."
)


def board(run: Run, column: int) -> None:
    folds = run.finished_folds()
    if (graphs := patterns.surveyed(run, folds)) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        only_supported = SUPPORTED.toggle("Supported only", help=_SUPPORT)
        if takes_smarts(run):
            st.space("stretch")
            hint = "A group of your own, as SMARTS: c1ccccc1[OH]"
            SMARTS.text_input("SMARTS", placeholder=hint, label_visibility="collapsed", width=380)
    found = [each for each in patterns.weighed(run, folds, column) if each.supported or not only_supported]
    left, right = st.columns([3, 2], gap="medium")
    with right:
        pattern = _asked(run, folds, column)
        if pattern and not is_named():
            pattern = next(iter(found), None)
        if pattern:
            detail(run, column, pattern, _SUPPORT)
    with left:
        _leaders(run, column, found, pattern, f"{graphs:,} test graphs of {len(folds)} of {run.fold_count} folds")
    if pattern:
        matches(run, folds, column, pattern)
    if found:
        with ALL.expander(f"All {len(found)} patterns as a table"):
            table, number = _table(run, column, found), st.column_config.NumberColumn(format="%.3g")
            config = dict.fromkeys(table.select_dtypes(float), number)
            st.dataframe(table, hide_index=True, column_config=config)


def _asked(run: Run, folds: tuple[int, ...], column: int) -> Pattern | None:
    try:
        pattern = chosen(run, folds, column)
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        return None
    if pattern is None and SMARTS.get().strip():
        st.info("No test molecule has this group.", icon=":material/search_off:")
    return pattern


def _leaders(run: Run, column: int, found: Sequence[Pattern], pattern: Pattern | None, source: str) -> None:
    if not found:
        rare = "No pattern is supported." if SUPPORTED.get() else "No substructure occurs in five of them."
        st.info(f"From {source}. {rare}", icon=":material/search_off:")
        return
    dataset, shown = runs.dataset(run), found[:DRAWN]

    def pick(place: int) -> None:
        SMARTS.set(None)
        PATTERN.set(shown[place].name)

    gallery(
        [pictures.pattern_tile(each, dataset, column) for each in shown],
        key="patterns",
        title=titled(f"Patterns for {run.target.names[column]}", run),
        caption=f"Strongest first, by their effects summed over {source}. A tick marks those that the measurements "
        "support. Click one for its evidence.",
        width=160,
        table=lambda: _table(run, column, found),
        chosen=shown.index(pattern) if pattern in shown else None,
        on_click=pick,
    )


def _table(run: Run, column: int, found: Sequence[Pattern]) -> pd.DataFrame:
    measured = pictures.measured_title(run.target, column)
    rows = [
        {
            "Pattern": each.name,
            "Graphs": each.graphs,
            "Effect": each.effect,
            **dict(zip(("95% low", "95% high"), each.interval or (None, None), strict=True)),
            "Folds agreeing": f"{each.folds_agreeing} of {each.folds}",
            f"{measured} with": each.measured_with,
            f"{measured} without": each.measured_without,
            "Supported": each.supported,
            "SMARTS": each.smarts,
        }
        for each in found
    ]
    return pd.DataFrame(rows).dropna(axis=1, how="all")
