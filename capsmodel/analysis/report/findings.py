"""The sections on what a capsule model learned."""

import numpy as np

from capsmodel import progress, store
from capsmodel.analysis.patterns import capsule_sources, survey, weigh
from capsmodel.analysis.report.markup import Markup, grid, paragraph, table
from capsmodel.explain.maps import channels_of, sample
from capsmodel.explain.tsne import tsne
from capsmodel.plots import patterns as pictures
from capsmodel.plots.drawing import dots, svg
from capsmodel.plots.drawing.shading import relative
from capsmodel.plots.drawing.sheet import Tile, scenes
from capsmodel.plots.targets import arguing, by_target
from capsmodel.store.runs import Run

PATTERNS, MAP_POINTS, PERPLEXITY = 15, 600, 30


def patterns(run: Run, folds: tuple[int, ...], column: int) -> list[str]:
    dataset, target, found = run.dataset(), run.target, weigh(run, folds, column)[:PATTERNS]
    if not found:
        return [paragraph("No substructure occurs in enough test graphs to be weighed.")]
    measured = pictures.measured_title(target, column)
    rows = [
        [
            Markup(_picture(pictures.pattern_tile(each, dataset, column), 110)),
            Markup(svg.element("b", (), each.name) + svg.element("code", (), each.smarts or "")),
            f"{each.graphs:,}",
            pictures.effect_text(each),
            f"{each.folds_agreeing} of {each.folds}",
            " / ".join(pictures.measured_text(value, target) for value in (each.measured_with, each.measured_without)),
            "yes" if each.supported else "no",
        ]
        for each in found
    ]
    headings = ["", "Pattern", "Graphs", "Effect (95%)", "Folds agreeing", f"{measured}, with / without", "Supported"]
    about = (
        f"Ranked by their effects summed over {len(survey(run, folds).graphs):,} graphs, each explained by a model "
        f"that never saw it. {pictures.about_effects(target, column, dataset)} A pattern is supported where the model "
        "and the measurements agree beyond chance, at a false discovery rate of 5%. That shows no cause."
    )
    return [paragraph(about), table(headings, rows)]


def maps(run: Run, fold: int, column: int) -> list[str]:
    graphs, sources = sample(np.arange(run.graphs), MAP_POINTS), capsule_sources(run, fold)
    colouring = by_target(run.target, run.dataset().targets[graphs], column)
    channels = [each for each in channels_of(run.layers(fold)).values() if each.role != "view"]
    drawn = [
        (
            dots.picture(tsne(each.vectors[graphs], PERPLEXITY), colouring),
            " · ".join([each.name, *(source.name for source in sources.get(each.name, ())[:1])]),
        )
        for each in progress.track(channels[:24], "Drawing the maps")
    ]
    about = (
        f"t-SNE of {len(graphs):,} graphs in {len(drawn)} of the {len(channels)} channels of "
        f"{run.fold_title(fold).lower()}, training graphs included. Neighbours have similar capsules; long distances "
        "mean little. A capsule is named after the substructure that feeds it."
    )
    return [paragraph(about), dots.legend(colouring), grid("maps", drawn)]


def examples(run: Run, fold: int, column: int) -> list[str]:
    dataset, target, tested, model = run.dataset(), run.target, run.folds[fold].test, store.cached_model(run, fold)
    scores, targets = run.result(fold).scores[tested], dataset.targets[tested]
    evidence, missed = target.evidence(scores, column), np.nan_to_num(np.abs(target.errors(scores, targets)[:, column]))
    picks = {int(evidence.argmax()): "The highest score", int(evidence.argmin()): "The lowest score"}
    if missed.any():
        picks.setdefault(int(missed.argmax()), "The largest error" if target.continuous else "A mistake")
    parts = [
        paragraph(f"Test graphs of {run.fold_title(fold).lower()}, picked by their score for {target.names[column]}.")
    ]
    for row, why in picks.items():
        graph = dataset.graphs[tested[row]]
        trace, truth = model.trace(graph), target.truths(targets[[row]], column)[0] or "nothing"
        measure = trace.measure
        shadings = {
            "Contributions, which add up to the score": arguing(target, trace.contributions[:, column], column),
            measure.name: relative(measure.name, measure.values.mean(axis=1), 3),
        }
        tiles = {title: Tile(graph, "", shading=each, names=dataset.node_names) for title, each in shadings.items()}
        drawn = [(_picture(t, 400) + svg.legend_markup(t.shading, [t.figure]), title) for title, t in tiles.items()]
        title = f"{why}: {graph.name}. Predicted {target.verdicts(scores[[row]], column)[0]}, measured {truth}."
        parts.append(svg.element("article", [svg.element("h3", (), title), grid("pair", drawn)]))
    return parts


def _picture(tile: Tile, width: int) -> str:
    return svg.picture(scenes([tile])[0], width, role="img")
