"""One pattern: the model's belief beside the evidence, and the graphs that have it."""

import numpy as np
import streamlit as st

from capsmodel.analysis.patterns import survey
from capsmodel.data.readers.text import listed
from capsmodel.explain.patterns.evidence import Pattern
from capsmodel.plots import palette
from capsmodel.plots import patterns as pictures
from capsmodel.store.runs import Run
from dashboard import layout
from dashboard.components.gallery import gallery
from dashboard.components.patterns.choices import link_to
from dashboard.components.verdict import bars
from dashboard.export import titled
from dashboard.queries import runs
from dashboard.text import literal

MATCHES = 12


def detail(run: Run, column: int, pattern: Pattern, about_support: str) -> None:
    target, dataset = run.target, runs.dataset(run)
    with st.card(literal(pattern.name), height="content") as card:
        if pattern.supported:
            card.header_extras.badge("Supported", icon=":material/check:", color="green", help=about_support)
        else:
            card.header_extras.badge("Not supported", color="gray", help=about_support)
        if pattern.smarts:
            st.code(pattern.smarts, None, wrap_lines=True)
        st.markdown(
            f"**The model** finds it in {pattern.graphs:,} test graphs, where it "
            f"{literal(pictures.direction(pattern, target, column))}: **{pictures.effect_text(pattern)}**. "
            f"{pattern.folds_agreeing} of {pattern.folds} folds agree."
        )
        st.caption(literal(pictures.about_effects(target, column, dataset)) + " The interval is 95%.")
        st.markdown(f"**The measurements.** {literal(pictures.measured_title(target, column))}:")
        _measured(run, column, pattern)
        if pattern.variants:
            st.caption(f"Merged into it: {literal(listed(list(pattern.variants), 4))}.")
        layout.link("channels", "Light its graphs on the channel maps", by="Pattern", **link_to(pattern))


def _measured(run: Run, column: int, pattern: Pattern) -> None:
    """A number's bar runs over the dataset's range."""
    target, values = run.target, run.target.measured(runs.dataset(run).targets)[:, column]
    low, high = np.nanmin(values), np.nanmax(values)
    rows = [
        ("With it", pattern.measured_with, pictures.colour_of(pattern, target, column)),
        ("Without", pattern.measured_without, palette.MUTED),
    ]
    bars(
        [
            (
                name,
                0 if value is None else (value - low) / (high - low or 1),
                colour,
                pictures.measured_text(value, target),
            )
            for name, value, colour in rows
        ]
    )


def matches(run: Run, folds: tuple[int, ...], column: int, pattern: Pattern) -> None:
    dataset, found = runs.dataset(run), survey(run, folds)
    shown = pattern.found_in[np.unique(np.linspace(0, pattern.graphs - 1, MATCHES).astype(int))].tolist()
    truths = run.target.truths(dataset.targets[shown], column)

    def inspect(place: int) -> None:
        fold = found.folds[found.graphs == shown[place]].item()
        layout.go("inspect", fold=fold, graph=shown[place], colour="contributions")

    tiles = [
        pictures.match_tile(pattern, dataset, column, graph, truth or "not measured")
        for graph, truth in zip(shown, truths, strict=True)
    ]
    gallery(
        tiles,
        key="matches",
        title=titled(f"Graphs with {pattern.name}", run),
        caption=f"{len(shown)} of the {pattern.graphs:,} graphs that have it, from the strongest effect down, "
        "with what was measured. Click one to inspect it in the fold that tested it.",
        on_click=inspect,
    )
