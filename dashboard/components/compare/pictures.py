"""Test graphs from a table of predictions as pictures, and the way from one to Inspect."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from capsmodel.analysis.comparison import Comparison
from capsmodel.plots import palette
from dashboard import layout, view
from dashboard.components.compare.choices import AGAINST, METHOD, TARGET, Shown
from dashboard.components.gallery import Tile, gallery
from dashboard.components.run_picker import RUN
from dashboard.queries import held_out, runs

CELL = view.Choice("cell", within=(RUN, TARGET))
CASE = view.Choice("case", within=(RUN, TARGET, METHOD, AGAINST))
PAGE = view.Choice("from", 0, within=(RUN, TARGET, METHOD, AGAINST, CELL, CASE, view.Param("tab")))


def pictures(shown: Shown, found: pd.DataFrame, notes: Sequence[str], *, key: str, title: str, at_once: int) -> None:
    """A page of them. A click opens one in the fold that tested it."""
    if found.empty:
        return
    dataset, place = runs.dataset(shown.comparison.run), st.container()
    pages = {at: f"{at + 1} to {min(at + at_once, len(found))} of {len(found)}" for at in range(0, len(found), at_once)}
    start = PAGE.selectbox("Graphs", pages, width=180, label_visibility="collapsed") if len(pages) > 1 else 0
    rows = list(found.iloc[start : start + at_once].itertuples())
    colours = {name: palette.class_colour(k) for k, name in enumerate(shown.target.names) if shown.target.exclusive}
    tiles = [
        Tile(dataset.graphs[row.graph], row.name, note, colours.get(row.true), names=dataset.node_names)
        for row, note in zip(rows, notes[start:], strict=False)
    ]
    clickable = can_inspect(shown.comparison)
    with place:
        gallery(
            tiles,
            key=key,
            title=shown.titled(title),
            caption="Click a graph to inspect it with a capsule model." if clickable else "",
            on_click=(lambda k: inspect(shown, rows[k].run, rows[k].fold, rows[k].graph)) if clickable else None,
            table=held_out.for_export(found),
        )


def can_inspect(comparison: Comparison) -> bool:
    return any(contender.run.has_capsules for contender in comparison.contenders)


def inspect(shown: Shown, run_id: str, fold: int, graph: int) -> None:
    """Open a test graph of a run's fold: with that model if it has capsules, else with one that had the same fold."""
    comparison = shown.comparison
    key = next(run for run in comparison.runs if run.id == run_id).fold_keys[fold]
    trials = (trial for each in comparison.contenders if each.run.has_capsules for trial in each.every_trial)
    best = max(trials, key=lambda t: (t.run.fold_keys[t.fold] == key, t.run.id == run_id, t.run.id == comparison.asked))
    column = None if shown.target.exclusive else shown.target.names[shown.column]
    layout.go("inspect", run=best.run.id, fold=best.fold, graph=graph, target=column)
