"""A dataset's target at a glance."""

from itertools import pairwise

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
    floor = f"Always guessing the largest class is right {max(counts) / len(dataset):.0%} of the time"
    rare = ", so models are weighted and judged by PR-AUC" * (dataset.target.rare is not None)
    return f"{more * (len(names) > ROWS)}{floor}{rare}."


def _labels(dataset: Dataset) -> str:
    measured, names = dataset.target.measured(dataset.targets), dataset.class_names
    shares = zip(names[:ROWS], np.nanmean(measured, axis=0), strict=False)
    bars([(name, share, palette.CLASSES[1], f"{share:.0%}") for name, share in shares])
    which = f"{ROWS} of the {len(names)} labels" if len(names) > ROWS else "each label"
    gaps = f" {np.isnan(measured).mean():.0%} of all cells are empty." * bool(np.isnan(measured).any())
    return f"The share of yes, for {which}.{gaps}"


def _numbers(dataset: Dataset, column: int) -> str:
    measured = dataset.target.measured(dataset.targets)[:, column]
    known = measured[np.isfinite(measured)]
    counts, edges = np.histogram(known, 5)
    spans = [f"{low:.3g} to {high:.3g}" for low, high in pairwise(edges)]
    bars([(span, n / counts.max(), palette.ACCENT, f"{n:,}") for span, n in zip(spans, counts, strict=True)])
    return (
        f"{len(known):,} graphs have a value of {dataset.class_names[column]}. "
        f"Always guessing the mean, {known.mean():.3g}, gives an RMSE of {known.std():.3g}."
    )
