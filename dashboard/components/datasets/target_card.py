"""A dataset's target at a glance."""

from itertools import pairwise
from math import ceil, floor, log10

import numpy as np
import streamlit as st

from capsmodel.data.dataset import Dataset
from capsmodel.plots import palette
from dashboard.components.verdict import bars
from dashboard.text import literal

ROWS = 8


def target_card(dataset: Dataset, column: int) -> None:
    """`column` is the one shown, of several numbers."""
    target = dataset.target
    with st.card(target.kind.capitalize(), height="content"):
        if target.continuous:
            summary = _numbers(dataset, column)
        else:
            summary = _classes(dataset) if target.exclusive else _labels(dataset)
        st.caption(literal(f"{summary} Rankings go by {target.ranked_by(target.wanted)}."))


def _classes(dataset: Dataset) -> str:
    counts, names = dataset.statistics.class_counts, dataset.class_names
    bars([(names[k], n / max(counts), palette.class_colour(k), f"{n:,}") for k, n in enumerate(counts[:ROWS])])
    more = f"These are {ROWS} of {len(names)}, which have {min(counts):,} to {max(counts):,} graphs. "
    guess = f"Always guessing the largest class is right {max(counts) / len(dataset):.0%} of the time"
    rare = ", so models are weighted and judged by PR-AUC" * (dataset.target.rare is not None)
    return f"{more * (len(names) > ROWS)}{guess}{rare}."


def _labels(dataset: Dataset) -> str:
    measured, names = dataset.target.measured(dataset.targets), dataset.class_names
    shares = zip(names[:ROWS], np.nanmean(measured, axis=0), strict=False)
    bars([(name, share, palette.CLASSES[1], f"{share:.0%}") for name, share in shares])
    which = f"{ROWS} of the {len(names)} labels" if len(names) > ROWS else "each label"
    gaps = f" {np.isnan(measured).mean():.0%} of all cells are empty." * bool(np.isnan(measured).any())
    return f"The share of yes, for {which}.{gaps}"


def _round_edges(low: float, high: float) -> list[float]:
    """The limits of three to seven spans that cover the range, each 1, 2 or 5 times a power of ten wide."""
    least = (high - low) / 6 or 1
    step = next(step for k in (1, 2, 5, 10) if (step := k * 10.0 ** floor(log10(least))) >= least)
    first = floor(low / step)
    edges = [k * step for k in range(first, max(ceil(high / step), first + 1) + 1)]
    return [min(edges[0], low), *edges[1:-1], max(edges[-1], high)]  # rounding must not leave a value outside


def _numbers(dataset: Dataset, column: int) -> str:
    measured = dataset.target.measured(dataset.targets)[:, column]
    known = measured[np.isfinite(measured)]
    counts, edges = np.histogram(known, _round_edges(known.min(), known.max()))
    spans = [f"{low:zg} to {high:zg}" for low, high in pairwise(edges)]
    bars([(span, n / counts.max(), palette.ACCENT, f"{n:,}") for span, n in zip(spans, counts, strict=True)])
    return (
        f"{len(known):,} graphs have a value of {dataset.class_names[column]}. "
        f"Always guessing the mean, {known.mean():.3g}, gives an RMSE of {known.std():.3g}."
    )
