"""A study's results as a chart."""

import math
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from capsmodel.plots.charts import comparison
from capsmodel.plots.charts import studies as charts
from capsmodel.studies import tables
from capsmodel.studies.findings import Findings, Row
from dashboard.components.chart import chart

SHOWN = 12  # of a search's settings


def study_chart(found: Findings, part: str) -> None:
    design, metric, data = found.study.design, found.metric, partial(_by_fold, found)
    rows = [row for row in found.rows if not math.isnan(_mean(found, row, part))]
    title = f"{found.study.name} · {tables.conditions(found).removesuffix('.')}"
    if not rows:
        return
    if found.study.kind == "scalars":
        side = "above" if metric.sign > 0 else "below"
        caption = f"Capsules win where the purple line is {side} the grey one. Dotted lines are the training graphs."
        chart(_against_size(found, rows), data, key="study", title=title, caption=caption)
        return
    unit = "folds" if len(rows[0].run.split_keys) > 1 else "seeds"
    caption = f"Large dots are means, bars one standard deviation, and small dots the {unit}."
    if design.is_search:
        rows = sorted(rows, key=lambda row: -metric.sign * _mean(found, row, part))[:SHOWN]
        caption += f" Purple settings were chosen for a fold. At most the best {SHOWN} are drawn."
    elif any(found.quoted(row.variant.name, part) for row in rows):
        caption += " Diamonds are quoted from the paper."
    figure = partial(_variants, found, rows, part)
    chart(figure(), data, key="study", title=title, caption=caption, paper=lambda: figure(whole=True))


def _mean(found: Findings, row: Row, part: str) -> float:
    return found.metric.scale * row.results.result(found.metric, part)[0]


def _variants(found: Findings, rows: list[Row], part: str, whole: bool = False) -> go.Figure:
    metric, searched, chosen = found.metric, found.study.design.is_search, {each.variant for each in found.choices()}
    lines = []
    for row in rows:
        mean, std = (metric.scale * figure for figure in row.results.result(metric, part))
        figures = [metric.scale * figure for figure in row.results.figures(metric, part)]
        stressed = row.variant.name in chosen if searched else row.run.has_capsules
        lines.append(comparison.Row(row.variant.name, mean, mean - std, mean + std, figures, stressed))
    axis = f"{part.title()} {metric.word}{metric.unit}" + ", lower is better" * (metric.sign < 0)
    reference = "Best mean" if searched else lines[0].label
    figure = comparison.intervals(lines, axis, lines[0].mean, reference, f".{metric.digits}f", whole)
    quoted = enumerate(found.quoted(row.variant.name, part) for row in rows)
    return charts.with_quoted(figure, {place: 100 * each.accuracy for place, each in quoted if each})


def _against_size(found: Findings, rows: list[Row]) -> go.Figure:
    networks = [
        charts.Sized(
            row.variant.size or "",
            row.run.has_capsules,
            row.parameters,
            _mean(found, row, "train"),
            _mean(found, row, "test"),
        )
        for row in rows
    ]
    return charts.against_size(networks, found.metric.title + found.metric.unit, f".{found.metric.digits}f")


def _by_fold(found: Findings) -> pd.DataFrame:
    metric = found.metric
    return pd.DataFrame(
        {"variant": row.variant.name, "run": row.run.id}
        | {"fold": row.run.split_keys.index(row.run.fold_keys[fold]) + 1, "seed": row.run.seed_of(fold)}
        | {f"{part} {metric.word}{metric.unit}": metric.scale * trial.value(metric, part) for part in found.parts}
        for row in found.rows
        for fold, trial in row.trials.items()
    )
