"""Methods side by side: the finding, the ranking, paired differences and times."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.analysis.comparison import Comparison, about_spread, floor
from capsmodel.evaluation.paired import CONFIDENCE
from capsmodel.plots.charts import comparison as charts
from capsmodel.plots.text import chart_text
from dashboard import view
from dashboard.components.chart import chart
from dashboard.components.compare.choices import METHOD, METRIC, Shown, pick_contender
from dashboard.queries import comparison as tables
from dashboard.text import literal

QUOTED = view.Flag("quoted")


def rare_class_note(comparison: Comparison) -> None:
    """Where a class is rare, why accuracy is not the measure."""
    run = comparison.run
    if (rare := run.target.rare) is not None:
        share = run.class_counts[rare] / run.graphs
        st.info(
            f"Only {share:.0%} of the graphs are {literal(run.class_names[rare])}. A model that never predicts that "
            "class has a high accuracy, so read PR-AUC and enrichment.",
            icon=":material/balance:",
        )


def finding(shown: Shown) -> None:
    """The page's answer: the subject against the best baseline."""
    subject = shown.comparison.subject
    if (rival := subject.rival(shown.contenders)) is None:
        st.markdown(f"{literal(subject.label)} has nothing to be compared with on these folds yet.")
    else:
        first, _, verdict = literal(subject.sentence(rival, shown.metric)).rpartition(". ")
        st.markdown(f"{first}. **{verdict}**" if first else verdict)


def _rows(shown: Shown) -> list[charts.Row]:
    rows, metric, total = [], shown.metric, shown.comparison.fold_count
    for contender in shown.contenders:
        mean, std = metric.scale * np.array(contender.result(metric))
        folds = len(contender.values(metric))
        label = contender.label if folds == total else f"{contender.label} · {folds} of {total} folds"
        figures = [metric.scale * figure for figure in contender.figures(metric)]
        rows.append(charts.Row(label, mean, mean - std, mean + std, figures, contender.run.has_capsules))
    return rows


def ranking(shown: Shown) -> None:
    metric, contenders = shown.metric, shown.contenders
    axis = f"{chart_text(metric.title)}{metric.unit} on test graphs" + ", lower is better" * (metric.sign < 0)
    least = metric.scale * floor(contenders, metric)
    name = f"Floor ({shown.target.floor_title.lower()}) {least:.{metric.digits}f}"
    figure = partial(charts.intervals, _rows(shown), axis, least, name, f".{metric.digits}f")
    unit = "fold" if shown.comparison.fold_count > 1 else "seed"
    chart(
        figure(),
        lambda: tables.as_drawn(contenders, metric),
        key="ranking",
        title=shown.titled(metric.title),
        paper=lambda: figure(whole=True),
        caption=f"Measured here. A large dot is the mean over {unit}s, its band one standard deviation either way, and "
        f"each small dot one {unit}. Capsule models are in colour.",
    )
    show_table(tables.results(contenders, shown.metrics))
    if len(quoted := tables.quoted(shown.comparison.run.dataset_name)):
        with QUOTED.expander(f"Quoted from papers, not measured here ({len(quoted)})", icon=":material/format_quote:"):
            st.caption("These come from other folds and often other protocols, so none is paired with a run.")
            show_table(quoted)


def show_table(table: pd.DataFrame) -> None:
    about = {
        "Seeds": "Repeated seeds are averaged within each fold.",
        "Settings tried": "How many settings each fold chose among on its validation graphs, epochs aside.",
        "Variants run": "How many sets of settings of this method you ran. The best of many looks better than it is.",
    }
    columns = {name: st.column_config.Column(help=text) for name, text in about.items()}
    st.dataframe(table, hide_index=True, column_config=columns, height="content" if len(table) <= 30 else "auto")


def by_column(shown: Shown) -> None:
    metric = shown.target.scored_by(METRIC.asked or shown.target.metric.flag).metric
    show_table(tables.by_column(shown.contenders, shown.target, metric))
    st.caption(f"{metric.title}{metric.unit} on test graphs. {about_spread(shown.contenders)}")


def differences(shown: Shown) -> None:
    metric, rows, lines = shown.metric, [], []
    subject = pick_contender(METHOD, "Method", shown.contenders, shown.comparison.subject)
    for other in shown.contenders:
        if other is not subject and (gaps := subject.gaps(other, metric)):
            found = subject.minus(other, metric)
            mean, low, high = (metric.scale * value for value in (found.mean, found.low, found.high))
            whole = len(gaps) == max(len(subject.trials), len(other.trials))
            label = other.label if whole else f"{other.label} · {len(gaps)} shared"
            rows.append(charts.Row(label, mean, low, high, [metric.scale * g for g in gaps.values()], found.is_clear))
            test = (low, high, found.p_value) if found.is_known else (None,) * 3
            lines.append((other.label, len(gaps), mean, *test, found.sentence(subject.label, other.label, metric)))
    if not rows:
        st.caption("No other method has finished one of these folds yet.")
        return
    table = pd.DataFrame(lines, columns=["against", "shared folds", "difference", "low", "high", "p", "finding"])
    axis = chart_text(f"{metric.title}{metric.unit}: {subject.label} minus each method")
    figure = partial(charts.intervals, rows, axis, 0, "No difference", f"+.{metric.digits}f")
    noise = "fold-by-fold difference, widened because folds share training graphs (Nadeau and Bengio)"
    if shown.comparison.fold_count == 1:
        noise = "difference, over both the seeds and the draw of test graphs"
    chart(
        figure(),
        table,
        key="differences",
        title=shown.titled(f"{subject.label} minus each method"),
        paper=lambda: figure(whole=True),
        caption=f"{'Right' if metric.sign > 0 else 'Left'} of the line, {literal(subject.label)} is ahead. A band is "
        f"the {CONFIDENCE:.0%} interval of the {noise}. It is in colour if it leaves out zero; among twenty equal "
        "methods, about one would be by chance.",
    )
    st.markdown("\n".join(f"- {literal(sentence)}" for sentence in table["finding"]))


def times(shown: Shown) -> None:
    rows, seconds, metric = _rows(shown), [contender.seconds for contender in shown.contenders], shown.metric
    axis = metric.title + metric.unit
    figure = partial(charts.against_time, rows, seconds, chart_text(axis), metric.sign)
    chart(
        figure(),
        pd.DataFrame({"method": [row.label for row in rows], axis: [row.mean for row in rows], "seconds": seconds}),
        key="time",
        title=shown.titled(f"{metric.title} against time"),
        paper=lambda: figure(whole=True),
        caption=f"{'Up' if metric.sign > 0 else 'Down'} is better and left is quicker; nothing quicker beats a method "
        "on the dotted line. Time counts every setting that a fold tried and its share of the preparation.",
    )
