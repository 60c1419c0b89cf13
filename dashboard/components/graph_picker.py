"""Choose one of a run's graphs by split, class and mistakes."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import streamlit as st

from capsmodel.store.runs import Run
from dashboard import layout, selection
from dashboard.queries import runs

MAX_OPTIONS = 5000
_SPLITS = {"test": "Test graphs", "validation": "Validation graphs", "train": "Training graphs", "": "All graphs"}


def graph_titles(run: Run, fold: int, indices: Iterable[int]) -> dict[int, str]:
    """No two are alike, as a select box tells its options apart by their titles."""
    dataset = runs.dataset(run)
    wrong = runs.result(run, fold).predictions != dataset.targets
    names = {index: dataset.graphs[index].name or f"Graph {index + 1}" for index in indices}
    uses = Counter(names.values())
    return {
        i: name
        + f" (graph {i + 1})" * (uses[name] > 1)
        + f" · {run.class_names[dataset.targets[i]]}"
        + " · mistake" * int(wrong[i])
        for i, name in names.items()
    }


def graph_picker(run: Run, fold: int) -> int:
    """A row of filters and the selected graph. One that a link has named is shown whatever the filters say."""
    targets, classes = runs.dataset(run).targets, dict(enumerate(run.class_names))
    filtering: dict[str, Any] = {"on_change": lambda: selection.choose(graph=None), "label_visibility": "collapsed"}
    with st.container(horizontal=True, vertical_alignment="center"):
        split = st.selectbox("Split", _SPLITS, format_func=_SPLITS.__getitem__, width=170, **filtering)
        target = st.selectbox(
            "True class", [-1, *classes], format_func=lambda k: classes.get(k, "All classes"), width=160, **filtering
        )
        matches = (targets == target) | (target < 0)
        if split:
            matches &= runs.splits(run, fold) == split
        if st.toggle("Mistakes only", on_change=filtering["on_change"]):
            matches &= runs.result(run, fold).predictions != targets
        offered = np.flatnonzero(matches)[:MAX_OPTIONS].tolist()
        named = selection.among("graph", range(len(targets)))
        if named is not None and named not in offered:
            offered.insert(0, named)
        if offered:
            st.space("stretch")
            st.caption(f"{matches.sum():,} match", width="content")
            index = selection.picker(
                "graph", "Graph", graph_titles(run, fold, offered), label_visibility="collapsed", width=320
            )
            selection.choose(graph=index)
            with st.container(horizontal=True, gap="xxsmall", width="content"):
                _step("Previous", "chevron_left", offered[offered.index(index) - 1])
                _step("Next", "chevron_right", offered[(offered.index(index) + 1) % len(offered)])
    if not offered:
        layout.empty_state("No graph matches", "Loosen a filter above to see more of them.")
    return index


def _step(label: str, icon: str, graph: int) -> None:
    st.button(label, icon=f":material/{icon}:", on_click=selection.choose, kwargs={"graph": graph})
