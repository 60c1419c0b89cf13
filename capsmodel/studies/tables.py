"""Findings as tables of text, the same on the page and on the terminal. Figures are in percent."""

import math
from typing import TypeAlias

from capsmodel.studies.findings import Findings, Row

Table: TypeAlias = list[dict[str, str]]


def spread(mean: float | None, std: float | None) -> str:
    return "" if mean is None else f"{100 * mean:.1f}" + (f" ± {100 * std:.1f}" if std else "")


def variants(findings: Findings) -> Table:
    """A line for each of the findings' rows, without the columns that no row fills."""
    lines = [_line(findings, row) for row in findings.rows]
    filled = [column for column in (lines[0] if lines else ()) if any(line[column] for line in lines)]
    return [{column: line[column] for column in filled} for line in lines]


def _line(findings: Findings, row: Row) -> dict[str, str]:
    part, quoted, published = findings.study.design.judged_on, row.quoted, row.variant.published_parameters
    gap, interval = findings.difference(row), ""
    if gap:
        interval = f"{100 * gap.mean:+.1f}" + f" ({100 * gap.low:+.1f} to {100 * gap.high:+.1f})" * math.isfinite(
            gap.high
        )
    return {
        "Variant": row.variant.name,
        "Folds": f"{len(row.state.finished)}/{row.run.fold_count}",
        "Status": "" if row.state.status == "finished" else row.state.status,
        **{each.title(): spread(row.mean(each), row.std(each)) for each in findings.parts},
        f"Difference ({part})": interval,
        f"Paper ({part}, quoted)": spread(quoted.accuracy, quoted.std) if quoted else "",
        "Parameters": f"{row.parameters:,}" if row.parameters else "",
        "Paper's parameters": f"{published:,}" if published else "",
        "A fold (s)": "" if row.fold_seconds is None else f"{row.fold_seconds:.1f}",
        "Run": row.run.id,
    }


def choices(findings: Findings) -> Table:
    """A search's pick for each decided fold, counted from 1."""
    return [
        {
            "Fold": str(choice.fold + 1),
            "Chosen on validation graphs": choice.variant,
            "Validation": spread(choice.validation, None),
            "Test": spread(choice.test, None),
        }
        for choice in findings.choices()
    ]


def conditions(findings: Findings) -> str:
    """What all the runs share: preset, epochs and changed settings, folds and seed."""
    runs = [row.run for row in findings.rows]
    if not runs:
        return ""
    first = runs[0]
    shared = [
        f"{name}={value}"
        for name, value in first.settings.items()
        if (name == "epochs" or name in first.changed) and all(run.settings.get(name) == value for run in runs)
    ]
    folds = f"{first.fold_count} {first.scheme} fold{'s' * (first.fold_count > 1)}"
    return ", ".join([f"Preset {first.preset}", *shared, folds, f"seed {first.seed}."])


def verdict(findings: Findings) -> str:
    """What the finished folds show, in a sentence."""
    if findings.study.design.is_search:
        if not (result := findings.search_result()):
            return "A fold is decided once every setting has finished it."
        mean, std, folds = result
        return (
            f"Choosing among {len(findings.rows)} settings on each fold's validation graphs gives a test "
            f"{findings.metric} of {spread(mean, std)} over {folds} fold{'s' * (folds > 1)}."
        )
    gaps = [(row.variant, gap) for row in findings.rows if (gap := findings.difference(row)) and gap.folds > 1]
    if not gaps:
        return "Telling a difference from noise takes two finished folds of each variant."
    clear = [
        f"{one.name} is {100 * abs(gap.mean):.1f} points {'ahead of' if gap.mean > 0 else 'behind'} {one.against}"
        for one, gap in gaps
        if gap.is_clear
    ]
    measure = f"{findings.study.design.judged_on} {findings.metric}"
    if not clear:
        return f"These folds cannot tell any of the differences in {measure} from noise."
    return f"More than noise, in {measure}: {'; '.join(clear)}."
