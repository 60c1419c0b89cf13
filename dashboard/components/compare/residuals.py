"""Where a model of numbers errs: predicted against measured, its intervals, and the graphs that it misses most."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from capsmodel.analysis.contender import Contender
from capsmodel.plots.charts import residuals as charts
from dashboard import view
from dashboard.components.chart import chart
from dashboard.components.compare.choices import METHOD, Shown, pick_contender
from dashboard.components.compare.mistakes import about_column
from dashboard.components.compare.pictures import can_inspect, inspect, pictures
from dashboard.queries import held_out
from dashboard.text import literal

PLOT = view.Choice("plot", "predicted")
MOST_POINTS = 3_000  # more markers than this take seconds to draw


def errors(shown: Shown) -> None:
    left, right = st.columns(2, gap="large")
    with left.container(horizontal=True, vertical_alignment="bottom"):
        contender = pick_contender(METHOD, "Predictions of", shown.contenders, shown.comparison.subject)
        plot = PLOT.segmented(
            "Plot", {"predicted": "Predicted", "residuals": "Residuals"}, label_visibility="collapsed"
        )
    tested, name = held_out.predictions(contender, shown.column), shown.target.names[shown.column]
    if tested.empty:
        st.caption(literal(f"No test graph of these folds has a value for {name}."))
        return
    drawn = tested.sample(min(len(tested), MOST_POINTS), random_state=0)
    points = charts.Points(*(drawn[column].tolist() for column in ("name", "true", "measured", "score", "error")))
    half_width, coverage = _coverage(contender, shown.column)

    def open_graph(point: Mapping[str, Any]) -> None:
        row = drawn.iloc[point["customdata"][0]]
        inspect(shown, row["run"], int(row["fold"]), int(row["graph"]))

    clickable = can_inspect(shown.comparison)
    caption = "Each dot is a test graph, for one seed" + f"; {MOST_POINTS:,} are drawn" * (len(tested) > MOST_POINTS)
    with left:
        chart(
            charts.against_measured(points, name, half_width, residuals=plot == "residuals"),
            held_out.for_export(tested),
            key="errors",
            title=shown.titled(f"{contender.label}: predicted against measured {name}"),
            caption=f"{caption}. On the line, a prediction is exact." + " Click one to inspect it." * clickable,
            **(view.on_point("errors", open_graph) if clickable else {}),
        )
        st.markdown(coverage)
    with right:
        worst = tested.sort_values("error", key=abs, ascending=False, kind="stable")
        notes = [f"Measured {row.true}, predicted {row.predicted}" for row in worst.itertuples()]
        st.markdown(literal(f"The largest errors{about_column(shown)}"))
        title = f"The largest errors of {contender.label}{about_column(shown)}"
        pictures(shown, worst, notes, key="missed", title=title, at_once=6)


def _coverage(contender: Contender, column: int) -> tuple[float | None, str]:
    """The intervals' mean half-width, and a sentence on how often they hold."""
    inside, halves = held_out.coverage(contender, column)
    if not len(inside):
        return None, "There are too few validation values for a 90% interval."
    held = f"**{inside.mean():.0%}** of the {len(inside):,} exact test values lie in their 90% intervals"
    return float(halves.mean()), f"{held}, which reach {halves.mean():.3g} either way on average."
