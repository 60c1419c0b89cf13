"""A model's work on one graph, with the graph laid out."""

import hashlib
from dataclasses import dataclass, fields, replace

import numpy as np
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.targets import Target
from capsmodel.explain import editing
from capsmodel.explain.edges import EdgeEffects, Usual, edge_effects
from capsmodel.plots.drawing.figure import Figure, lay_out, lay_out_like
from capsmodel.store.runs import Run
from capsmodel.training.trace import Trace
from dashboard.export import titled
from dashboard.queries import runs


@dataclass(frozen=True, eq=False)
class Explained:
    run: Run
    fold: int
    graph: Graph
    trace: Trace
    figure: Figure
    column: int = 0  # the label or number that is looked at

    @property
    def target(self) -> Target:
        return self.run.target

    @property
    def question(self) -> tuple[int, int | None]:
        """What is explained first: the predicted class against the runner-up, or the label or number alone."""
        if not self.target.exclusive:
            return self.column, None
        first, second = np.argsort(-self.trace.lengths, kind="stable")[:2].tolist()
        return first, second

    def titled(self, what: str) -> str:
        return titled(what, self.run, self.fold, graph=self.graph)


def fingerprint(graph: Graph) -> str:
    values = (getattr(graph, field.name) for field in fields(graph))
    parts = (value.tobytes() if isinstance(value, np.ndarray) else ascii(value).encode() for value in values)
    return hashlib.blake2b(b"|".join(parts), digest_size=8).hexdigest()


_BY_GRAPH = {**runs.BY_RUN, Graph: fingerprint}


def importance(trace: Trace) -> Array:
    """(N,): high for a node that stands out in any view, so that all views can draw one part of a large graph."""
    views = np.column_stack([np.abs(trace.contributions), trace.measure.values])
    return (views / np.maximum(views.sum(axis=0), 1e-12)).max(axis=1)


def explained(run: Run, fold: int, graph: Graph, column: int) -> Explained:
    return replace(_explained(run, fold, graph), column=column)


@st.cache_resource(max_entries=64, show_spinner=False, hash_funcs=_BY_GRAPH)
def _explained(run: Run, fold: int, graph: Graph) -> Explained:
    trace = runs.model(run, fold).trace(graph)
    return Explained(run, fold, graph, trace, lay_out(graph, importance(trace), names=runs.dataset(run).node_names))


def after_edits(original: Explained, edited: editing.Edited) -> Explained:
    trace = runs.model(original.run, original.fold).trace(edited.graph, edited.silenced)
    figure = lay_out_like(edited.graph, edited.kept, original.figure)
    return replace(original, graph=edited.graph, trace=trace, figure=figure)


@st.cache_resource(max_entries=16, show_spinner="Scoring the graph once for each edge…", hash_funcs=_BY_GRAPH)
def effects(run: Run, fold: int, graph: Graph) -> EdgeEffects:
    return edge_effects(runs.model(run, fold), graph, _usual(run, fold))


@st.cache_resource(max_entries=4, show_spinner=False, hash_funcs=runs.BY_RUN)
def _usual(run: Run, fold: int) -> Usual:
    dataset = runs.dataset(run)
    return Usual.of([dataset.graphs[index] for index in run.parts(fold).train], bool(dataset.node_names))
