"""Many new graphs: a ranked table, the best ones drawn, and how far the answers can be trusted."""

from typing import Any

import streamlit as st

from capsmodel.analysis.ranking import Ranking
from capsmodel.plots.drawing.shading import Shading, on_one_scale
from capsmodel.plots.targets import arguing
from capsmodel.store.runs import Run
from dashboard import view
from dashboard.components.classify.choices import download
from dashboard.components.classify.judgement import judgement
from dashboard.components.classify.source import SOURCE, TEXT
from dashboard.components.classify.trust import trust
from dashboard.components.gallery import Tile, gallery
from dashboard.components.run_picker import RUN, pick_target
from dashboard.export import titled
from dashboard.queries import classify, runs
from dashboard.queries.classify import Batch
from dashboard.text import literal

DRAWN = 12
SHOW = view.Choice("show", "ranking")
RANK_BY = view.Choice("rank-by", within=RUN)  # a class; a label or number is the `target`
ROW = view.Choice("row", within=(SOURCE, TEXT))  # a record of the file, from 0
_VIEWS = {"ranking": "Ranking", "drawn": "Best ones drawn", "trust": "Can it be trusted?"}


def ranked(run: Run, fold: int, batch: Batch) -> None:
    target = run.target
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = SHOW.segmented("View", _VIEWS, label_visibility="collapsed")
        if target.exclusive:
            titles = {name: f"Rank by {name}" for name in target.names}
            look: dict[str, Any] = {"label_visibility": "collapsed", "width": 240}
            column = target.column_of(RANK_BY.selectbox("Rank by", titles, target.names[target.wanted], **look))
        else:
            column = pick_target(run)
    result = classify.ranked(run, batch, column)
    if shown == "trust":
        trust(run, result, column)
    elif shown == "drawn" and result.order:
        _drawn(run, batch, column)
    elif (chosen := _table(run, batch, column)) is not None:
        prediction = classify.predictions(run, batch)[chosen]
        st.subheader(literal(prediction.graph.name), anchor=False)
        judgement(run, fold, prediction, column)


def _table(run: Run, batch: Batch, column: int) -> int | None:
    """Returns the position of the graph to judge below: the ticked row's, or the best one's."""
    result = classify.ranked(run, batch, column)
    results = result.results
    if len(remarks := set(results["remarks"])) == 1 and (shared := remarks.pop()):
        st.warning(f"All graphs: {literal(shared)}", icon=":material/warning:")
        results = results.assign(remarks="")
    elif unjudged := results["graph"][results["status"] == "no verdict"].tolist():
        names = literal(", ".join(name[:40] for name in unjudged[:5])) + f" and {len(unjudged) - 5:,} more" * (
            len(unjudged) > 5
        )
        st.warning(f"No verdict on {names}. The table's last rows say why.", icon=":material/warning:")
    table = results.join(result.given, rsuffix=" (file)")
    table = table.sort_values("rank", kind="stable") if result.order else table
    rows = table.index.tolist()
    ticked = ROW.optional(rows, f"This link asks for a row that is not among the file's {len(rows):,}.")
    height = min(320, 38 + 35 * len(table))
    ROW.table(table, rows, ticked, height=height, column_config=_columns(run, result), placeholder="")
    with st.container(
        horizontal=True, vertical_alignment="center", wrap=False
    ):  # the table's own toolbar lies above it
        order = f"**Ranked by {literal(result.ranked_by)}.** " * bool(result.order)
        st.caption(f"{order}Click a heading to sort, or tick a row to see that graph below.")
        download(run, batch, column)
    valid, record = results["status"] != "invalid", rows[0] if ticked is None else ticked
    return int(valid[:record].sum()) if valid[record] else None


def _columns(run: Run, result: Ranking) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, kind in result.results.dtypes.items():
        title = name if name.startswith(tuple(f"{each}," for each in run.target.names)) else name[0].upper() + name[1:]
        if name == result.by and not run.target.continuous:
            columns[name] = st.column_config.ProgressColumn(title, min_value=0, max_value=1, format="%.2f")
        elif kind.kind == "f":
            columns[name] = st.column_config.NumberColumn(title, format=_format(run, result.results[name].abs().max()))
        else:
            columns[name] = title
    return columns


def _format(run: Run, largest: float) -> str:
    return "%.2e" if run.target.continuous and 0 < largest < 0.1 else "%.0f" if largest >= 1000 else "%.2f"


def _drawn(run: Run, batch: Batch, column: int) -> None:
    target, result = run.target, classify.ranked(run, batch, column)
    best = [classify.predictions(run, batch)[k] for k in result.order[:DRAWN]]
    table = result.results.sort_values("rank").head(len(best))
    caption = f"Ranked by {literal(result.ranked_by)}."
    shadings: list[Shading | None] = [None] * len(best)
    if run.has_capsules:
        shares = classify.contributions(run, batch, column, DRAWN)
        shadings = [*on_one_scale([arguing(target, values, column) for values in shares])]
        rival = ", less that to the best other class" * target.exclusive
        caption += f" Colour is each node's contribution to {literal(target.names[column])}{rival}, on one scale."
    tiles, names = [], runs.dataset(run).node_names
    for place, (found, shading, figure) in enumerate(zip(best, shadings, table[result.by], strict=True), 1):
        value = target.verdicts(found.lengths[None], column)[0]
        note = f"predicted {value}" if target.continuous else f"probability {figure:.2f}"
        tiles.append(Tile(found.graph, f"{place}. {found.graph.name}", note, shading=shading, names=names))
    title = titled(f"Ranked by {result.ranked_by}", run)
    gallery(tiles, key="best", title=title, caption=caption, width=270, table=table)
