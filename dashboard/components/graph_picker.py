"""Choose one of a run's graphs by its split, what was measured of it, and the model's errors."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.store.runs import Run
from dashboard import layout, view
from dashboard.components.run_picker import GRAPH, RUN, TARGET
from dashboard.queries import runs

MAX_OPTIONS = 5000
SPLIT = view.Choice("split", default="test", adapts=True)
CLASS = view.Choice("class", default="", within=(RUN, TARGET))
MISTAKES = view.Flag("mistakes")  # for numbers, the largest errors come first
_SPLITS = {"test": "Test graphs", "validation": "Validation graphs", "train": "Training graphs"}
_REFILTER = "refilter"


def errors(run: Run, fold: int, column: int) -> Array:
    """(B,): 1 for a mistake, or a number's predicted less its measured value; NaN where nothing was measured."""
    return run.target.errors(runs.result(run, fold).scores, runs.dataset(run).targets)[:, column]


def truths(run: Run, column: int) -> Array:
    """(B,): each graph's class, label or value in words; "" where it has none."""
    return np.array(run.target.truths(runs.dataset(run).targets, column), dtype=object)


def graph_titles(run: Run, fold: int, column: int, indices: Iterable[int]) -> dict[int, str]:
    dataset, indices = runs.dataset(run), list(indices)
    names = [dataset.graphs[index].name or f"Graph {index + 1}" for index in indices]
    uses, missed, titles = Counter(names), errors(run, fold, column), {}
    for index, name, truth in zip(indices, names, run.target.truths(dataset.targets[indices], column), strict=True):
        remark = f"error {missed[index]:+.2g}" if run.target.continuous else "mistake" * bool(missed[index])
        facts = [truth, remark] if truth else ["not measured"]
        titles[index] = " · ".join(filter(None, [name + f" (graph {index + 1})" * (uses[name] > 1), *facts]))
    return titles


def refilter() -> None:
    """For a change of model or target, after which the graph stays only if it still passes the filters."""
    st.session_state[_REFILTER] = True


def graph_picker(run: Run, fold: int, column: int) -> int:
    """A row of filters and the chosen graph. One that a link has named is shown whatever the filters say."""
    with st.container(horizontal=True, vertical_alignment="center"):
        matches = _filters(run, fold, column)
        offered = matches[:MAX_OPTIONS].tolist()
        named = next((index for index in range(run.graphs) if str(index) == GRAPH.recent), None)
        outside = named is not None and named not in matches
        if st.session_state.pop(_REFILTER, False) and outside:
            GRAPH.set(named := None)
        if named is not None and named not in offered:
            offered.insert(0, named)
        if offered:
            st.space("stretch")
            st.caption(
                f"{len(matches):,} match" + ", and this one does not" * (outside and named is not None), width="content"
            )
            titles = graph_titles(run, fold, column, offered)
            index = GRAPH.selectbox("Graph", titles, label_visibility="collapsed", width=320)
            with st.container(horizontal=True, gap="xxsmall", width="content"):
                _step("Previous", "chevron_left", offered[offered.index(index) - 1])
                _step("Next", "chevron_right", offered[(offered.index(index) + 1) % len(offered)])
    if not offered:
        layout.empty_state("No graph matches", "Loosen a filter above to see more of them.")
    return index


def _filters(run: Run, fold: int, column: int) -> Array:
    """The graphs that pass, in the order in which they are offered."""

    def start_again(_: object) -> None:
        GRAPH.set(None)

    target, splits, missed = run.target, runs.splits(run, fold), errors(run, fold, column)
    parts = {name: title for name, title in _SPLITS.items() if name in splits} | {"all": "All graphs"}
    split = SPLIT.selectbox("Split", parts, on_change=start_again, label_visibility="collapsed", width=170)
    passing = (splits == split) | (split == "all")
    if target.continuous:
        worst_first = MISTAKES.toggle("Largest errors first", start_again)
        order = np.argsort(-np.abs(missed), kind="stable") if worst_first else np.arange(len(missed))
        return order[passing[order]]
    if target.exclusive:
        label, answers = "True class", {"": "All classes"} | {name: name for name in target.names}
    else:
        label, answers = "Measured", {"": "Yes, no or neither", "yes": "Measured yes", "no": "Measured no"}
    if answer := CLASS.selectbox(label, answers, on_change=start_again, label_visibility="collapsed", width=170):
        passing &= truths(run, column) == answer
    if MISTAKES.toggle("Mistakes only", start_again):
        passing &= missed > 0
    return np.flatnonzero(passing)


def _step(label: str, icon: str, graph: int) -> None:
    st.button(label, icon=f":material/{icon}:", on_click=GRAPH.set, args=(graph,))
