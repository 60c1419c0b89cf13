"""What was understood of a file, with the questions that it leaves open."""

from dataclasses import replace

import streamlit as st

from capsmodel.data import oddities
from capsmodel.data.readers import NAME_LABEL, NO_LABEL, AmbiguousError, Options, Reading
from capsmodel.data.readers.options import Layout
from capsmodel.errors import InputError
from dashboard.queries import files
from dashboard.queries.files import Request, Source
from dashboard.text import literal

FORMATS = (
    "GraphML, GEXF, GML, DOT, Pajek, JSON, edge lists and adjacency matrices (text, CSV, Excel, NumPy, MATLAB), Matrix "
    "Market, graph6, SMILES, InChI, SDF, MOL, sets in the layouts of TU, OGB, DGL and DGCNN, and zips of these. Give "
    "an edge table together with its node table."
)
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "gb18030": "Simplified Chinese (GB18030)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
}
_LAYOUTS: dict[Layout, str] = {
    "edges": "Edge list",
    "matrix": "Adjacency matrix",
    "neighbours": "Neighbour lists",
}
# The readers name the command line's flags.
_CONTROLS = {
    "--min-weight or --strongest": "“Edges to keep”",
    "--directed": "“Keep direction”",
    "--label name": "the node label “name”",
    "give --layout edges": "choose that layout in “Reading options”",
    "give --layout neighbours": "choose that layout in “Reading options”",
    "give --weight none": "ignore the weights in “Reading options”",
    "--encoding": "“Reading options”",
}


def _for_page(text: str) -> str:
    for flag, control in _CONTROLS.items():
        text = text.replace(flag, control)
    return text


def _settle(source: Source, options: Options) -> Request:
    """Ask until the file has one reading. The page ends here while a question is open."""
    while True:
        try:
            files.reading(request := Request(source, options))
        except AmbiguousError as doubt:
            with st.container(border=True):
                question, key = f":material/help: {literal(doubt.question)}", f"draft-{source.key}-{doubt.option}"
                answer = st.radio(question, doubt.answers, None, format_func=literal, key=key, horizontal=True)
            if answer is None:
                st.stop()
            options = replace(options, **{doubt.option: doubt.answers[answer]})
        except InputError as error:
            raise InputError(_for_page(str(error))) from error
        else:
            return request


def understood(source: Source, options: Options) -> Request:
    """Say how the file was read, and let the user overrule it. A dataset's recipe settles the edges."""
    key = f"draft-{source.key}"
    row = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="bottom")
    account, faults = row.container(), row.container(width="content")
    with row.popover("Reading options", icon=":material/tune:"):
        options = _overruled(options, key)
    request = _settle(source, options)
    with row if options.precedent else st.container(horizontal=True, vertical_alignment="bottom"):
        options = _with_label(files.reading(request), request.options, key)
        if options.precedent is None:
            options = _with_edges(files.reading(request), options, key)
    reading = files.reading(request := _settle(source, options))
    odd = oddities.found_in(reading.graphs, reading.recipe) if options.precedent else []  # else adding warns of them
    notes = literal(_for_page(" ".join([f"Format: {reading.format}.", *reading.notes, *odd])))
    account.markdown(f"{_summary(reading)}. :small[:gray[{notes}]]")
    if problems := reading.problems:
        with faults.popover(f"{len(problems):,} could not be read", icon=":material/warning:"):
            st.text(_for_page("\n".join([*problems[:200], *["…"] * (len(problems) > 200)])))
    return request


def _overruled(options: Options, key: str) -> Options:
    """What may have to be said before the file can be read at all."""
    encoding = st.selectbox(
        "Text encoding", _ENCODINGS, None, _ENCODINGS.__getitem__, f"{key}-encoding", placeholder="Automatic"
    )
    layout = st.selectbox(
        "Layout of a table", _LAYOUTS, None, _LAYOUTS.__getitem__, f"{key}-table", placeholder="Automatic"
    )
    unweighted = st.toggle("Ignore edge weights", key=f"{key}-unweighted")
    return replace(options, encoding=encoding, layout=layout, weight=NO_LABEL if unweighted else options.weight)


def _with_label(reading: Reading, options: Options, key: str) -> Options:
    if not reading.label_choices and any(graph.labels for graph in reading.graphs) and reading.label is None:
        return options  # the format brings its own
    usual = reading.label or NO_LABEL
    choices = list(dict.fromkeys([NO_LABEL, *reading.label_choices, NAME_LABEL, usual]))
    hint = "What sorts the nodes into kinds. Choose “name” where all graphs have the same nodes, such as brain regions."
    offered = choices.index(NAME_LABEL if reading.named else usual)
    label = st.selectbox("Node label", choices, offered, key=f"{key}-label", help=hint, width=180)
    return options if label == usual else replace(options, label=label)


def _with_edges(reading: Reading, options: Options, key: str) -> Options:
    weight = usual = reading.recipe.weight
    if options.weight is None and set(reading.weight_choices) - {usual, "weight"}:
        choices = [NO_LABEL, *reading.weight_choices]
        weight = st.selectbox("Edge weight", choices, choices.index(usual or NO_LABEL), key=f"{key}-by", width=180)
        options = options if weight == (usual or NO_LABEL) else replace(options, weight=weight)
    if weight not in (None, NO_LABEL):
        hint = "Weak edges can be cut from each graph. Strength is the weight without its sign."
        kept = st.selectbox(
            "Edges to keep", ["All", "The strongest", "From a weight"], key=f"{key}-cut", help=hint, width=180
        )
        if kept == "The strongest":
            share = st.number_input("Share (%)", 0.1, 100.0, 20.0, 5.0, "%g", key=f"{key}-share", width=140)
            options = replace(options, strongest=share / 100)
        elif kept == "From a weight":
            least = st.number_input("At least", 0.0, 1e30, None, 0.1, "%g", key=f"{key}-least", width=140)
            options = replace(options, min_weight=least)
    if reading.orientable:
        hint = "Each edge runs from its source to its target, and an edge the other way is another edge."
        options = replace(options, directed=st.toggle("Keep direction", key=f"{key}-directed", help=hint))
    return options


def _summary(reading: Reading) -> str:
    graphs = reading.graphs
    nodes, edges = sum(graph.num_nodes for graph in graphs), sum(graph.num_edges for graph in graphs)
    what = literal(graphs[0].name[:60]) if len(graphs) == 1 else f"{len(graphs):,} graphs"
    return f"**{what}** with {nodes:,} nodes and {edges:,} edges"
