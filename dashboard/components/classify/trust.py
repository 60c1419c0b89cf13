"""How the run's probabilities or intervals held up on test graphs, and whether the user's compounds are like those."""

import pandas as pd
import streamlit as st

from capsmodel.analysis import ranking
from capsmodel.analysis.ranking import Ranking
from capsmodel.evaluation import calibration
from capsmodel.plots.charts import datasets as charts
from capsmodel.store.runs import Run
from dashboard.components.chart import chart
from dashboard.export import titled
from dashboard.queries import datasets
from dashboard.text import literal


def trust(run: Run, result: Ranking, column: int) -> None:
    left, right = st.columns(2)
    with left:
        (_coverage if run.target.continuous else _calibration)(run, column)
    if ranking.SIMILARITY not in result.results:
        return
    new = result.results.dropna(subset=ranking.SIMILARITY)
    groups = {
        f"Test compounds ({run.scheme} folds)": datasets.similarity_in_run(run),
        "Your compounds": new[ranking.SIMILARITY].to_numpy(),
    }

    def table() -> pd.DataFrame:
        graphs = run.dataset().graphs
        tested = [graphs[index].name for fold in run.folds for index in fold.test]
        return charts.long_form(groups).assign(graph=[*tested, *new["graph"]])

    with right.card("How new are your compounds?"):
        chart(
            charts.similarities(groups, "Your compounds"),
            table,
            key="novelty",
            title=titled("Similarity to the training compounds", run),
            caption="If yours lie further left than the test compounds, expect worse results than the test's.",
        )


def _calibration(run: Run, column: int) -> None:
    name = run.target.names[column]
    curve = calibration.reliability(*calibration.tested(*ranking.evidence(run, run.finished_folds()), column))
    with st.card("Calibration on test graphs"):
        chart(
            charts.reliability({"Test graphs": curve}, name),
            pd.DataFrame(vars(curve)),
            key="calibration",
            title=titled(f"Calibration for {name}", run),
            caption="Near the diagonal, a probability means what it says. Lines are 95% intervals.",
        )


def _coverage(run: Run, column: int) -> None:
    inside, half_widths = calibration.covered(*ranking.evidence(run, run.finished_folds()), column)
    with st.card("Intervals on test graphs", height="content"):
        if not len(inside):
            st.caption("An interval takes at least nine validation graphs with an exact value.")
            return
        (half,) = run.target.verdicts(half_widths.mean().reshape(1, 1), 0)
        with st.container(horizontal=True):
            st.metric("Inside their 90% interval", f"{inside.mean():.0%}")
            st.metric("Mean half-width", f"± {half}")
        st.caption(
            f"Of {len(inside):,} test values of {literal(run.target.names[column])}. No graph took part in setting its "
            "own interval. Expect fewer inside for graphs that are unlike these."
        )
