"""Many new graphs: a ranked table, the best ones drawn, and how far the probabilities can be trusted."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from capsmodel.analysis import ranking
from capsmodel.analysis.ranking import Ranking
from capsmodel.data.spreadsheet import csv_bytes
from capsmodel.evaluation import calibration
from capsmodel.plots import palette
from capsmodel.plots.charts import datasets as charts
from capsmodel.plots.drawing import shading
from capsmodel.store.runs import Run
from dashboard.components.chart import chart
from dashboard.components.gallery import Tile, gallery
from dashboard.queries import datasets, files
from dashboard.queries.files import Request
from dashboard.text import literal

DRAWN = 12


def ranked(run: Run, request: Request) -> int | None:
    """Returns the position of the graph to explain: the chosen row's, or the best one's."""
    folds, names = run.finished_folds(), run.class_names
    row = st.container(horizontal=True, vertical_alignment="center")
    views = ["Ranking", "Best ones drawn", "Can it be trusted?"]
    view = row.segmented_control("View", views, default=views[0], required=True, label_visibility="collapsed")
    row.space("stretch")
    target = row.selectbox(
        "Rank by",
        range(len(names)),
        run.target.wanted,
        format_func=lambda k: f"Rank by {names[k]}",
        label_visibility="collapsed",
        width=240,
    )
    result = files.ranked(run, folds, request, target)
    row.download_button(
        "Download", lambda: csv_bytes(result.table()), "ranking.csv", "text/csv", icon=":material/download:"
    )
    if view == views[0] or not result.order:
        return _table(result, run.class_names[target], f"ranking-{request.source.key}-{target}")
    if view == views[1]:
        _drawn(run, folds, request, target)
    else:
        _trust(run, folds, result, target)
    return None


def _table(result: Ranking, class_name: str, key: str) -> int | None:
    results = result.results
    if len(remarks := set(results["remarks"][results["status"] == "ok"]) - {""}) == 1 and results["remarks"].all():
        st.warning(f"All graphs: {literal(shared := remarks.pop())}", icon=":material/warning:")
        results = results.replace({"remarks": {shared: ""}})
    columns: dict[str, Any] = {}
    for name, kind in results.dtypes.items():
        title = name[0].upper() + name[1:]
        columns[name] = st.column_config.NumberColumn(title, format="%.2f") if kind.kind == "f" else title
    probability = st.column_config.ProgressColumn("Probability", min_value=0, max_value=1, format="%.2f")
    table = results.join(result.given, rsuffix=" (file)")
    table = table.sort_values("rank", kind="stable") if result.order else table
    event = st.dataframe(
        table,
        height=min(320, 38 + 35 * len(table)),
        hide_index=True,
        column_config=columns | {f"probability of {class_name}": probability},
        placeholder="",
        key=key,
        on_select="rerun",
        selection_mode="single-row",
    )
    st.caption(
        "Probabilities are calibrated on validation graphs and averaged over the folds. "
        "Click a heading to sort, or tick a row to have it explained below."
    )
    valid = result.results["status"] != "invalid"
    record = table.index[(event.selection.rows or [0])[0]]
    return int(valid[:record].sum()) if valid[record] else None


def _drawn(run: Run, folds: tuple[int, ...], request: Request, target: int) -> None:
    name, best = run.class_names[target], files.top(run, folds, request, target, DRAWN)
    results = files.ranked(run, folds, request, target).results.sort_values("rank")
    shadings = [shading.signed(f"Against or for {name}", values, palette.class_colour(target)) for _, values in best]
    tiles = [
        Tile(graph, f"{place}. {graph.name}", f"probability {probability:.2f}", shading=shaded)
        for place, ((graph, _), shaded, probability) in enumerate(
            zip(best, shading.on_one_scale(shadings), results[f"probability of {name}"], strict=False), 1
        )
    ]
    caption = (
        f"Each node's contribution to {literal(name)}, less that to the best other class, averaged over "
        f"{len(folds)} folds. All drawings share one scale."
    )
    gallery(tiles, key="best", caption=caption, width=270)


def _trust(run: Run, folds: Sequence[int], result: Ranking, target: int) -> None:
    left, right = st.columns(2)
    curve = calibration.reliability(*calibration.tested(*ranking.evidence(run, folds), target))
    with left.card("Calibration on test graphs"):
        caption = "Near the diagonal, a probability means what it says. Lines are 95% intervals."
        figure = charts.reliability({"Test graphs": curve}, run.class_names[target])
        chart(figure, pd.DataFrame(vars(curve)), key="calibration", caption=caption)
    if ranking.SIMILARITY in result.results:
        new = result.results[ranking.SIMILARITY].dropna().to_numpy()
        groups = {f"Test compounds ({run.scheme} folds)": datasets.similarity_in_run(run), "Your compounds": new}
        with right.card("How new are your compounds?"):
            caption = "If yours lie further left than the test compounds, expect worse results than the test's."
            chart(
                charts.similarities(groups, "Your compounds"), charts.long_form(groups), key="novelty", caption=caption
            )
