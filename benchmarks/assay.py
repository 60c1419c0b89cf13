"""Ranking when actives are rare: CapsGNN, the blend and the forest on the default dataset, thinned to 8% actives.

Prints a table, and draws the calibration plot if given a path for it.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from capsmodel.analysis import ranking
from capsmodel.data import similarity
from capsmodel.data.dataset import Dataset
from capsmodel.data.targets import metrics
from capsmodel.evaluation import calibration
from capsmodel.execution import control
from capsmodel.plots.charts import datasets as charts
from capsmodel.store import catalogue

ACTIVE, SHARE, DRAWS = 1, 0.08, 2
METHODS = {"fingerprint": "Fingerprint forest", "capsgnn": "CapsGNN", "blend": "Blend"}


def thinned(draw: int) -> Dataset:
    """All inactive compounds, and a random draw of the active ones."""
    full = catalogue.load(catalogue.DEFAULT)
    active, inactive = np.flatnonzero(full.targets == ACTIVE), np.flatnonzero(full.targets != ACTIVE)
    drawn = np.random.RandomState(draw).permutation(active)[: round(len(inactive) * SHARE / (1 - SHARE))]
    kept = np.union1d(inactive, drawn)
    return replace(full, name=f"Thinned {draw}", graphs=tuple(full.graphs[k] for k in kept), targets=full.targets[kept])


def draw_plot(curves: dict[str, calibration.Reliability], path: Path) -> None:
    from benchmarks.browsing import chromium

    figure = charts.reliability(curves, "active")
    figure.update_layout(template="plotly_white", width=560, height=420, margin={"t": 40, "r": 20})
    with chromium() as browser:
        page = browser.new_page(device_scale_factor=1.5)
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.locator(".plotly-graph-div").screenshot(path=path)


def main(plot: Path | None) -> None:
    datasets, curves = [thinned(draw) for draw in range(DRAWS)], {}
    share = datasets[0].targets.mean()
    print(f"{len(datasets[0])} compounds, {datasets[0].targets.sum()} active; {DRAWS} draws of ten folds.\n")
    print("| Folds | Similarity | Method | PR-AUC | Pooled PR-AUC | Enrichment | Brier score | Seconds a fold |")
    print("|---|---|---|---|---|---|---|---|")
    for scheme in ("random", "cluster"):
        for method, title in METHODS.items():
            runs = [control.submit(dataset, method, scheme=scheme, reuse=True) for dataset in datasets]
            assert all(control.wait(run).status == "finished" for run in runs)
            evidence = [ranking.evidence(run, run.finished_folds()) for run in runs]
            tests = [
                (own[fold.test], targets[fold.test])
                for _, scores, folds, targets in evidence
                for own, fold in zip(scores, folds, strict=True)
            ]
            precision = [metrics.pr_auc(*test, ACTIVE) for test in tests]
            tested = [calibration.tested(*parts, ACTIVE) for parts in evidence]
            pooled = [metrics.pr_auc(np.column_stack([1 - p, p]), hits, ACTIVE) for p, hits in tested]
            probabilities, hits = map(np.concatenate, zip(*tested, strict=True))
            curves[title] = calibration.reliability(probabilities, hits)
            near = np.concatenate([similarity.held_out(run.dataset().graphs, run.folds) for run in runs])
            seconds = [summary.train_seconds for run in runs for summary in run.summaries().values()]
            print(
                f"| {scheme} | {np.median(near):.2f} | {title} "
                f"| {100 * np.nanmean(precision):.1f} ± {100 * np.nanstd(precision, ddof=1):.1f} "
                f"| {100 * np.mean(pooled):.1f} "
                f"| {np.nanmean([metrics.enrichment(*test, ACTIVE) for test in tests]):.1f} "
                f"| {np.mean((probabilities - hits) ** 2):.3f} | {np.mean(seconds):.1f} |"
            )
    print(f"| any | | A constant | {100 * share:.1f} | {100 * share:.1f} | 1.0 | {share * (1 - share):.3f} | |")
    if plot:
        draw_plot(curves, plot)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
