"""The figures of the Studies page, in percent."""

import numpy as np
import plotly.graph_objects as go

from capsmodel.plots import palette
from capsmodel.plots.charts import comparison
from capsmodel.studies.findings import Findings

SHOWN = 12  # of a search's settings


def variants(findings: Findings, part: str) -> go.Figure:
    """Each variant's mean, spread and folds, and the paper's figure where it reports this part."""
    rows = [row for row in findings.rows if row.mean(part) is not None]
    design, chosen = findings.study.design, {choice.variant for choice in findings.choices()}
    if design.is_search:
        rows = sorted(rows, key=lambda row: -(row.mean(part) or 0))[:SHOWN]
    lines = []
    for row in rows:
        folds = 100 * row.figures[part][~np.isnan(row.figures[part])]
        stressed = row.variant.name in chosen if design.is_search else row.run.has_capsules
        mean, std = float(folds.mean()), float(folds.std())
        lines.append(comparison.Row(row.variant.name, mean, mean - std, mean + std, folds.tolist(), stressed))
    reference = "Best mean" if design.is_search else lines[0].label
    figure = comparison.intervals(lines, f"{part.title()} {findings.metric} (%)", lines[0].mean, reference)
    quoted = {place: row.quoted for place, row in enumerate(rows) if row.quoted and part == design.judged_on}
    return figure.add_scatter(
        x=[100 * figure.accuracy for figure in quoted.values()],
        y=list(quoted),
        mode="markers",
        marker={"color": palette.CLASSES[1], "size": 11, "symbol": "diamond-open", "line": {"width": 2}},
        hovertemplate="Quoted from the paper: %{x:.1f}<extra></extra>",
    )


def against_size(findings: Findings) -> go.Figure:
    """The paper's Figure 3: training and test figures of both kinds of network at each size."""
    figure, sizes = go.Figure(), list(dict.fromkeys(row.variant.size or "" for row in findings.rows))
    for capsules, colour in ((True, palette.ACCENT), (False, palette.MUTED)):
        for part, dash, symbol in (("test", "solid", "circle"), ("train", "dot", "circle-open")):
            points: list[tuple[str | None, float | None, int | None]] = []
            for row in (row for row in findings.rows if row.run.has_capsules == capsules):
                if points and (points[-1][0] or "")[0] != (row.variant.size or "")[0]:
                    points.append((None, None, None))  # a gap between the two widths of node capsule
                points.append((row.variant.size, (mean := row.mean(part)) and 100 * mean, row.parameters))
            figure.add_scatter(
                **dict(zip(("x", "y", "customdata"), zip(*points, strict=True), strict=False)),
                name=f"{'Capsules' if capsules else 'Scalars'}, {part}",
                mode="lines+markers",
                line={"color": colour, "dash": dash},
                marker={"size": 9, "symbol": symbol},
                hovertemplate="%{y:.1f} with %{customdata:,} parameters",
            )
    title = "Node capsule width – graph capsule width – graph capsules"
    return figure.update_layout(
        height=380,
        hovermode="x unified",
        legend={"orientation": "h", "y": 1.12},
        xaxis={"title": title, "type": "category", "categoryarray": sizes},
        yaxis={"title": f"{findings.metric[0].upper()}{findings.metric[1:]} (%)"},
    )
