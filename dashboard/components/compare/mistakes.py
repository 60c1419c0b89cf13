"""The test graphs behind the figures: a method's confusions, and where two methods disagree."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.analysis.comparison import Comparison, Contender
from capsmodel.arrays import Array
from capsmodel.evaluation import metrics
from capsmodel.plots import palette
from capsmodel.plots.charts import comparison as charts
from dashboard import selection
from dashboard.components.chart import chart
from dashboard.components.compare.standings import pick_entry
from dashboard.components.gallery import Tile, gallery
from dashboard.queries import comparison as tables
from dashboard.queries import runs
from dashboard.text import literal


def confusions(board: Comparison, entries: Sequence[Contender], subject: Contender) -> None:
    matrix, pictures = st.columns([2, 3], gap="large")
    with matrix:
        entry = pick_entry("Predictions of", entries, subject)
        tested, names = tables.predictions(entry), entry.run.class_names
        counts = metrics.confusion(np.eye(len(names))[tested["predicted"]], tested["true"].to_numpy())
        true, predicted = cell = _clicked_cell(counts)
        chart(
            charts.confusion(counts, names, cell),
            pd.DataFrame(counts, pd.Index(names, name="true"), [f"predicted {name}" for name in names]).reset_index(),
            key="confusion",
            caption="The test graphs of all finished folds, for one seed. Click a cell to see its graphs.",
            on_select=_remember_cell,
            selection_mode="points",
        )
    with pictures:
        found = tested[(tested["true"] == true) & (tested["predicted"] == predicted)]
        found = found.sort_values(f"score: {names[predicted]}", ascending=False, kind="stable")
        st.markdown(f"Truly {literal(names[true])}, predicted {literal(names[predicted])}: **{len(found)}**")
        _pictures(board, found, [names[true]] * len(found), "confused", 6)


def _remember_cell() -> None:
    if points := st.session_state["confusion"].selection.points:
        st.session_state["confusion-cell"] = (int(points[0]["y"]), int(points[0]["x"]))


def _clicked_cell(counts: Array) -> tuple[int, int]:
    """The last cell that was clicked, or else the commonest mistake."""
    cell = st.session_state.get("confusion-cell")
    if cell and max(cell) < len(counts):
        return cell
    return divmod(int((counts - np.diag(counts.diagonal())).argmax()), len(counts))


def disagreements(board: Comparison, entries: Sequence[Contender], subject: Contender) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        first = pick_entry("First method", entries, subject)
    if (rival := first.rival(entries)) is None:
        st.caption("No other method has finished one of these folds yet.")
        return
    with row:
        paired = [entry for entry in entries if entry is not first and entry.shared_folds(first)]
        second = pick_entry("Second method", paired, rival)
    both = tables.predictions(first, second)[["run", "fold", "graph", "true", "predicted"]]
    both["predicted by the second"] = other = tables.predictions(second, first)["predicted"]
    first_right, second_right = both["predicted"] == both["true"], other == both["true"]
    cases = {
        "Only the first is right": both[first_right & ~second_right],
        "Only the second is right": both[second_right & ~first_right],
        "Wrong in different ways": both[~first_right & ~second_right & (both["predicted"] != other)],
    }
    if not (cases := {title: found for title, found in cases.items() if len(found)}):
        st.caption(f"They agree on all {len(both)} test graphs of the folds that they share.")
        return
    case = row.segmented_control(
        f"They disagree on {sum(map(len, cases.values()))} of {len(both)} test graphs in shared folds",
        list(cases),
        default=next(iter(cases)),
        format_func=lambda title: f"{title} ({len(cases[title])})",
        required=True,
    )
    found, names = cases[case], first.run.class_names
    answers = zip(found["true"], found["predicted"], found["predicted by the second"], strict=True)
    notes = [names[true] + f", not {names[b if a == true else a]}" * (len(names) > 2) for true, a, b in answers]
    _pictures(board, found, notes, "disputed", 12)


def _pictures(board: Comparison, found: pd.DataFrame, notes: Sequence[str], key: str, at_once: int) -> None:
    """A page of the graphs in a table of predictions. A click opens one in the fold that tested it."""
    if found.empty:
        return
    graphs, place = runs.dataset(board.fullest).graphs, st.container()
    pages = math.ceil(len(found) / at_once)
    start = (st.pagination(pages, key=f"{key}-page-{len(found)}") - 1) * at_once if pages > 1 else 0
    shown = list(found.iloc[start : start + at_once].itertuples())
    tiles = [
        Tile(graphs[row.graph], graphs[row.graph].name or f"Graph {row.graph}", note, palette.class_colour(row.true))
        for row, note in zip(shown, notes[start:], strict=False)
    ]
    models = [run for run in board.runs if run.has_capsules]
    caption = "Click a graph to inspect it with a capsule model." if models else ""
    with place:
        table = tables.named(found, board.fullest)
        clicked = gallery(tiles, key=key, caption=caption, clickable=bool(models), table=table)
    if clicked is not None:
        row, asked = shown[clicked], selection.get("run")
        run = max(models, key=lambda run: (row.fold in run.finished_folds(), run.id == row.run, run.id == asked))
        selection.go("inspect", run=run.id, fold=row.fold, graph=row.graph)
