"""Methods side by side: the choice of folds, the finding, the ranking, paired differences and times."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.analysis.comparison import Comparison, Contender, rank
from capsmodel.evaluation.metrics import Metric
from capsmodel.evaluation.paired import CONFIDENCE
from capsmodel.plots.charts import comparison as charts
from capsmodel.plots.text import chart_text
from dashboard import selection
from dashboard.components.chart import chart
from dashboard.queries import comparison as tables
from dashboard.queries import runs
from dashboard.text import literal

CROWD = 8  # more variants than this, as from a search, are hidden at first


def pick_board(boards: Sequence[Comparison]) -> Comparison:
    """The board of the selected run. Picking another selects one of its runs, a capsule model if it has one."""
    asked = selection.get("run")
    by_run = {max(board.runs, key=lambda run: (run.id == asked, run.has_capsules)).id: board for board in boards}
    titles = {run_id: f"{board.fullest.dataset_name} · {board.folds_from}" for run_id, board in by_run.items()}
    if len(set(titles.values())) < len(titles):
        titles = {run_id: f"{title} · {by_run[run_id].fullest.fold_keys[0][:6]}" for run_id, title in titles.items()}
    about = "Only runs on the very same folds are compared. Runs on other folds are another choice in this list."
    return by_run[selection.picker("run", "Dataset and folds", titles, width=380, help=about)]


def pick_metric(board: Comparison) -> Metric:
    metrics = {metric.title: metric for metric in board.metrics}
    about = "\n".join(f"- **{metric.title}**: {metric.about}" for metric in board.metrics)
    return metrics[st.selectbox("Metric", list(metrics), width=180, help=about)]


def pick_entry(label: str, entries: Sequence[Contender], default: Contender) -> Contender:
    labels = {entry.label: entry for entry in entries}
    # The list is sorted by name, so that it holds still while new folds change the ranking.
    options = sorted(labels, key=str.lower)
    return labels[st.selectbox(label, options, options.index(default.label), width=280)]


def shown_entries(board: Comparison, subject: Contender, metric: Metric) -> list[Contender]:
    """Best first. A crowd of variants waits behind a switch."""
    entries = board.entries
    variants = [entry for entry in entries if entry.run.changed and entry is not subject]
    if len(variants) > CROWD and not st.toggle(f"Show {len(variants)} more with changed settings"):
        entries = [entry for entry in entries if not entry.run.changed or entry is subject]
    return rank(entries, metric)


def _floor(board: Comparison, metric: Metric) -> float:
    """What a constant answer scores on the whole dataset."""
    counts = np.array(board.fullest.class_counts)
    return metric.scale * metric.measure(np.tile(counts, (counts.sum(), 1)), runs.dataset(board.fullest).targets)


def rare_class_note(board: Comparison) -> None:
    """Where a class is rare, why accuracy is not the measure."""
    if (rare := board.fullest.rare) is not None:
        share = board.fullest.class_counts[rare] / sum(board.fullest.class_counts)
        st.info(
            f"Only {share:.0%} of the graphs are {literal(board.fullest.class_names[rare])}. Never predicting that "
            f"class gets {1 - share:.0%} accuracy, so read PR-AUC (floor {share:.2f}) and enrichment (floor 1).",
            icon=":material/balance:",
        )


def finding(subject: Contender, entries: Sequence[Contender], metric: Metric) -> None:
    """The page's answer: `subject` against the best baseline."""
    if (rival := subject.rival(entries)) is None:
        st.markdown(f"{literal(subject.label)} has nothing to be compared with on these folds yet.")
    else:
        first, _, verdict = literal(subject.sentence(rival, metric)).rpartition(". ")
        st.markdown(f"{first}. **{verdict}**" if first else verdict)


def _rows(board: Comparison, entries: Sequence[Contender], metric: Metric) -> list[charts.Row]:
    rows, total = [], board.fullest.fold_count
    for entry in entries:
        mean, std = metric.scale * np.array(entry.result(metric))
        folds = [metric.scale * value for value in entry.values(metric).values()]
        label = entry.label if len(folds) == total else f"{entry.label} · {len(folds)} of {total} folds"
        rows.append(charts.Row(label, mean, mean - std, mean + std, folds, entry.run.has_capsules))
    return rows


def ranking(board: Comparison, entries: Sequence[Contender], metric: Metric) -> None:
    rows, axis = _rows(board, entries, metric), f"{metric.title} on test graphs"
    chart(
        charts.intervals(rows, axis, _floor(board, metric), "Majority floor", f".{metric.digits}f"),
        lambda: tables.by_fold(entries, board.metrics),
        key="ranking",
        caption="Measured here. A large dot is the mean over folds, its band one standard deviation either way, and "
        "each small dot one fold. Capsule models are in colour.",
    )
    show_table(tables.results(entries, board.metrics))
    if len(quoted := tables.quoted(board.fullest.dataset_name)):
        with st.expander(f"Quoted from papers, not measured here ({len(quoted)})", icon=":material/format_quote:"):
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


def differences(entries: Sequence[Contender], subject: Contender, metric: Metric) -> None:
    subject = pick_entry("Method", entries, subject)
    rows, lines = [], []
    for other in entries:
        if other is not subject and (gaps := subject.gaps(other, metric)):
            found = subject.minus(other, metric)
            mean, low, high = (metric.scale * value for value in (found.mean, found.low, found.high))
            whole = len(gaps) == max(len(subject.trials), len(other.trials))
            label = other.label if whole else f"{other.label} · {len(gaps)} shared"
            rows.append(charts.Row(label, mean, low, high, [metric.scale * g for g in gaps.values()], found.is_clear))
            lines.append((other.label, len(gaps), mean, low, high, found.p_value, subject.sentence(other, metric)))
    if not rows:
        st.caption("No other method has finished one of these folds yet.")
        return
    table = pd.DataFrame(lines, columns=["against", "shared folds", "difference", "low", "high", "p", "finding"])
    axis = f"{metric.title}: {chart_text(subject.label)} minus each method"
    chart(
        charts.intervals(rows, axis, 0, "No difference", f"+.{metric.digits}f"),
        table,
        key="differences",
        caption=f"Right of the line, {literal(subject.label)} is ahead. A band is the {CONFIDENCE:.0%} interval of the "
        "fold-by-fold difference, widened because folds share training graphs (Nadeau and Bengio). It is in colour "
        "if it leaves out zero; among twenty equal methods, about one would be by chance.",
    )
    st.markdown("\n".join(f"- {literal(sentence)}" for sentence in table["finding"]))


def times(board: Comparison, entries: Sequence[Contender], metric: Metric) -> None:
    rows, seconds = _rows(board, entries, metric), [entry.seconds for entry in entries]
    chart(
        charts.against_time(rows, seconds, metric.title),
        pd.DataFrame({"method": [r.label for r in rows], metric.name: [r.mean for r in rows], "seconds": seconds}),
        key="time",
        caption="Up is better and left is quicker; nothing quicker beats a method on the dotted line. Time counts "
        "every setting that a fold tried and its share of the preparation.",
    )
