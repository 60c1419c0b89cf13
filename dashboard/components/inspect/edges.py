"""The edges that move the prediction most."""

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.explain.edges import EdgeEffects
from capsmodel.plots.charts.channels import effect_bars
from capsmodel.plots.drawing.figure import lay_out_like
from dashboard.components.chart import chart
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect.colouring import Arguing
from dashboard.queries import traces
from dashboard.queries.traces import Explained
from dashboard.text import literal

SHOWN = 12


def edges(subject: Explained, key: str) -> None:
    graph, arguing = subject.graph, Arguing(*subject.question)
    found = traces.effects(subject.run, subject.fold, graph)
    effects, whole = arguing.of(found.effects), arguing.whole(subject)
    top = np.argsort(-np.abs(effects), kind="stable")[:SHOWN]
    by_node = np.zeros((graph.num_nodes, found.effects.shape[1]))
    np.add.at(by_node, found.ends[top], found.effects[top, None])
    shading, numbering = arguing.shading(subject, by_node), np.array([graph.num_nodes, 1])
    strongest = graph.with_edges(np.flatnonzero(np.isin(graph.edges @ numbering, np.sort(found.ends[top]) @ numbering)))

    drawing, ranking = st.columns(2, gap="medium")
    with drawing:
        graph_view(
            lay_out_like(strongest, np.arange(graph.num_nodes), subject.figure),
            shading,
            key=f"{key}-strongest-edges",
            title=subject.titled(f"The edges with most effect on {whole}"),
            caption=f"Only the {len(top)} edges with most effect. A node's colour is the sum of their effects at it.",
        )
    with ranking:
        ids, link = graph.node_ids, "–" if graph.arcs is None else "→"
        named = pd.Series(effects[top], [f"{ids[source]} {link} {ids[target]}" for source, target in found.ends[top]])
        chart(
            effect_bars(named, f"Effect on {whole}", (shading.colour, shading.opposite or shading.colour)),
            lambda: _table(subject, found).assign(**{f"effect on {whole}": effects}),
            key=f"{key}-edges",
            title=subject.titled("Effects of edges"),
            caption=f"How much {literal(whole)} owes to each edge: {_method(found)}",
        )


def _method(found: EdgeEffects) -> str:
    reset = np.isfinite(found.usual)
    ways = ["without it"] * (not reset.all()) + ["with its weight at the training graphs' mean"] * bool(reset.any())
    omitted = f" The graph is too large to try its other {found.omitted:,} edges." if found.omitted else ""
    return (
        f"the graph is scored again {', or where those graphs always have it, '.join(ways)}. Effects overlap, so they "
        f"do not add up.{omitted}"
    )


def _table(subject: Explained, found: EdgeEffects) -> pd.DataFrame:
    source, target = np.array(subject.graph.node_ids, dtype=object)[found.ends.T]
    columns = {"source": source, "target": target, "weight": found.weights, "compared with weight": found.usual}
    return pd.DataFrame({"graph": subject.graph.name} | columns).dropna(axis=1, how="all")
