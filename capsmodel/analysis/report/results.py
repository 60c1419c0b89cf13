"""The sections that a run of any method has."""

import math
import shlex

import numpy as np

from capsmodel.analysis.comparison import Comparison, about_spread, floor
from capsmodel.analysis.report.markup import facts, paragraph, table
from capsmodel.data.schemes import SCHEMES
from capsmodel.plots.drawing.svg import element
from capsmodel.store.runs import Run


def standings(related: Comparison) -> list[str]:
    contenders, subject, target = related.contenders, related.subject, related.target
    rival, least = subject.rival(contenders), floor(contenders, target.metric)
    alone = "No baseline has been run on these folds, so there is only the floor to compare with."
    headings = ["Method", *(metric.title + metric.unit for metric in target.metrics), "Folds", "Seconds a fold"]
    rows = [
        [each.label, *map(each.spread, target.metrics), len(each.trials), f"{each.seconds:.1f}"] for each in contenders
    ]
    lowest = f" The floor ({target.floor_title.lower()}) is {target.metric.text(least)}." * (not math.isnan(least))
    return [
        paragraph(f"{target.metric.title}: {subject.sentence(rival, target.metric)}" if rival else alone, "finding"),
        table(headings, rows),
        paragraph(
            f"Measured on test graphs. {about_spread(contenders)}{lowest} {target.metric.title}: {target.metric.about}",
            "aside",
        ),
    ]


def data(run: Run) -> list[str]:
    dataset, target = run.dataset(), run.target
    sizes, headings = dataset.columns, [target.noun.capitalize(), "Graphs" if target.exclusive else "Graphs measured"]
    known = {
        "Dataset": f"{dataset.name} ({run.dataset_hash[:12]})",
        "Graphs": f"{len(dataset):,}",
        "Nodes": f"{sizes.nodes.min():,} to {sizes.nodes.max():,}, median {np.median(sizes.nodes):,.0f}",
        "Edges": f"{sizes.edges.min():,} to {sizes.edges.max():,}, median {np.median(sizes.edges):,.0f}",
    }
    return [facts(known), table(headings, zip(target.names, (f"{count:,}" for count in run.class_counts), strict=True))]


def protocol(run: Run, folds_from: str) -> list[str]:
    first, rule = run.folds[0], "" if run.scheme == "given" else SCHEMES[run.scheme]
    known = {
        "Method": f"{run.title}, {run.preset} preset, seed {run.seed}" + f", {run.repeats} repeats" * (run.repeats > 1),
        "Folds": f"{len(run.finished_folds())} of {run.fold_count} finished, from {folds_from}. {rule}",
        "The first fold": f"{len(first.train):,} train, {len(first.validation):,} validate, {len(first.test):,} test",
        "Choices": f"Epochs and settings are chosen on validation graphs, by {run.target.metric.title}.",
        "Settings": ", ".join(f"{name}={value}" for name, value in run.settings.items()) or "None",
        "Versions": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
    }
    return [facts(known)]


def commands(related: Comparison, column: int) -> list[str]:
    lines = [run.command for each in related.contenders for run in each.runs]
    lines.append(shlex.join(["capsmodel", "report", "RUN", "report.html", "--for", related.target.names[column]]))
    about = (
        f"These need the same data. “capsmodel export {related.run.id}” writes the run and its dataset to one file, "
        "and “capsmodel import” reads that on another machine."
    )
    return [element("pre", (), "\n".join(lines)), paragraph(about, "aside")]
