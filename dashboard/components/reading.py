"""What was understood of a file, with the questions that it leaves open."""

from dataclasses import replace

import streamlit as st

from capsmodel.data.readers import NO_LABEL, AmbiguousError, Options, Reading
from dashboard.queries import files
from dashboard.queries.files import Request, Source
from dashboard.text import literal

FORMATS = (
    "GraphML, GEXF, GML, Pajek, JSON, edge lists and adjacency matrices (text, CSV, Excel), Matrix Market, graph6, "
    "SMILES, SDF, MOL, TU sets, and zips of these. Give an edge table together with its node table."
)


def settle(source: Source, options: Options) -> Request:
    """Ask until the file has one reading. The page ends here while a question is open."""
    while True:
        try:
            files.reading(request := Request(source, options))
        except AmbiguousError as doubt:
            with st.container(border=True):
                question, key = f":material/help: {literal(doubt.question)}", f"{source.key}-{doubt.option}"
                answer = st.radio(question, doubt.answers, None, format_func=literal, key=key, horizontal=True)
            if answer is None:
                st.stop()
            options = replace(options, **{doubt.option: doubt.answers[answer]})
        else:
            return request


def understood(source: Source, options: Options) -> Request:
    """Say how the file was read, and let the user choose another node label."""
    request = settle(source, options)
    reading, row = files.reading(request), st.container(horizontal=True, vertical_alignment="center")
    account, faults = row.container(), row.container(width="content")
    if reading.label_choices:
        choices, usual = [NO_LABEL, *reading.label_choices], reading.label or NO_LABEL
        row.caption("Node label", width="content")
        label = row.selectbox(
            "Node label",
            choices,
            choices.index(usual),
            key=f"{source.key}-label",
            width=170,
            label_visibility="collapsed",
        )
        if label != usual:
            reading = files.reading(request := Request(source, replace(request.options, label=label)))
    notes = literal(" ".join([f"Format: {reading.format}.", *reading.notes]))
    account.markdown(f"{_summary(reading)}. :small[:gray[{notes}]]")
    if problems := reading.problems:
        with faults.popover(f"{len(problems):,} could not be read", icon=":material/warning:"):
            st.text("\n".join([*problems[:200], *["…"] * (len(problems) > 200)]))
    return request


def _summary(reading: Reading) -> str:
    graphs = reading.graphs
    nodes, edges = sum(graph.num_nodes for graph in graphs), sum(graph.num_edges for graph in graphs)
    what = literal(graphs[0].name[:60]) if len(graphs) == 1 else f"{len(graphs):,} graphs"
    return f"**{what}** with {nodes:,} nodes and {edges:,} edges"
