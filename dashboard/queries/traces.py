"""A model's work on one graph, with the graph laid out."""

from dataclasses import dataclass, fields

import numpy as np
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.explain import editing
from capsmodel.plots.drawing.scene import Figure, lay_out, lay_out_like
from capsmodel.store.runs import Run
from capsmodel.training.trace import Trace
from dashboard.queries import runs


@dataclass(frozen=True, eq=False)
class Explained:
    run: Run
    fold: int
    graph: Graph
    trace: Trace
    figure: Figure

    @property
    def rivals(self) -> tuple[int, int]:
        """The predicted class and the runner-up."""
        first, second = np.argsort(-self.trace.lengths, kind="stable")[:2].tolist()
        return first, second


def fingerprint(graph: Graph) -> int:
    """Equal for equal graphs, within this process."""
    values = (getattr(graph, field.name) for field in fields(graph))
    return hash(tuple(value.tobytes() if isinstance(value, np.ndarray) else value for value in values))


def importance(trace: Trace) -> Array:
    """(N,): high for a node that stands out in any view, so that all views can draw one part of a large graph."""
    views = np.column_stack([np.abs(trace.contributions), trace.measure.values])
    return (views / np.maximum(views.sum(axis=0), 1e-12)).max(axis=1)


@st.cache_resource(max_entries=64, show_spinner=False, hash_funcs={**runs.BY_RUN, Graph: fingerprint})
def explained(run: Run, fold: int, graph: Graph) -> Explained:
    trace = runs.model(run, fold).trace(graph)
    return Explained(run, fold, graph, trace, lay_out(graph, importance(trace)))


def after_edits(original: Explained, edited: editing.Edited) -> Explained:
    trace = runs.model(original.run, original.fold).trace(edited.graph, edited.silenced)
    figure = lay_out_like(edited.graph, edited.kept, original.figure)
    return Explained(original.run, original.fold, edited.graph, trace, figure)
