"""The test graphs behind the figures: a method's confusions, and where two methods disagree."""

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.plots.charts import comparison as charts
from dashboard import view
from dashboard.components.chart import chart
from dashboard.components.compare.choices import AGAINST, METHOD, Shown, has_columns, pick_contender
from dashboard.components.compare.pictures import CASE, CELL, pictures
from dashboard.queries import held_out
from dashboard.text import literal


def about_column(shown: Shown) -> str:
    """Which of several labels or numbers a view is about, to end a heading with."""
    return f" for {shown.target.names[shown.column]}" * has_columns(shown.target)


def confusions(shown: Shown) -> None:
    matrix, graphs = st.columns([2, 3], gap="large")
    with matrix:
        contender = pick_contender(METHOD, "Predictions of", shown.contenders, shown.comparison.subject)
        tested = held_out.predictions(contender, shown.column)
        names = list(shown.target.names if shown.target.exclusive else ("no", "yes"))
        table = pd.crosstab(tested["true"], tested["predicted"]).reindex(index=names, columns=names, fill_value=0)
        counts, cells = table.to_numpy(), {f"{row}-{column}": (row, column) for row, column in np.ndindex(table.shape)}
        commonest_mistake = list(cells)[(counts - np.diag(counts.diagonal())).argmax()]
        true, predicted = cell = cells[CELL.among(cells, commonest_mistake)]
        chart(
            charts.confusion(counts, names, cell),
            table.add_prefix("predicted ").reset_index(),
            key="confusion",
            title=shown.titled(f"Confusions of {contender.label}{about_column(shown)}"),
            paper=lambda: charts.confusion(counts, names, None),
            caption="The test graphs of all finished folds, for one seed. Click a cell to see its graphs.",
            **view.on_point("confusion", lambda point: CELL.set(f"{int(point['y'])}-{int(point['x'])}")),
        )
    with graphs:
        found = tested[(tested["true"] == names[true]) & (tested["predicted"] == names[predicted])]
        found = found.sort_values("score", ascending=not (shown.target.exclusive or predicted), kind="stable")
        heading = f"Truly {names[true]}, predicted {names[predicted]}{about_column(shown)}"
        st.markdown(f"{literal(heading)}: **{len(found)}**")
        title = f"{heading} by {contender.label}"
        pictures(shown, found, [names[true]] * len(found), key="confused", title=title, at_once=6)


def disagreements(shown: Shown) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        first = pick_contender(METHOD, "First method", shown.contenders, shown.comparison.subject)
    if (rival := first.rival(shown.contenders)) is None:
        st.caption("No other method has finished one of these folds yet.")
        return
    with row:
        paired = [other for other in shown.contenders if other is not first and other.shared_folds(first)]
        second = pick_contender(AGAINST, "Second method", paired, rival)
    ours, theirs = (held_out.predictions(one, shown.column, other) for one, other in ((first, second), (second, first)))
    both = ours.drop(columns=["score", "error"]).assign(**{"predicted by the second": theirs["predicted"]})
    lead = theirs["error"].abs() - ours["error"].abs()
    both = both.loc[lead.abs().sort_values(ascending=False, kind="stable").index]
    lead, better = lead[both.index], "The {} is nearer" if shown.target.continuous else "Only the {} is right"
    cases = {which: (better.format(which), both[side * lead > 0]) for which, side in (("first", 1), ("second", -1))}
    if not shown.target.continuous:
        differ = both["predicted"] != both["predicted by the second"]
        cases["neither"] = "Wrong in different ways", both[(lead == 0) & differ]
    titles = {case: f"{title} ({len(found)})" for case, (title, found) in cases.items() if len(found)}
    graphs = literal(f"{len(both)} test graphs in shared folds{about_column(shown)}")
    if not titles:
        st.caption(f"They agree on all {graphs}.")
        return
    with row:
        disputed = sum(len(found) for _, found in cases.values())
        title, found = cases[CASE.segmented(f"They disagree on {disputed} of {graphs}", titles)]
    answers = zip(found["true"], found["predicted"], found["predicted by the second"], strict=True)
    notes = [_note(shown, *answer) for answer in answers]
    title = f"{first.label} and {second.label}{about_column(shown)}: {title.lower()}"
    pictures(shown, found, notes, key="disputed", title=title, at_once=12)


def _note(shown: Shown, true: str, first: str, second: str) -> str:
    if shown.target.continuous:
        return f"Measured {true}: {first} against {second}"
    return true + f", not {second if first == true else first}" * (
        shown.target.exclusive and len(shown.target.names) > 2
    )
