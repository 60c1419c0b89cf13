"""Which pattern is looked at. Channels reads the same parameters, to light its graphs."""

import numpy as np
import streamlit as st

from capsmodel.analysis.patterns import survey
from capsmodel.arrays import Array
from capsmodel.explain.patterns.evidence import Pattern
from capsmodel.plots import palette
from capsmodel.plots.charts.maps import FAINT, Colouring
from capsmodel.store.runs import Run
from dashboard import view
from dashboard.components.run_picker import RUN, TARGET
from dashboard.queries import patterns

TOWARDS = view.Choice("towards", within=RUN)  # a class; labels and numbers go by `target`
SMARTS = view.Text("smarts", within=RUN)
PATTERN = view.Choice("pattern", within=(RUN, TARGET, TOWARDS, SMARTS))


def chosen(run: Run, folds: tuple[int, ...], column: int) -> Pattern | None:
    """The user's own SMARTS, or else the pattern that the URL names, or else the first. None where nothing matches."""
    if smarts := SMARTS.get().strip():
        return next(iter(patterns.weighed(run, folds, column, smarts)), None)
    by_name = {each.name: each for each in patterns.weighed(run, folds, column)}
    gone = f"{str(PATTERN.asked)[:80]!r} is not among the leading patterns of this run's finished folds."
    return by_name.get(PATTERN.optional(by_name, gone) or next(iter(by_name), ""))


def is_named() -> bool:
    return bool(PATTERN.asked or SMARTS.get().strip())


def colouring(run: Run, column: int, graphs: Array) -> Colouring:
    """These graphs of the dataset, by whether they have the pattern. The page ends here while that is worked out."""
    if patterns.surveyed(run, folds := run.finished_folds()) is None:
        st.stop()
    pattern = chosen(run, folds, run.target.column_of(TOWARDS.optional(run.target.names)) if TOWARDS.asked else column)
    name, having = (pattern.name, pattern.found_in) if pattern else (SMARTS.get(), graphs[:0])
    colours = {"Not examined": palette.faded(palette.MUTED, 0.12), "Without it": FAINT, name: palette.ACCENT}
    kinds = np.maximum(np.isin(graphs, survey(run, folds).graphs), 2 * np.isin(graphs, having))
    return Colouring("Pattern", np.array(list(colours), dtype=object)[kinds], colours)


def link_to(pattern: Pattern) -> dict[str, object]:
    """The parameters that give the same pattern on another page."""
    return {"towards": TOWARDS.asked} | (
        {"smarts": pattern.smarts} if SMARTS.get().strip() else {"pattern": pattern.name}
    )
