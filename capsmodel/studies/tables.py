"""Findings as tables of text, the same on the page and on the terminal."""

import math
from typing import TypeAlias

from capsmodel.data.targets.classes import ACCURACY
from capsmodel.evaluation import published
from capsmodel.evaluation.paired import MIN_FOLDS
from capsmodel.studies.findings import Findings, Row

Table: TypeAlias = list[dict[str, str]]


def variants(findings: Findings, part: str) -> Table:
    """A line for each row, with differences on `part`, without the columns that no row fills."""
    lines = [_line(findings, row, part) for row in findings.rows]
    filled = [column for column in (lines[0] if lines else ()) if any(line[column] for line in lines)]
    return [{column: line[column] for column in filled} for line in lines]


def _line(findings: Findings, row: Row, part: str) -> dict[str, str]:
    variant, metric, gap = row.variant, findings.metric, findings.difference(row, part)
    quoted, reference = (findings.quoted(name, part) for name in (variant.name, variant.against))
    seconds = published.training_seconds(variant.published_as, findings.study.dataset_name)
    return {
        "Variant": variant.name,
        "Folds": f"{len(row.trials)}/{row.run.fold_count}",
        "Status": "" if row.state.status == "finished" else row.state.status,
        **{each.title(): _spread(findings, *row.results.result(metric, each)) for each in findings.parts},
        f"Difference ({part})": f"{metric.text(gap.mean, '+')} ({gap.interval(metric)})" if gap else "",
        f"Paper ({part}, quoted)": quoted.spread if quoted else "",
        "Paper's difference": metric.text(quoted.accuracy - reference.accuracy, "+") if quoted and reference else "",
        "Parameters": f"{row.parameters:,}" if row.parameters else "",
        "Paper's parameters": f"{variant.published_parameters:,}" if variant.published_parameters else "",
        "A fold (s)": "" if row.fold_seconds is None else f"{row.fold_seconds:.1f}",
        "Paper's training (s)": f"{seconds:,.0f}" if seconds else "",
        "Run": row.run.id,
    }


def _spread(findings: Findings, *figures: float | None) -> str:
    return " ± ".join(findings.metric.text(each) for each in figures if each is not None and not math.isnan(each))


def paper(findings: Findings) -> Table:
    """The paper's table that the study repeats, on all of its datasets, with our accuracies beside it."""
    part, table = findings.study.design.judged_on, []
    for row in findings.rows:
        if quoted := findings.paper(row.variant.name):
            comparable = row.trials and row.run.target.exclusive
            ours = {f"Ours, {row.run.dataset_name}": row.results.spread(ACCURACY, part) if comparable else ""}
            theirs = {f"Paper, {dataset}": figure.spread for dataset, figure in quoted.items()}
            table.append({"Variant": row.variant.name, **(ours if row.run.target.exclusive else {}), **theirs})
    return table


def about_paper(findings: Findings) -> str:
    """What `paper` holds."""
    quoted = next(figure for row in findings.rows for figure in findings.paper(row.variant.name).values())
    return f"{findings.study.design.judged_on.title()} accuracy (%). Quoted from {quoted.source}: {quoted.protocol}."


def choices(findings: Findings) -> Table:
    """A search's pick for each decided fold."""
    return [
        {
            "Fold": findings.rows[0].run.fold_title(choice.fold).removeprefix("Fold "),
            "Chosen on validation graphs": choice.variant,
            "Validation": _spread(findings, choice.validation),
            "Test": _spread(findings, choice.test),
        }
        for choice in findings.choices()
    ]


def conditions(findings: Findings) -> str:
    """What all the runs share: preset, epochs and changed settings, folds and seeds."""
    runs = [row.run for row in findings.rows]
    if not runs:
        return ""
    first = runs[0]
    shared = [
        f"{name}={value}"
        for name, value in first.settings.items()
        if (name == "epochs" or name in first.changed) and all(run.settings.get(name) == value for run in runs)
    ]
    count = len(first.split_keys)
    folds = "the dataset's split" if first.scheme == "split" else f"{count} {first.scheme} fold{'s' * (count > 1)}"
    seeds = f"seeds {first.seed} to {first.seed + first.repeats - 1}." if first.repeats > 1 else f"seed {first.seed}."
    return ", ".join([f"Preset {first.preset}", *shared, folds, seeds])


def verdict(findings: Findings, part: str) -> str:
    """What the finished folds show on `part`, in a sentence."""
    if findings.study.design.is_search:
        return _search_verdict(findings)
    gaps = [(row.variant, gap) for row in findings.rows if (gap := findings.difference(row, part))]
    if not gaps and (gone := [row.variant.against for row in findings.rows if row.variant.against in findings.lost]):
        return f"The variants are compared with {' and '.join(dict.fromkeys(map(str, gone)))}, whose run is gone."
    if not any(gap.is_known for _, gap in gaps):
        needed = "repeats over seeds" if all(len(row.run.split_keys) == 1 for row in findings.rows) else "more folds"
        few = needed == "more folds" and all(gap.folds < MIN_FOLDS for _, gap in gaps)
        return f"Telling a difference from noise takes {f'at least {MIN_FOLDS} finished folds' if few else needed}."
    clear = [f"{one.name} is {gap.size(findings.metric)} {one.against}" for one, gap in gaps if gap.is_clear]
    if not clear:
        return f"None of the differences in {part} {findings.metric.word} can be told from noise."
    return f"More than noise, in {part} {findings.metric.word}: {'; '.join(clear)}."


def _search_verdict(findings: Findings) -> str:
    if not (result := findings.search_result()):
        return "A fold is decided once every setting has finished it."
    mean, std, folds = result
    return (
        f"Choosing among {len(findings.rows)} settings on each fold's validation graphs gives a test "
        f"{findings.metric.word} of {_spread(findings, mean, std)} over {folds} fold{'s' * (folds > 1)}."
    )
